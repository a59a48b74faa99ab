"""One schedule: how it stands, its editor, its history and its buttons."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from whenbot.cards.schedule import lines_about, next_times
from whenbot.platforms.cards import Strong
from whenbot.schedules.inspection import Inspection
from whenbot.schedules.rights import Act
from whenbot.schedules.sheets import Checked, Faulty
from whenbot.web.checking import editor_of
from whenbot.web.pages import news
from whenbot.web.pages.forms import form_for
from whenbot.web.pages.frame import framed
from whenbot.web.pages.offers import acts_for
from whenbot.web.pages.preview import TIMES
from whenbot.web.site import Visit, Visitor

router = APIRouter()
_RUNS = 15
_Button = Literal["run", "preview", "stop", "pause", "resume", "skip", "duplicate", "cancel", "undo"]


@router.get("/scheduler/{id}")
async def show(request: Request, visit: Visitor, id: str, before: str = "", idle: bool = False) -> Response:
    return await schedule_page(request, visit, id, before=before, idle=idle)


@router.post("/scheduler/{id}/act")
async def press(request: Request, visit: Visitor, id: str, act: Annotated[_Button, Form()]) -> Response:
    done = (await visit.site.operations.apply(visit.actor, Act(act), id, visit.now)).schedule.id
    to = f"/scheduler/{done}" if act == "duplicate" else news.came_from(request, visit, "/scheduler")
    return news.redirect(to, act, done)


async def schedule_page(
    request: Request,
    visit: Visit,
    id: str,
    unsaved: Checked | Faulty | None = None,
    before: str = "",
    idle: bool = False,
) -> Response:
    site, actor, now = visit.site, visit.actor, visit.now
    view = await site.operations.apply(actor, Act.VIEW, id, now)
    if not view.readable:
        return await framed(request, visit, "private.html", view=view)
    schedule, form = view.schedule, None
    if Act.EDIT in acts_for(actor, view):
        form = await form_for(visit, unsaved or await editor_of(site).open(actor, schedule.id, now), schedule)
    history = await Inspection(site.database, site.operations.views).runs(
        actor, schedule.id, _RUNS, before or None, idle or not schedule.is_gated
    )
    shown = {
        "form": form,
        # The page has the next times already, and more of them.
        "lines": [line for line in lines_about(view, now) if line[0] != Strong("Next")],
        "slots": next_times(schedule, TIMES),
        "history": history,
        "older": bool(before),
        "idle": idle,
    }
    return await framed(request, visit, "schedule.html", 422 if unsaved else 200, view=view, **shown)
