"""Reads a text that is nothing but a time."""

import re

from whenbot.timing import zones
from whenbot.timing.grammar.phrase import PHRASE_LIMIT, read_parts
from whenbot.timing.grammar.tokens import Cursor, Kind
from whenbot.timing.questions import Ambiguous, NotUnderstood, Question, UnreadableTime, Viewpoint, shorten
from whenbot.timing.resolver.reading import EXAMPLES, refuse_faults
from whenbot.timing.resolver.resolve import resolve
from whenbot.timing.rules import Rule
from whenbot.timing.suggestions import with_nearest

TOO_LONG = f"That time is longer than {PHRASE_LIMIT} characters. {EXAMPLES}"
_OPENING = ("please", "pls", "plz")
_CLOSING = (".", ",", "!", "?", ";", "…", *_OPENING, "thanks", "thx", "ty", "cheers")
_ZONE_LIKE = re.compile(r"(?:in )?(.+) time(?: ?zone)?", re.IGNORECASE)


def read_phrase(text: str, viewpoint: Viewpoint) -> Rule | Question:
    if len(text) > PHRASE_LIMIT:
        raise UnreadableTime(TOO_LONG)
    cursor = Cursor(text)
    while cursor.take(*_OPENING):
        pass
    found = read_parts(cursor)
    try:
        if not reaches_end(cursor):
            refuse_faults(found)  # a fault among the parts is the better explanation
            raise not_understood(text[cursor.token.start :])
        return resolve(found, viewpoint)
    except Ambiguous as ambiguous:
        return ambiguous.question
    except UnreadableTime as refusal:
        raise with_nearest(refusal, text, viewpoint) from None


def reaches_end(cursor: Cursor) -> bool:
    while cursor.take(*_CLOSING):
        pass
    return cursor.token.kind is Kind.END


def not_understood(rest: str) -> UnreadableTime:
    """A refusal that names the words at which reading stopped."""
    rest = rest.strip(" ,.")
    if zone := _ZONE_LIKE.fullmatch(rest):
        return UnreadableTime(zones.unknown_zone(zone[1]))
    return NotUnderstood(f"I don't understand “{shorten(rest)}” as a time. {EXAMPLES}")
