"""Puts a repeating rule together from its days, times and bounds."""

from dataclasses import replace
from datetime import datetime, timedelta

from whenbot.timing import cron
from whenbot.timing.days import Days, Unit, ordinal, walk
from whenbot.timing.grammar.numerals import YEARS
from whenbot.timing.grammar.parts import (
    Clock,
    CronLine,
    DayPart,
    Edge,
    End,
    Every,
    Hours,
    Length,
    MinutesPast,
    Months,
    Picks,
    Shift,
    Start,
    Weekdays,
)
from whenbot.timing.grammar.phrase import PHRASE_LIMIT
from whenbot.timing.patterns import Calendar, Cron, Hourly, Interval, Repeat, Window
from whenbot.timing.questions import PastTime, UnreadableTime
from whenbot.timing.resolver import bounds
from whenbot.timing.resolver.cycles import cycle, days_of
from whenbot.timing.resolver.dates import DAY_KINDS, Role
from whenbot.timing.resolver.moments import Moment, next_minute_past
from whenbot.timing.resolver.quiet import without_quiet_hours
from whenbot.timing.resolver.reading import Reading
from whenbot.timing.resolver.skips import skips_of
from whenbot.timing.resolver.times import DEFAULT_TIME, times_of_day, window
from whenbot.timing.rules import Rule
from whenbot.timing.wallclock import DAY, HOUR, MINUTE, ONE_DAY, SECOND, day_start, to_instant, to_wall, wall_at
from whenbot.timing.zones import zone_name


def is_repeat(reading: Reading) -> bool:
    for each in reading.left:
        match each.part:
            case Every() | CronLine() | DayPart(plural=True) | Weekdays(plural=True, which=""):
                return True
            case Picks(picks) if len(picks) > 1 and not reading.has(Months):
                return True
            case Months(months) if len(months) > 1 and each.text[0] not in "qQ" and reading.has(Picks, Edge):
                return True
    return False


def repeat(reading: Reading) -> Rule:
    """A rule that has yet to pass `check_usable`."""
    for each in reading.left:
        if isinstance(each.part, DayPart) and each.part.today:
            raise reading.clash(each.part, f"To begin then, say “starting {each.text}”.")
    line = reading.take(CronLine)
    everys = [] if line else reading.take_all(Every)
    steps = [every for every in everys if every.unit is Unit.SECOND]
    if len(steps) > 1:
        raise reading.clash(steps[1])
    past = reading.peek(MinutesPast)
    if past and not steps and not line and (reading.has(Hours) or past.minutes == (0,)):  # 9am to 5pm on the hour
        steps = [Every(HOUR, Unit.SECOND)]
    every = cycle(reading, [every for every in everys if every not in steps])
    start_part, end_part, confined = bounds.take_bounds(reading, within_day=bool(steps) and len(everys) == 1)
    if steps:
        start_part, end_part = _daily_hours(reading, every, start_part, end_part)
    elif not line:
        start_part, end_part = bounds.lend_time(reading, start_part, end_part)
    start = bounds.start_moment(reading, start_part, end_part) if start_part else None

    pattern: Repeat
    if line:
        cron.expand(line.expression)
        pattern = Cron(line.expression)
    else:
        if not (steps or every.unit or reading.has(Clock, DayPart, Weekdays, *set(DAY_KINDS) - {Months})):
            raise UnreadableTime(f"“{reading.text}” doesn't say how often. Try “every day” or “every 2 hours”.")
        days = days_of(reading, every, start.day if start and not confined else None)
        if steps:
            pattern = without_quiet_hours(reading, _within_day(reading, steps[0], days))
        else:
            pattern = _calendar(reading, every, days)
        _check_frequency(reading, everys, pattern)

    first = bounds.first_instant(reading, start, pattern) if start else None
    rule = Rule(zone_name(reading.zone), pattern, first, skips=skips_of(reading, pattern))
    if isinstance(pattern, Interval):
        rule = _anchored(reading, rule, pattern, start, confined)
    if end_part:
        role = Role.THROUGH if end_part.through else Role.UNTIL
        end = bounds.bound_moment(reading, end_part.parts, role, max(reading.now, first or reading.now))
        rule = replace(rule, end=bounds.last_instant(reading, end, pattern))
    if not isinstance(pattern, Cron) and pattern.days.every > 1:
        rule = _phased(reading, rule, pattern)
    rule = bounds.limited(reading, rule, rule.start if start else None)
    reading.finish()
    return rule


def check_usable(reading: Reading, rule: Rule) -> None:
    """A rule must fire, and its own phrase must be readable, or an export could not be imported."""
    if rule.end and rule.end.year > YEARS[-1]:
        raise UnreadableTime(f"“{reading.text}” runs past the year {YEARS[-1]}. Leave out its end.")
    if len(rule.phrase(reading.now)) > PHRASE_LIMIT:
        raise UnreadableTime(
            f"Written out, “{reading.text}” is longer than {PHRASE_LIMIT} characters. "
            "Use ranges, like “except Dec 24 to Jan 2”, or make two schedules."
        )
    if rule.next_after(reading.now) is None:
        if rule.end:
            raise PastTime(f"“{reading.text}” ends before its first time. Give it a later end, like “for 4 weeks”.")
        raise UnreadableTime(f"“{reading.text}” never comes round. Try “every month on the last day”.")


def _daily_hours(
    reading: Reading, every: Every, start: Start | None, end: End | None
) -> tuple[Start | None, End | None]:
    """Beside days that repeat, "starting at 9am until 5pm" is each day's hours and not the life of the rule."""
    clocks = [bound.parts[0].part for bound in (start, end) if bound and len(bound.parts) == 1]
    times = [clock for clock in clocks if isinstance(clock, Clock)]
    if not times or not (every.unit or reading.has(Weekdays, Picks)) or reading.has(Hours):
        return start, end
    if len(times) == 1 or not start:
        raise UnreadableTime(
            f"“{reading.text}” needs both ends of the day. Try “every hour from 9am to 5pm on weekdays”."
        )
    reading.left.append(start.parts[0]._replace(part=Hours(*times)))
    return None, None


def _calendar(reading: Reading, every: Every, days: Days) -> Calendar:
    clock = reading.peek(Clock)
    if clock and clock.bare and days == Days() and not (every.unit or reading.has(DayPart)):
        raise UnreadableTime(f"“{reading.text}” needs a unit. Try “every {reading.text_of(clock)} minutes”.")
    times = times_of_day(reading, "start" if days == Days() else "ask")
    shift = reading.peek(Shift)
    if times and shift and shift.relative and shift.length == Length(seconds=shift.length.seconds):
        moved = [time + shift.sign * shift.length.seconds for time in times]  # an hour before noon
        if len(moved) == 1 and (days == Days() or 0 <= moved[0] < DAY) and reading.take(Shift):
            times = moved
    return at_times(reading, days, times or [DEFAULT_TIME])


def at_times(reading: Reading, days: Days, times: list[int]) -> Calendar:
    """Times in the small hours of a day's night move to the day on which they fall."""
    if days == Days():
        return Calendar(days, tuple(sorted({time % DAY for time in times})))
    if times[-1] <= DAY:
        return Calendar(days, tuple(times))
    if times[0] < DAY or days != Days(weekdays=days.weekdays):
        raise UnreadableTime(f"“{reading.text}” runs into the next day. Name that day, like “every Saturday at 1am”.")
    weekdays = tuple(sorted((day + 1) % 7 for day in days.weekdays))
    return Calendar(Days(weekdays=weekdays), tuple(time - DAY for time in times))


def _within_day(reading: Reading, step: Every, days: Days) -> Interval | Window | Hourly:
    if step.count < MINUTE:
        raise UnreadableTime(f"“{reading.text_of(step)}” is too often. The shortest repeat is “every minute”.")
    if clock := reading.peek(Clock):
        raise reading.clash(clock, "Try “every 2 hours starting at 9am” or “every 2 hours from 9am to 5pm”.")
    hours, past = reading.take(Hours), reading.peek(MinutesPast)
    if past and step.count < HOUR and not HOUR % step.count and not step.count % MINUTE:
        # Every 15 minutes on the hour; every half hour at :10 and :40.
        size = step.count // MINUTE
        minutes = tuple(range(past.minutes[0] % size, 60, size))
        if past.minutes in (minutes, minutes[:1]):
            step, past = replace(step, count=HOUR), MinutesPast(minutes)
    if past and (step.count % HOUR or (step.count > HOUR and len(past.minutes) > 1)):
        raise reading.clash(past, "Try “every hour at :15 and :45”.")
    if not hours:
        return (
            Hourly(days, past.minutes)
            if past and step.count == HOUR and reading.take(MinutesPast)
            else Interval(days, step.count)
        )
    opens, closes = window(reading, hours)
    pattern: Window | Hourly = Window(days, step.count, opens, closes)
    if past and reading.take(MinutesPast):
        shifted = Window(days, step.count, opens + (past.minutes[0] * MINUTE - opens) % HOUR, closes)
        pattern = Hourly(days, past.minutes, opens, closes) if step.count == HOUR else shifted
    if not pattern.times or pattern.times[0] >= DAY:
        raise reading.clash(hours)
    return pattern


def _check_frequency(reading: Reading, everys: list[Every], pattern: Interval | Calendar | Window | Hourly) -> None:
    """A phrase like "twice a day" must name that many times."""
    for every in everys:
        if every.times is None:
            continue
        days = pattern.days
        if every.unit is Unit.SECOND:
            named = len(pattern.minutes) if isinstance(pattern, Hourly) else 1
        else:
            named = 0 if isinstance(pattern, Interval) else len(pattern.times)
            if every.unit not in (None, Unit.DAY):
                named *= len(days.dates + days.feasts or days.picks or days.weekdays)
                named *= len(days.months) if every.unit is Unit.YEAR and days.months else 1
        if named != every.times:
            raise UnreadableTime(
                f"“{reading.text_of(every)}” needs each of its times named. "
                "Try “twice a day at 9am and 5pm” or “twice a week on Monday and Thursday”."
            )


def _anchored(reading: Reading, rule: Rule, pattern: Interval, start: Moment | None, confined: bool) -> Rule:
    """Gives an interval its first slot."""
    now = reading.now.replace(microsecond=0)
    first: datetime | None = None
    if start and not (start.day <= reading.today and confined) and (start.timed or start.day != reading.today):
        first = day_start(start.day, reading.zone) if confined else start.instants[0]
    if past := reading.take(MinutesPast):
        return replace(rule, start=next_minute_past(first - SECOND if first else now, past.minutes[0], reading.zone))
    return replace(rule, start=first or now + timedelta(seconds=pattern.seconds), start_implied=not first)


def _phased(reading: Reading, rule: Rule, pattern: Interval | Calendar | Window | Hourly) -> Rule:
    """Counts "every other" from the first match after the start, or after now."""
    zone, days = reading.zone, pattern.days
    after = rule.start - SECOND if rule.start else reading.now
    last_time = DAY - 1 if isinstance(pattern, Interval) else pattern.times[-1]
    for day in walk(replace(days, every=1).in_month, (), to_wall(after, zone).date() - ONE_DAY, None):
        if to_instant(wall_at(day, last_time), zone) > after:
            phased = replace(pattern, days=replace(days, phase=ordinal(day, days.unit) % days.every))
            start = rule.start or bounds.first_instant(reading, Moment(day, (), timed=False), pattern)
            return replace(rule, pattern=phased, start=start)
    return rule
