"""The confirmation after a change. A cookie carries which one across the redirect, and never its words."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from whenbot.config.errors import WhenbotError
from whenbot.schedules.rights import Act
from whenbot.schedules.views import View
from whenbot.web.pages.offers import tabs_for
from whenbot.web.site import Visit

COOKIE = "whenbot_news"
_LASTS = 60  # seconds
_OF_A_SCHEDULE: dict[str, str] = {
    Act.CREATE: "is scheduled.",
    Act.EDIT: "is saved.",
    Act.VIEW: "is as it was: nothing was changed.",
    Act.RUN: "is running now.",
    Act.PREVIEW: "is being previewed. The result comes by DM.",
    Act.PAUSE: "is paused.",
    Act.RESUME: "is resumed.",
    Act.CANCEL: "is cancelled.",
    Act.SKIP: "will skip its next time.",
    Act.UNDO: "is restored.",
    Act.DUPLICATE: "is the copy. It is paused until you resume it.",
    Act.STOP: "has had its run stopped.",
}
_OTHERS = {
    "on": "Routines are on.",
    "off": "Routines are off.",
    "completed": "The task is completed.",
    "dismissed": "The task is dismissed.",
    "revoked": "The token is revoked, and no longer works.",
}


@dataclass(frozen=True)
class News:
    words: str
    view: View | None = None  # the words follow its name
    undoable: bool = False


def redirect(to: str, what: str, subject: str = "") -> Response:
    response = RedirectResponse(to, 303)
    response.set_cookie(COOKIE, f"{what}:{subject}", _LASTS, httponly=True, samesite="strict")
    return response


def came_from(request: Request, visit: Visit, otherwise: str) -> str:
    """The page on which a button was pressed, with its filter."""
    with suppress(ValueError):
        address = urlsplit(request.headers.get("referer", ""))
        if address.path.startswith(tuple(tabs_for(visit.actor).values())):
            return f"{address.path}?{address.query}".removesuffix("?")
    return otherwise


def carried(request: Request) -> tuple[str, str]:
    what, _, subject = request.cookies.get(COOKIE, "").partition(":")
    return what, subject


async def news_for(request: Request, visit: Visit) -> News | None:
    what, subject = carried(request)
    if what in _OF_A_SCHEDULE:
        with suppress(WhenbotError):
            views = visit.site.operations.views
            view = await views.in_full((await views.find(visit.actor, subject))[0], visit.now)
            return News(_OF_A_SCHEDULE[what], view, undoable=what in (Act.CANCEL, Act.SKIP))
    return News(_OTHERS[what]) if what in _OTHERS else None
