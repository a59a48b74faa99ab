"""Ranges of dates that share a month, or have no "from": "April 1-5", "24th to 26th December"."""

from dataclasses import replace

from whenbot.timing.days import Pick, Unit
from whenbot.timing.grammar.dates import date, day_number
from whenbot.timing.grammar.numerals import checked
from whenbot.timing.grammar.parts import Between, Date, End, Every, Found, Group, Part, Picks, Start, Weekdays
from whenbot.timing.grammar.tokens import Cursor, Kind, may_hold_a_range
from whenbot.timing.grammar.vocabulary import MONTHS, UNITS


def bounds(cursor: Cursor) -> Between | None:
    if not may_hold_a_range(cursor):
        return None
    everys = [each.part for each in cursor.found if isinstance(each.part, Every)]
    # In "every year on the 1st to 5th of May" the range is what repeats.
    if any(every.unit in (Unit.MONTH, Unit.QUARTER, Unit.YEAR) for every in everys):
        return None
    repeats = any(every.unit for every in everys) or any(isinstance(each.part, Weekdays) for each in cursor.found)
    if not (repeats or cursor.word in ("from", "between")) or not (ends := date_range(cursor)):
        return None
    return Between(Start(ends[0]), End(ends[1], through=True))


def date_range(cursor: Cursor) -> tuple[Group, Group] | None:
    start = cursor.at
    lead = cursor.take("from", "between")
    cursor.take("the")
    ordinal = cursor.token.kind is Kind.ORDINAL
    first = None if cursor.token.kind is Kind.DIGITS and cursor.peek().word == "-" else cursor.attempt(date)
    first_day = None if first else day_number(cursor)
    if not (first or first_day) or not cursor.take(*(("and",) if lead == "between" else ("-", "to", "through"))):
        return None
    cursor.take("the")
    ordinal = ordinal and cursor.token.kind is Kind.ORDINAL
    last = cursor.attempt(date)
    last_day = None if last else day_number(cursor)
    if cursor.word in UNITS or (last_day and cursor.word in ("of", *MONTHS)):
        return None
    if first_day and isinstance(last, Date) and not last.swappable and first_day < last.day:
        first = checked(last.month, first_day, last.year)
    elif last_day and isinstance(first, Date) and not first.swappable and first.day < last_day:
        last = checked(first.month, last_day, first.year)
    elif first_day and last_day and lead and ordinal and max(first_day, last_day) <= 31:
        first, last = Picks((Pick(first_day),)), Picks((Pick(last_day),))
    if not (first and last):
        return None
    if isinstance(first, Date) and isinstance(last, Date) and last.year and not first.year:
        first = replace(first, year=last.year - ((first.month, first.day) > (last.month, last.day)))

    def group(part: Part) -> Group:
        return (Found(part, cursor.since(start), (), cursor.tokens[start].start, cursor.tokens[cursor.at - 1].end),)

    return group(first), group(last)
