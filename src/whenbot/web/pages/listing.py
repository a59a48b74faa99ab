"""The Schedules tab."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from whenbot.schedules.finding import Finder, words_in
from whenbot.schedules.inspection import Inspection
from whenbot.store.finding import Filter
from whenbot.store.states import LIVE, Kind, Status
from whenbot.web.pages.frame import framed
from whenbot.web.pages.paging import PageNumber
from whenbot.web.site import Visitor, session

router = APIRouter()
_SIZE, _RUNS = 20, 8


@router.get("/", dependencies=[Depends(session)])
async def home() -> Response:
    return RedirectResponse("/scheduler", 303)


@router.get("/scheduler")
async def show(
    request: Request,
    visit: Visitor,
    search: Annotated[str, Query(max_length=200)] = "",
    kind: Kind | Literal[""] = "",
    status: Status | Literal["", "all"] = "",
    page: PageNumber = 1,
) -> Response:
    site, actor, views = visit.site, visit.actor, visit.site.operations.views
    statuses = (status,) if isinstance(status, Status) else tuple(Status) if status else LIVE
    filter = Filter(
        words=words_in(search), kinds=(kind,) if kind else (), statuses=statuses, offset=(page - 1) * _SIZE, limit=_SIZE
    )
    found = await Finder(site.database, site.adapters, views).page(actor, filter)
    inspection = Inspection(site.database, views)
    asked = {name: value for name, value in {"search": search, "kind": kind, "status": status}.items() if value}
    shown = {
        "found": found,
        "rows": await inspection.latest(actor, found.views, visit.now),
        "recent": (await inspection.runs(actor, None, _RUNS, idle=False)).runs,
        "asked": asked,
        "kinds": tuple(Kind),
        "statuses": tuple(Status),
    }
    return await framed(request, visit, "schedules.html", **shown)
