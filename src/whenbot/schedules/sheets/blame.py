"""Finds the field at which to show an error that came of checking a schedule as a whole."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from whenbot.config.errors import WhenbotError
from whenbot.schedules.sheets.sheet import TARGETS, Key, Sheet
from whenbot.store.options import Options
from whenbot.store.states import Kind

# The other fields that may be behind an error about each part.
_SUSPECTS = {
    "to": (Key.PLACES,),
    "people": (Key.PLACES,),
    "text": (Key.CONTEXT, Key.GATE),
    "": (Key.SETTINGS, Key.ROUTES, Key.CONTEXT, Key.HOLD, Key.BUDGET, Key.AGENT, Key.GATE, *TARGETS),
}


async def field_at_fault(error: WhenbotError, sheet: Sheet, objection_to: Callable[[Sheet], Awaitable[str]]) -> Key:
    """Where the error leaves it open, this is the field without whose change the error goes away."""
    suspects = [key for key in _SUSPECTS.get(error.about, ()) if key in sheet.changed]
    involved = []
    for key in suspects:
        objection = await objection_to(replace(sheet, values={**sheet.values, key: sheet.opened[key]}))
        if not objection:
            return key
        involved += [key] if objection != str(error) and (error.about or key not in TARGETS) else []
    return involved[0] if involved else named_by(error, sheet)


def named_by(error: WhenbotError, sheet: Sheet) -> Key:
    about = error.about
    if about in ("to", "people") and not sheet.values[Key(about)] and sheet.values[Key.PLACES]:
        return Key.PLACES
    if about in tuple(Key):
        return Key(about)
    if about in (*Options.model_fields, "recipients", "each"):
        return Key.SETTINGS
    # A flow is named in its text. What a prompt lacks, such as a model, comes of its being one.
    return Key.KIND if Key.KIND in sheet.changed and sheet.values[Key.KIND] != Kind.FLOW else Key.TEXT
