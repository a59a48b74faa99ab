"""Named days, and the public holidays of a place."""

from whenbot.timing.countries import Holidays, find_holidays
from whenbot.timing.feasts import FIXED, MOVABLE
from whenbot.timing.grammar.parts import Date, DaysOff, Fault, Feast, Part
from whenbot.timing.grammar.tokens import Cursor, Kind, list_separator
from whenbot.timing.grammar.vocabulary import KNOWN, MONTHS

_FIRST_WORDS = frozenset(name.split()[0] for name in (*FIXED, *MOVABLE))
_KINDS = ("public", "bank", "federal", "national", "statutory", "stat", "legal", "official", "state", "regional")
_NOUNS = ("holiday", "holidays")
_LEADS = ("in", "of", "for", "(")
_LONGEST_NAME = 6
WHOSE = "I need a country or region for “{}”. Try “except US holidays” or “except public holidays in Bavaria”."


def named_day(cursor: Cursor) -> Part | None:
    cursor.take("next", "this")
    start, token = cursor.at, cursor.token
    if cursor.text[token.start : token.end].lower().replace("’", "'").split("'")[0] not in _FIRST_WORDS:
        return None
    for length in range(min(_LONGEST_NAME, len(cursor.tokens) - 1 - start), 0, -1):
        cursor.at = start + length
        name = " ".join(cursor.since(start).lower().translate({ord(mark): None for mark in "'’."}).split())
        if name in FIXED:
            return Date(*FIXED[name], named=True)
        if name in MOVABLE:
            return Feast(MOVABLE[name])
    return None


def days_off(cursor: Cursor) -> Part | None:
    """German public holidays; US and UK holidays; bank holidays in Scotland."""
    if not any(token.word in _NOUNS for token in cursor.tokens[cursor.at : cursor.at + 12]):
        return None
    cursor.take("a", "an", "any", "all", "every")
    places = _places(cursor)
    # An unknown place is part of the fault.
    unknown = not places and not _is_noun(cursor) and cursor.word not in KNOWN and cursor.step().kind is Kind.WORD
    while cursor.take(*_KINDS):
        pass
    if not cursor.take(*_NOUNS):
        return None
    if not places and not unknown:
        places = cursor.continued(lambda c: c.take(*_LEADS), _places)
        if cursor.word == ")" and places:
            cursor.step()
        following = cursor.peek()
        if not places and following.kind is Kind.WORD and (following.word not in KNOWN or following.word in MONTHS):
            unknown = bool(cursor.take("in", "of", "(") and cursor.step())
    return Fault(WHOSE) if unknown else DaysOff(places or ())


def _places(cursor: Cursor) -> tuple[Holidays, ...] | None:
    places, after_noun = [], cursor.at > 1 and cursor.tokens[cursor.at - 2].word in _NOUNS and cursor.previous in _LEADS
    place = cursor.attempt(_place)
    while place:
        places.append(place)
        start = cursor.at
        place = cursor.continued(lambda c: list_separator(c) or c.take("or"), _place)
        if place and after_noun and _is_noun(cursor):
            cursor.at, place = start, None  # "holidays in France and German holidays" is two items
    return tuple(places) or None


def _is_noun(cursor: Cursor) -> bool:
    return cursor.word in (*_KINDS, *_NOUNS)


def _place(cursor: Cursor) -> Holidays | None:
    cursor.take("the")
    start = cursor.at
    if cursor.token.kind is not Kind.WORD or _is_noun(cursor):
        return None
    for length in range(min(_LONGEST_NAME, len(cursor.tokens) - 1 - start), 0, -1):
        cursor.at = start + length
        if cursor.word != "time" and (found := find_holidays(cursor.since(start))):
            return found
    return None
