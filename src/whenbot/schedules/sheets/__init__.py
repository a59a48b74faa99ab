"""A schedule as the values of a form, and those values as a schedule. It knows nothing of chat or of the web."""

from whenbot.schedules.sheets.editor import Editor, Faulty
from whenbot.schedules.sheets.offers import Offer
from whenbot.schedules.sheets.places import places_in, write_targets
from whenbot.schedules.sheets.saving import Checked, seal_of
from whenbot.schedules.sheets.sheet import NO, TARGETS, TIME, YES, Errors, Key, Sheet, Values, tidied
from whenbot.schedules.sheets.times import Preset, read_rule, revised_rule

__all__ = [
    "NO",
    "TARGETS",
    "TIME",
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
    "places_in",
    "read_rule",
    "revised_rule",
    "seal_of",
    "tidied",
    "write_targets",
]
