"""New schedule, and saving the editor."""

from functools import partial

from fastapi import APIRouter, Request, Response

from whenbot.schedules.rights import Act
from whenbot.schedules.sheets import Checked, Faulty, Key, Sheet, seal_of
from whenbot.store.records import Schedule
from whenbot.store.states import Kind
from whenbot.web.checking import check, editor_of
from whenbot.web.pages import news, resending
from whenbot.web.pages.forms import form_for
from whenbot.web.pages.frame import framed
from whenbot.web.pages.schedule import schedule_page
from whenbot.web.pages.sheets import Opening
from whenbot.web.site import Visit, Visitor
from whenbot.web.unsaved import typed_in

router = APIRouter()


@router.get("/scheduler/new")
async def new(request: Request, visit: Visitor, kind: Kind = Kind.MESSAGE) -> Response:
    sheet = await editor_of(visit.site).open(visit.actor, "", visit.now)
    form = await form_for(visit, sheet.filled({Key.KIND: kind}), None)
    return await framed(request, visit, "new.html", form=form, view=None)


@router.post("/scheduler/new")
async def create(request: Request, visit: Visitor) -> Response:
    return await _save(request, visit, "")


@router.post("/scheduler/{id}")
async def edit(request: Request, visit: Visitor, id: str) -> Response:
    return await _save(request, visit, id)


async def _save(request: Request, visit: Visit, id: str) -> Response:
    current, typed = await editor_of(visit.site).open(visit.actor, id, visit.now), await typed_in(request)
    opening = Opening.sent_in(typed)
    sheet = opening.filled(current, typed)
    key = resending.key_of(visit, opening.id, id, seal_of(sheet))
    try:
        outcome = await _settle(visit, sheet, key, typed.get("seal", ""))
    except resending.AlreadySaved:
        outcome = None
    # An earlier sending of this very form may be why this one was not saved.
    saved = outcome.id if isinstance(outcome, Schedule) else await resending.saved_as(visit, key)
    if saved or not isinstance(outcome, Checked | Faulty):
        return news.redirect(f"/scheduler/{saved}", Act.CREATE if not id else _deed(sheet), saved)
    if id:
        return await schedule_page(request, visit, id, unsaved=outcome)
    return await framed(request, visit, "new.html", 422, form=await form_for(visit, outcome, None), view=None)


async def _settle(visit: Visit, sheet: Sheet, key: str, seal: str) -> Schedule | Checked | Faulty:
    """Saves it if it is sound, and the person has seen all that they would be agreeing to."""
    outcome = await check(visit, sheet)
    if isinstance(outcome, Faulty) or (outcome.question and seal != outcome.seal):
        return outcome
    return await editor_of(visit.site).save(outcome, visit.now, partial(resending.note, visit=visit, key=key))


def _deed(sheet: Sheet) -> Act:
    return Act.EDIT if sheet.changed else Act.VIEW
