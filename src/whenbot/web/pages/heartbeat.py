"""The Heartbeat tab."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from whenbot.schedules.heartbeats import TOTALS_DAYS, heartbeats
from whenbot.schedules.switching import Switching
from whenbot.schedules.views import View
from whenbot.schedules.vitals import served
from whenbot.web.pages import news
from whenbot.web.pages.frame import framed
from whenbot.web.pages.paging import PageNumber, paged
from whenbot.web.site import Site, Visitor

router = APIRouter()


@router.get("/heartbeat")
async def show(request: Request, visit: Visitor, page: PageNumber = 1) -> Response:
    site = visit.site
    beats = await heartbeats(site.database, site.operations.views, visit.actor, visit.now)
    routines = paged([routine for beat in beats for routine in beat.routines], page)
    agents = {routine.schedule.options.agent for routine in routines.rows}
    shown = {
        "beats": [beat for beat in beats if beat.agent in agents],
        "routines": routines,
        "on": await _switching(site).routines_on(visit.actor, None, visit.now),
        "served": await site.database.read(served, visit.now),
    }
    return await framed(request, visit, "heartbeat.html", days=TOTALS_DAYS, view_of=View, **shown)


@router.post("/heartbeat")
async def switch(visit: Visitor, on: Annotated[bool, Form()]) -> Response:
    await _switching(visit.site).routines_on(visit.actor, on, visit.now)
    return news.redirect("/heartbeat", "on" if on else "off")


def _switching(site: Site) -> Switching:
    return Switching(site.database, site.settings, site.operations)
