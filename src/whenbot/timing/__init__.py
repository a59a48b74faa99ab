"""Phrases into rules, and rules into instants. Pure: the caller says what time it is."""

from whenbot.timing.changes import Change, read_change
from whenbot.timing.corrections import is_correction
from whenbot.timing.countries import Holidays, find_holidays
from whenbot.timing.frames import time_at
from whenbot.timing.grammar.vocabulary import CARDINALS
from whenbot.timing.hours import hours_end, read_hours, write_hours
from whenbot.timing.pauses import read_end, read_until
from whenbot.timing.phrases import read_phrase
from whenbot.timing.questions import Choice, NotUnderstood, Question, UnreadableTime, Viewpoint, ZoneNeeded
from whenbot.timing.requests import Head, Request, read_head, read_request
from whenbot.timing.rules import Rule
from whenbot.timing.talk import is_talk, opens_with_verb
from whenbot.timing.targets import named_at
from whenbot.timing.wording import format_instant
from whenbot.timing.zones import find_zone, zone_name, zones_like

__all__ = [
    "CARDINALS",
    "Change",
    "Choice",
    "Head",
    "Holidays",
    "NotUnderstood",
    "Question",
    "Request",
    "Rule",
    "UnreadableTime",
    "Viewpoint",
    "ZoneNeeded",
    "find_holidays",
    "find_zone",
    "format_instant",
    "hours_end",
    "is_correction",
    "is_talk",
    "named_at",
    "opens_with_verb",
    "read_change",
    "read_end",
    "read_head",
    "read_hours",
    "read_phrase",
    "read_request",
    "read_until",
    "time_at",
    "write_hours",
    "zone_name",
    "zones_like",
]
