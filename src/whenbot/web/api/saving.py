"""Saves a request's fields by way of the form's sheet, and turns what the form would show into a refusal."""

from collections.abc import Callable

from sqlalchemy import Connection

from whenbot.schedules.sheets import NO, YES, Faulty, Key, Sheet
from whenbot.store.records import Schedule
from whenbot.web.api.inputs import ScheduleFields
from whenbot.web.checking import check, editor_of
from whenbot.web.problems import Code, Refused, code_of
from whenbot.web.refusals import explained
from whenbot.web.site import Visit

# A program has no pickers, so one field does for these and `to`.
_ALSO_TO = (Key.PEOPLE, Key.PLACES)


async def save(
    caller: Visit,
    reference: str,
    fields: ScheduleFields,
    version: int | None = None,
    also: Callable[[Connection, Schedule], None] = lambda *_: None,
) -> Schedule:
    editor, actor, now = editor_of(caller.site), caller.actor, caller.now
    sheet = await editor.amended(actor, reference, _typed(fields), now)
    if version not in (None, sheet.version):
        raise _changed(sheet)
    if isinstance(checked := await check(caller, sheet), Faulty):
        raise _refusal(checked, sheet)
    if checked.question and fields.confirm != checked.seal:
        raise Refused(Code.NEEDS_CONFIRMATION, checked.question, confirm=checked.seal)
    if isinstance(saved := await editor.save(checked, now, also), Faulty):
        raise _refusal(saved, sheet)
    return saved


def _typed(fields: ScheduleFields) -> dict[str, str]:
    given = fields.model_dump(exclude_none=True)
    typed = {name: (YES if one else NO) if isinstance(one, bool) else str(one) for name, one in given.items()}
    return typed | ({Key.TO: "", Key.PEOPLE: "", Key.PLACES: typed[Key.TO]} if Key.TO in typed else {})


def _refusal(faulty: Faulty, sent: Sheet) -> Refused:
    if faulty.sheet.version != sent.version:
        return _changed(faulty.sheet)
    fields = {str(Key.TO if key in _ALSO_TO else key): message for key, message in faulty.errors.items()}
    code = code_of(explained(faulty.cause)[0]) if faulty.cause else Code.INVALID
    code = code if code in (Code.NOT_ALLOWED, Code.UNAVAILABLE) else Code.INVALID
    return Refused(code, " ".join(dict.fromkeys(fields.values())), {} if code is Code.UNAVAILABLE else fields)


def _changed(current: Sheet) -> Refused:
    message = f"Someone has changed {current.schedule_id}, which is at version {current.version}. Read it again."
    return Refused(Code.CHANGED, message)
