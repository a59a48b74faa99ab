"""Settles what "except" leaves out."""

from datetime import date

from whenbot.timing.countries import Holidays
from whenbot.timing.days import BUSINESS_DAY, BUSINESS_DAYS, Days, Skip, Span, Unit
from whenbot.timing.grammar.holidays import WHOSE
from whenbot.timing.grammar.parts import (
    Date,
    DaysOff,
    Edge,
    Every,
    Except,
    Feast,
    Found,
    Group,
    Months,
    Part,
    Period,
    Picks,
    Shift,
    Weekdays,
    Year,
)
from whenbot.timing.patterns import Cron, Repeat
from whenbot.timing.questions import UnreadableTime, shorten
from whenbot.timing.resolver.dates import Role, candidates, edge_pick, feast_name, month_and_day
from whenbot.timing.resolver.reading import Reading, refuse_faults


def skips_of(reading: Reading, pattern: Repeat) -> tuple[Skip, ...]:
    skips: list[Skip] = []
    for first, last in (item for clause in reading.take_all(Except) for item in clause.items):
        off = isinstance(first[0].part, DaysOff) and not last
        skips += _places(reading, first[0]) if off else [_skip(reading, first, last)]
    if not any(isinstance(skip, Holidays) for skip in skips) and _is_on_business_days(pattern):
        skips += reading.holidays
    # "Sundays and Mondays in May" reads as one item, so those with months go first.
    skips.sort(key=lambda skip: not (isinstance(skip, Days) and skip.months and (skip.weekdays or skip.picks)))
    return tuple(dict.fromkeys(skips))


def take_holidays(reading: Reading) -> None:
    """Lets a one-off that counts business days leave out public holidays. It can have no other exception."""
    clause = reading.peek(Except)
    if not clause or not any(_counts_business_days(each.part) for each in reading.left):
        return
    for first, _ in clause.items:
        refuse_faults(first)
    off = [first[0] for first, last in clause.items if isinstance(first[0].part, DaysOff) and not last]
    if len(off) == len(clause.items):
        reading.take(Except)
        reading.holidays = tuple(place for each in off for place in _places(reading, each))


def _places(reading: Reading, off: Found) -> tuple[Holidays, ...]:
    if isinstance(off.part, DaysOff) and off.part.places:
        return off.part.places
    if not reading.viewpoint.holidays:
        raise UnreadableTime(
            f"{WHOSE.format(shorten(off.text))} An admin can set one for everyone here: `holidays Germany`."
        )
    return (Holidays(reading.viewpoint.holidays),)


def _is_on_business_days(pattern: Repeat) -> bool:
    """The first working day of each week is kept as a Monday, which a holiday must not take away."""
    days = Days() if isinstance(pattern, Cron) else pattern.days
    return days.weekdays == BUSINESS_DAYS or any(pick.of == BUSINESS_DAY for pick in days.picks)


def _counts_business_days(part: Part) -> bool:
    match part:
        case Shift(length):
            return bool(length.business_days)
        case Picks(picks):
            return picks[0].of == BUSINESS_DAY
    return isinstance(part, Weekdays) and part.days == BUSINESS_DAYS


def _skip(outer: Reading, first: Group, last: Group | None) -> Skip:
    reading = outer.within(first)
    if last is None and (days := _recurring(reading)):
        reading.finish()
        return days
    opening, closing = first[-1].part, (last or first)[-1].part
    ending = outer.within(last or first)
    only_dates = len(first) == len(last or first) == 1
    if only_dates and isinstance(opening, Date) and isinstance(closing, Date) and not (opening.year or closing.year):
        return Span((0, *month_and_day(reading, opening)), (0, *month_and_day(ending, closing)))
    start = _day(reading, reading.today, Role.START)
    end = _day(ending, start, Role.THROUGH)
    if end < start:
        raise UnreadableTime(f"“{ending.text}” comes before “{reading.text}”. Try “except Dec 24 to Jan 2”.")
    return Span((start.year, start.month, start.day), (end.year, end.month, end.day))


def _recurring(reading: Reading) -> Days | None:
    weekdays, edge = reading.peek(Weekdays), reading.peek(Edge)
    if not reading.has(Period, Year) and (feast := reading.take(Feast)):
        return Days(feasts=(feast_name(reading, feast),))
    if reading.has(Date, Period, Year) or (weekdays and (weekdays.which or reading.has(Picks))):
        return None
    if not reading.has(Weekdays, Picks, Months) and not (edge and edge.unit is Unit.MONTH):
        return None
    if edge and edge.unit not in (None, Unit.MONTH):
        return None
    part = reading.take(Months)
    months = part.months if part else ()
    if weekdays:
        reading.take(Weekdays)
        return Days(weekdays=weekdays.days, months=months)
    if picks := reading.take(Picks):
        reading.take(Every)
        return Days(picks=picks.picks, months=months)
    return Days(picks=(edge_pick(edge),) if edge and reading.take(Edge) else (), months=months)


def _day(reading: Reading, first: date, role: Role) -> date:
    if off := reading.peek(DaysOff):
        raise reading.clash(off, "List holidays by themselves, like “except US holidays and Dec 24”.")
    day = next(iter(candidates(reading, first, role)), None)
    reading.finish()
    if day is None:
        raise UnreadableTime(f"The calendar has no “{reading.text}”. Try “except Dec 25”.")
    return day
