"""What surrounds every page that a person is signed in to."""

from functools import partial

from fastapi import Request, Response

from whenbot.schedules import vitals
from whenbot.timing import find_zone
from whenbot.web.checking import editor_of
from whenbot.web.pages import news
from whenbot.web.pages.offers import acts_for, tabs_for
from whenbot.web.pages.reader import Reader
from whenbot.web.rendering import page
from whenbot.web.site import Visit


async def reader_of(visit: Visit) -> Reader:
    viewpoint = editor_of(visit.site).viewpoint(visit.actor, visit.now)
    return Reader(viewpoint.zone or find_zone(visit.site.settings.timezone), viewpoint.clock24, visit.now)


async def framed(request: Request, visit: Visit, template: str, status: int = 200, /, **values: object) -> Response:
    actor = visit.actor
    frame = {
        "actor": actor,
        "reader": await reader_of(visit),
        "tabs": tabs_for(actor),
        "acts_for": partial(acts_for, actor),
        "news": await news.news_for(request, visit),
        "problems": await visit.site.operations.views.problems(visit.now) if actor.is_operator else [],
        "behind": await visit.site.database.read(vitals.is_behind_for, actor, visit.now),
    }
    response = page(request, template, status, **frame, **values)
    if news.COOKIE in request.cookies:
        response.delete_cookie(news.COOKIE)
    return response
