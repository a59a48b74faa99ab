"""Dates, months, years and periods."""

from datetime import UTC, datetime

from whenbot.timing.grammar.numerals import NO_SUCH_DATE, YEARS, checked, in_figures
from whenbot.timing.grammar.parts import (
    DayPart,
    Every,
    Fault,
    Months,
    Now,
    Part,
    Period,
    RelativeDay,
    Stamp,
    Weekdays,
    Year,
)
from whenbot.timing.grammar.tokens import NUMBERS, Cursor, Kind, list_separator
from whenbot.timing.grammar.vocabulary import (
    DAY_PARTS,
    MONTHS,
    RELATIVE_DAYS,
    UNITS,
    WEEKDAYS,
)

_PAST = Fault("“{}” is in the past. Try “tomorrow at 9am”.")
_MONTH_WORDS = frozenset(MONTHS)
PERIODS = ("week", "month", "quarter", "year")


def stamp(cursor: Cursor) -> Part | None:
    """ISO 8601, or Discord's <t:…>."""
    token = cursor.step()
    if token.kind is not Kind.STAMP or token.word[0] == "p":
        return None
    try:
        if token.word.startswith("<"):
            at = datetime.fromtimestamp(int(token.word[3:-1].partition(":")[0]), UTC)
        else:
            at = datetime.fromisoformat(token.word.upper())
    except (ValueError, OverflowError, OSError):
        return NO_SUCH_DATE
    return Stamp(at) if at.year in YEARS else NO_SUCH_DATE


def relative_day(cursor: Cursor) -> Part | None:
    if (
        cursor.take("now")
        or cursor.take_all("right", "now")
        or cursor.take_all("this", "time")
        or cursor.take_all("same", "time")
    ):
        return Now()
    if cursor.take("immediately"):
        return Now()
    # Anywhere but at the very start, Tom is a person.
    if cursor.word == "tom" and not cursor.token.start and cursor.peek().word not in ("", "to", ","):
        cursor.step()
        return RelativeDay(1)
    if (
        cursor.word in ("later", "early", "late")
        and cursor.peek().word in RELATIVE_DAYS
        and cursor.peek(2).word in ("at", "@")
    ):
        cursor.step()  # the time that follows says how late
    if cursor.take_all("next", "day"):
        return RelativeDay(1)
    if cursor.take("last", "previous"):
        word = cursor.step().word
        return _PAST if word in DAY_PARTS or word in PERIODS or word == "weekend" else None
    counted_from = cursor.previous in ("from", "after")  # a week from yesterday
    word = cursor.step().word
    if word not in RELATIVE_DAYS:
        return None
    return _PAST if RELATIVE_DAYS[word] < 0 and not counted_from else RelativeDay(RELATIVE_DAYS[word])


def which_one(cursor: Cursor) -> str:
    which = cursor.take("this", "next") or ""
    return cursor.take("coming") or which


def period(cursor: Cursor) -> Period | None:
    """This week; next month; the week after next; (the end of) the month."""
    which = which_one(cursor)
    found = UNITS.get(cursor.step().word)
    if not found or found[0] != 1 or found[1] not in PERIODS:
        return None
    if which:
        return Period(found[1], int(which != "this"))
    return Period(found[1], 2) if cursor.take_all("after", "next") else None


def _month(cursor: Cursor) -> int | None:
    word = cursor.step().word
    if len(word) <= 4:
        cursor.take_glued(".")
    return MONTHS.get(word)


def _month_alone(cursor: Cursor) -> int | None:
    """A month that does not begin a date."""
    month = _month(cursor)
    start = cursor.at
    dated = day_number(cursor) is not None
    cursor.at = start
    return None if dated else month


def months(cursor: Cursor) -> Months | None:
    """August; January and July; from March to June."""
    if "q" not in cursor.words and cursor.words.isdisjoint(_MONTH_WORDS):
        return None
    lead = cursor.take("from", "between")
    which = "" if lead else which_one(cursor)
    if cursor.word == "q" and cursor.peek().glued and 1 <= cursor.peek().value <= 4:
        cursor.step()
        last_month = cursor.step().value * 3
        return None if lead else Months((last_month - 2, last_month - 1, last_month))
    if cursor.peek().word == "of" and cursor.take("month", "months"):
        cursor.step()
    found: list[int] = []
    separators = ("and",) if lead == "between" else ("-", "to", "through")
    month = _month(cursor)
    while month:
        last = cursor.continued(lambda c: c.take(*separators), _month_alone)
        if lead and not last:
            return None
        found += [(month - 1 + ahead) % 12 + 1 for ahead in range(((last or month) - month) % 12 + 1)]
        lead, month = None, cursor.continued(list_separator, _month_alone)
    return Months(tuple(sorted(set(found))), next=which == "next") if found else None


def after_near_day(cursor: Cursor, taken: int = 0) -> bool:
    """Whether only the likes of "tomorrow" or "Friday" came before, beside which 2030 is a time and not a year."""
    adjacent = bool(cursor.found) and cursor.found[-1].end == cursor.tokens[cursor.at - 1 - taken].end
    return adjacent and all(isinstance(each.part, RelativeDay | Weekdays | Every | DayPart) for each in cursor.found)


def year(cursor: Cursor) -> Year | None:
    token = cursor.peek() if cursor.word == "year" else cursor.token
    if token.value not in YEARS or token.kind not in NUMBERS:
        return None
    if cursor.previous in ("at", "@") or (after_near_day(cursor) and cursor.peek().word not in (*MONTHS, ",")):
        return None
    if cursor.peek().word in RELATIVE_DAYS:
        return None
    cursor.take("year")
    cursor.step()
    return Year(token.value) if cursor.word not in UNITS else None


def day_number(cursor: Cursor) -> int | None:
    """A day of the month, unless the number begins a clock time."""
    token = cursor.step()
    if token.kind is Kind.ORDINAL:
        return token.value
    if token.kind not in (Kind.DIGITS, Kind.SPELLED) or token.value > 99:
        return None
    after = cursor.token
    if after.word in ("am", "pm", "oclock", "times") or (after.glued and after.word in ("a", "p", "h")):
        return None
    minutes_follow = after.glued and after.word in (":", ".") and cursor.peek().glued and len(cursor.peek().word) == 2
    return None if minutes_follow else token.value


def date(cursor: Cursor) -> Part | None:
    if cursor.word in ("next", "this", "coming"):
        which_one(cursor)
    return in_figures(cursor) or (None if cursor.words.isdisjoint(_MONTH_WORDS) else cursor.attempt(_in_words))


def _in_words(cursor: Cursor) -> Part | None:
    """March 3rd, 2030; the 3rd of March; 2030 March 3."""
    leading_year = cursor.attempt(year)
    if leading_year:
        cursor.take(",")
    after_at = cursor.previous in ("at", "@")
    if cursor.word in MONTHS:
        month = _month(cursor)
        # In "every day in April, 4 to 6pm" the number is no day.
        if cursor.previous in MONTHS and not cursor.found and cursor.peek(2).word in ("", ",", "at"):
            cursor.take(",")
        cursor.take("the", "-", "/")
        day = day_number(cursor)
        if cursor.word in WEEKDAYS and cursor.peek().word == "of":
            return None
    else:
        day = day_number(cursor)
        cursor.take_glued(".", "-", "/")
        cursor.take_all("day", "of")
        cursor.take("of")
        month = cursor.attempt(_month_alone) if after_at else _month(cursor)
        if cursor.continued(lambda c: list_separator(c) or c.take("-", "to"), _month_alone):
            return None  # the 1st of January and July
    if day is None or month is None:
        return None
    return checked(month, day, leading_year.year if leading_year else cursor.attempt(_year_after))


def _year_after(cursor: Cursor) -> int | None:
    cursor.take(",", "in", "of", "/", "-", ".")
    cursor.take_all("the", "year")
    if cursor.word == "twenty" and cursor.peek().kind is Kind.SPELLED and 10 <= cursor.peek().value < 100:
        cursor.step()
        return 2000 + cursor.step().value
    # Two digits are a year only if they cannot be an hour.
    if cursor.take("'", "’", "‘") or (24 < cursor.token.value < 100 and cursor.peek().word in ("", "at", "@", ",")):
        digits = cursor.step()
        return 2000 + digits.value if digits.kind is Kind.DIGITS and len(digits.word) == 2 else None
    found = year(cursor)
    return found.year if found else None
