"""Brings what someone else has saved into a sheet that was open at the time."""

from dataclasses import replace

from whenbot.schedules.sheets.sheet import Errors, Key, Sheet, differ

_TAKEN = "Someone changed this meanwhile, and this is theirs. Check it, and save again."
_UNSEEN = "Someone changed this schedule meanwhile. Nothing of yours is lost: save again."


def merged(mine: Sheet, current: Sheet) -> tuple[Sheet, Errors]:
    """A sheet of the current version with my changes in it, and a note at each field that they changed."""
    touched = mine.changed
    theirs = [key for key in Key if differ(key, mine.opened, current.opened)]
    notes: Errors = {
        key: _clash(current.opened[key]) if key in touched else _TAKEN
        for key in theirs
        if key is not Key.KIND and differ(key, mine.values, current.opened)
    }
    values = {**current.opened, **{key: mine.values[key] for key in touched}}
    return replace(current, values=values), notes or {Key.TEXT: _UNSEEN}


def _clash(theirs: str) -> str:
    what = f"made this “{theirs}”" if theirs else "emptied this"
    return f"Someone has just {what}. Save again to put yours in its place."
