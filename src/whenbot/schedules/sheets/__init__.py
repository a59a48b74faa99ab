"""A schedule as the values of a form, and those values as a schedule. It knows nothing of chat or of the web."""

from whenbot.schedules.sheets.editor import Editor, Faulty
from whenbot.schedules.sheets.offers import Offer
from whenbot.schedules.sheets.saving import Checked, seal_of
from whenbot.schedules.sheets.sheet import NO, YES, Errors, Key, Sheet, Values
from whenbot.schedules.sheets.times import Preset, read_rule
from whenbot.schedules.sheets.writing import values_of

__all__ = [
    "NO",
    "YES",
    "Checked",
    "Editor",
    "Errors",
    "Faulty",
    "Key",
    "Offer",
    "Preset",
    "Sheet",
    "Values",
    "read_rule",
    "seal_of",
    "values_of",
]
