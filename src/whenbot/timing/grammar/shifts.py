"""Moves from now or from another time: "in 2 hours", "a week from Friday", "the Monday after Easter"."""

from whenbot.timing.days import Unit
from whenbot.timing.grammar.dates import date
from whenbot.timing.grammar.holidays import named_day
from whenbot.timing.grammar.lengths import length_terms, total
from whenbot.timing.grammar.parts import Fault, Length, Part, Shift
from whenbot.timing.grammar.picks import edge, picks
from whenbot.timing.grammar.tokens import Cursor, Kind
from whenbot.timing.grammar.vocabulary import PLURAL_WEEKDAYS, RELATIVE_DAYS, WEEKDAYS

_DAY_NAMES = frozenset((*WEEKDAYS, *PLURAL_WEEKDAYS))


def shift(cursor: Cursor) -> Part | None:
    """In 2 hours; 3 days from now; a week from (Friday); 10 minutes before (noon)."""
    lead = cursor.take("in", "after", "within", "+")
    if lead:
        cursor.take("about", "around", "exactly", "just", "like")
    elif cursor.previous in ("at", "@") and cursor.peek().word in ("h", "hrs", "hours"):
        return None
    if not (terms := length_terms(cursor)):
        return None
    length = total(terms)
    cursor.take("exactly", "ish")
    if cursor.take("ago", "earlier"):
        return Fault("“{}” is in the past. Try “in 2 hours” or “tomorrow at 9am”.")
    if isinstance(length, Fault):
        return length
    marked = cursor.take("time")
    if cursor.take_all("from", "now") or cursor.take("later", "hence") or (marked and cursor.word != "from"):
        return Shift(length)
    if cursor.peek().word in ("", "at", ",") and cursor.take("ahead", "out"):
        return Shift(length, bare=not lead)
    if sign := _relation(cursor):
        return None if lead == "within" else Shift(length, sign, relative=True)
    # In Britain, "a week tomorrow" and "a week on Friday".
    day = cursor.peek().word if cursor.word == "on" else cursor.word
    in_weeks = terms[-1][1] is Unit.WEEK
    if not lead and ((in_weeks and day in WEEKDAYS) or (day in RELATIVE_DAYS and not length.seconds)):
        return Shift(length, relative=True)
    return Shift(length, bare=not lead)


def _relation(cursor: Cursor) -> int | None:
    if cursor.take("before") or cursor.take_all("prior", "to") or cursor.take_all("ahead", "of"):
        return -1
    return 1 if cursor.take("from", "after", "past") else None


def weekday_shift(cursor: Cursor) -> Shift | None:
    """The Monday after (Christmas); the second Friday before (1 June); two Fridays from now."""
    if cursor.words.isdisjoint(_DAY_NAMES) or cursor.previous in ("every", "other"):
        return None
    lead = cursor.take("in")
    counted = cursor.token.kind in (Kind.DIGITS, Kind.SPELLED, Kind.ORDINAL)
    cardinal = counted and cursor.token.kind is not Kind.ORDINAL
    last = not counted and cursor.take("last")
    number = cursor.step().value if counted else 1
    if cardinal and number > 1 and cursor.word not in PLURAL_WEEKDAYS:
        return None
    word = cursor.step().word
    day = WEEKDAYS.get(word, PLURAL_WEEKDAYS.get(word) if cardinal else None)
    if day is None or not 0 < number <= 520:
        return None
    length = Length(weekday=(number, day))
    if cardinal and (cursor.take_all("from", "now") or cursor.take("time") or lead):
        return Shift(length)
    sign = _relation(cursor) if cardinal or cursor.word != "from" else None
    # "Friday after 5pm" and "Friday after next" are other things.
    start = cursor.at
    cursor.take("the")
    named = cursor.word in RELATIVE_DAYS or any(cursor.attempt(rule) for rule in (date, named_day, picks, edge))
    cursor.at = start
    return Shift(length, sign, relative=True) if sign and named and not lead and not (last and sign > 0) else None


def week_after(cursor: Cursor) -> Shift | None:
    """The day after (tomorrow); the week before (Dec 25); (Friday) week."""
    after_day = cursor.previous in WEEKDAYS or cursor.previous in RELATIVE_DAYS
    business = cursor.take_all("business", "day") or cursor.take("weekday")
    name = "day" if business else cursor.take("day", "week", "fortnight")
    if not name:
        return None
    length = Length(business_days=1) if business else Length(days={"day": 1, "week": 7, "fortnight": 14}[name])
    if cursor.word != "from" and (sign := _relation(cursor)):
        return Shift(length, sign, relative=True)
    if name != "day" and not after_day and cursor.take("from"):
        return Shift(length, relative=True)
    return Shift(length, relative=True) if name != "day" and after_day else None
