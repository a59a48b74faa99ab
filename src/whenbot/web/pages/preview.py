"""The next five times of a phrase, while it is typed. It reads nothing stored but the session."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response

from whenbot.schedules import limits
from whenbot.schedules.sheets import TIME, Key, Sheet, revised_rule
from whenbot.store.records import Schedule
from whenbot.timing import Rule, Viewpoint, find_zone
from whenbot.web.pages.reader import Reader
from whenbot.web.pages.sheets import Opening
from whenbot.web.rendering import page
from whenbot.web.site import session, site_of
from whenbot.web.unsaved import typed_in

router = APIRouter()
TIMES = 5


@dataclass(frozen=True)
class Preview:
    rule: Rule | None = None
    times: list[datetime] = field(default_factory=list)
    trouble: str = ""


@router.post("/scheduler/preview", dependencies=[Depends(session)])
async def preview(
    request: Request,
    own_zone: Annotated[str, Form(max_length=100)] = "",
    clock24: Annotated[bool, Form()] = False,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Form()] = None,
    holidays: Annotated[str | None, Form(max_length=100)] = None,
) -> Response:
    """The page hands back how its reader's times are read."""
    site, form = site_of(request), await typed_in(request)
    opening, now, zone = Opening.sent_in(form), site.clock(), find_zone(own_zone) if own_zone else None
    sheet = opening.filled(Sheet(opening.values, opening.values, version=opening.version), form)
    typed = await preview_of(sheet, opening, Viewpoint(now, zone, clock24, date_order, holidays=holidays))
    reader = Reader(zone or find_zone(site.settings.timezone), clock24, now)
    return page(request, "preview.html", typed=typed, reader=reader)


async def preview_of(sheet: Sheet, opening: Opening, viewpoint: Viewpoint) -> Preview | None:
    """None until a time has been typed."""
    if not (sheet.changed & TIME and sheet.values[Key.WHEN]):
        return None
    if any(len(sheet.values[key]) > limits.REQUEST for key in TIME):
        return Preview(trouble="That is too long to be a time.")
    before = Schedule.stored({"rule_json": opening.rule_json}).sound_rule

    def read() -> Preview:
        if isinstance(rule := revised_rule(sheet, before, viewpoint), Rule):
            return Preview(rule, list(rule.upcoming(viewpoint.now, TIMES)))
        return Preview(trouble=" ".join(dict.fromkeys(rule.values())))

    # This comes at each pause in someone's typing, and must not make a post late.
    return await asyncio.to_thread(read)
