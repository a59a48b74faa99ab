"""Rules and instants in plain English. The grammar reads back everything that `describe` writes."""

from collections.abc import Iterable
from datetime import date, datetime, tzinfo

from whenbot.timing.countries import Holidays
from whenbot.timing.days import ANY_DAY, BUSINESS_DAYS, WEEKEND, Days, Pick, Skip, Span, Unit
from whenbot.timing.patterns import Calendar, Cron, Hourly, Interval, Once, Pattern, Several, Window, overnight
from whenbot.timing.wallclock import DAY, HOUR, MINUTE, day_end, day_start, seconds_of, to_instant, to_wall

# Not from `calendar` or strftime, which follow the machine's locale.
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def format_instant(instant: datetime, zone: tzinfo, now: datetime | None = None, *, clock24: bool = False) -> str:
    """Like "Thu 11 Mar, 9:25am" or "Thu 11 Mar, 09:25", with the year if it is not that of `now`."""
    wall = to_wall(instant, zone)
    other_year = now is not None and to_wall(now, zone).year != wall.year
    time = wall.time().isoformat("seconds" if wall.second else "minutes") if clock24 else format_time(seconds_of(wall))
    return f"{format_day(wall, other_year)}, {time}"


def format_day(day: date, with_year: bool = True) -> str:
    text = f"{WEEKDAY_NAMES[day.weekday()][:3]} {day.day} {MONTH_NAMES[day.month - 1][:3]}"
    return f"{text} {day.year}" if with_year else text


def format_time(seconds: int) -> str:
    hour, rest = divmod(seconds % DAY, HOUR)
    minute, second = divmod(rest, MINUTE)
    detail = f":{minute:02}:{second:02}" if second else f":{minute:02}" if minute else ""
    return f"{hour % 12 or 12}{detail}{'am' if hour < 12 else 'pm'}"


def describe(
    pattern: Pattern, zone: tzinfo, start: datetime | None, end: datetime | None, skips: tuple[Skip, ...]
) -> str:
    clauses = [_pattern(pattern, zone)]
    if start:
        day = to_wall(start, zone).date()
        whole_day = start == day_start(day, zone) and not isinstance(pattern, Interval) and not overnight(pattern)
        clauses.append(f"starting {format_day(day) if whole_day else _moment(start, zone)}")
    if end:
        day = to_wall(end, zone).date()
        whole_day = end == day_end(day, zone) and not overnight(pattern)
        clauses.append(f"until {format_day(day) if whole_day else _moment(end, zone)}")
    if skips:
        clauses.append(f"except {_listed(_skip(skip) for skip in skips)}")
    return ", ".join(clauses)


def _moment(instant: datetime, zone: tzinfo) -> str:
    instant = instant.replace(microsecond=0)
    wall = to_wall(instant, zone)
    if to_instant(wall, zone) != instant:
        # Only an offset can name the second pass through an hour that the clocks repeat.
        return instant.astimezone(zone).isoformat()
    return f"{format_day(wall)} at {format_time(seconds_of(wall))}"


def _pattern(pattern: Pattern, zone: tzinfo) -> str:
    match pattern:
        case Once():
            return f"on {_moment(pattern.at, zone)}"
        case Several():
            return "; ".join(_pattern(member, zone) for member in pattern.members)
        case Cron():
            return f"cron {pattern.expression}"
        case Calendar():
            times = ("24:00" if time == DAY else format_time(time) for time in pattern.times)
            return f"{_every(pattern.days)} at {_listed(times)}"
        case Interval():
            text = f"every {_duration(pattern.seconds)}"
        case Window():
            text = f"every {_duration(pattern.seconds)} {_hours(pattern)}"
        case Hourly():
            text = f"every hour at {_listed(f':{minute:02}' for minute in pattern.minutes)}"
            if (pattern.opens, pattern.closes) != (0, DAY - 1):
                text += f" {_hours(pattern)}"
    if pattern.days == Days(weekdays=pattern.days.weekdays):
        return f"{text} on {_plural_weekdays(pattern.days)}" if pattern.days.weekdays else text
    return f"{text}, {_every(pattern.days)}"


def _hours(pattern: Window | Hourly) -> str:
    return f"from {format_time(pattern.opens)} to {format_time(pattern.closes)}"


def _duration(seconds: int) -> str:
    size, unit = next(pair for pair in ((HOUR, "hour"), (MINUTE, "minute"), (1, "second")) if seconds % pair[0] == 0)
    return unit if seconds == size else f"{seconds // size} {unit}s"


def _every(days: Days) -> str:
    months = f" in {_months(days)}" if days.months else ""
    stride = "every" if days.every == 1 else "every other" if days.every == 2 else f"every {days.every}"
    unit = f"{stride} {days.unit}{'s' if days.every > 2 else ''}"
    if days.dates or days.feasts:
        dates = _listed([*(f"{day} {MONTH_NAMES[month - 1]}" for month, day in days.dates), *days.feasts])
        return f"{unit if days.every > 1 else 'every year'} on {dates}"
    if days.picks:
        picks = _picks(days)
        if days.every > 1:
            return f"{unit} on {picks}{months}"
        return f"every year on {picks} of {_months(days)}" if days.months else f"every month on {picks}"
    if days.unit is Unit.BUSINESS_DAY or not days.weekdays:
        return f"{unit}{months}"
    if days.every == 1 or (days.every == 2 and days.unit is Unit.WEEK and len(days.weekdays) == 1):
        return f"{stride} {'weekday' if days.weekdays == BUSINESS_DAYS else _weekdays(days, '')}{months}"
    return f"{unit} on {'weekdays' if days.weekdays == BUSINESS_DAYS else _weekdays(days, '')}{months}"


def _skip(skip: Skip) -> str:
    if isinstance(skip, Holidays):
        return f"public holidays in {skip.name}"
    if isinstance(skip, Span):
        ends = (f"{day} {MONTH_NAMES[month - 1][:3]} {year or ''}".rstrip() for year, month, day in dict.fromkeys(skip))
        return " to ".join(ends)
    if skip.feasts:
        return _listed(skip.feasts)
    if skip.picks:
        return f"{_picks(skip)} of {_months(skip) if skip.months else 'the month'}"
    if skip.weekdays:
        return _plural_weekdays(skip) + (f" in {_months(skip)}" if skip.months else "")
    return f"in {_months(skip)}"


def _weekdays(days: Days, ending: str) -> str:
    return _listed(WEEKDAY_NAMES[day] + ending for day in days.weekdays)


def _plural_weekdays(days: Days) -> str:
    return (
        "weekdays"
        if days.weekdays == BUSINESS_DAYS
        else "weekends"
        if days.weekdays == WEEKEND
        else _weekdays(days, "s")
    )


def _months(days: Days) -> str:
    return _listed(MONTH_NAMES[month - 1] for month in days.months)


def _picks(days: Days) -> str:
    mixed = any(pick.of != ANY_DAY for pick in days.picks)
    listed = _listed(_pick(pick, mixed) for pick in days.picks)
    return f"{_weekdays(days, '')} the {listed}" if days.weekdays else f"the {listed}"


def _pick(pick: Pick, name_days: bool) -> str:
    nth = _nth(pick.nth) if pick.nth > 0 else "last" if pick.nth == -1 else f"{_nth(-pick.nth)} to last"
    if pick.of == ANY_DAY and pick.nth > 0 and not name_days:
        return nth
    return f"{nth} {(*WEEKDAY_NAMES, 'day', 'business day')[pick.of]}"


def _nth(number: int) -> str:
    ending = "th" if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last
