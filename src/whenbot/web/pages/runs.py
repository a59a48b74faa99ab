"""One run in full."""

from fastapi import APIRouter, Request, Response

from whenbot.cards.schedule import CHECKS
from whenbot.schedules.inspection import Inspection
from whenbot.web.pages.frame import framed
from whenbot.web.site import Visitor

router = APIRouter()


@router.get("/runs/{id}")
async def show(request: Request, visit: Visitor, id: str) -> Response:
    run = await Inspection(visit.site.database, visit.site.operations.views).run(visit.actor, id)
    return await framed(request, visit, "run.html", run=run, checks=CHECKS)
