"""An edit that names other days and does not say what becomes of the time of day, or of the repeat."""

from collections.abc import Sequence
from dataclasses import replace

from whenbot.timing.days import Days, Unit
from whenbot.timing.grammar import parts
from whenbot.timing.grammar.parts import Found, Part
from whenbot.timing.patterns import Calendar, Cron, Once, Several
from whenbot.timing.questions import Ambiguous, UnreadableTime, Viewpoint, shorten
from whenbot.timing.resolver.dates import DAY_KINDS
from whenbot.timing.resolver.resolve import CLAUSES, flattened, resolve
from whenbot.timing.rules import Rule
from whenbot.timing.wallclock import HOUR, MINUTE, seconds_of, to_wall
from whenbot.timing.wording import format_instant

_TIMES = (parts.Clock, parts.DayPart, parts.Hours, parts.MinutesPast, parts.Stamp, parts.CronLine, parts.Now)


def new_days(found: Sequence[Found], viewpoint: Viewpoint, current: Rule) -> Rule:
    """Keeps the time of day. Only a phrase that leaves no doubt makes a repeat into a one-off."""
    if _names_a_time(found):
        return _once_or_again(found, viewpoint, current, resolve(found, viewpoint))
    if not any(isinstance(each.part, (*DAY_KINDS, parts.Every, parts.Shift)) for each in found):
        return resolve(found, viewpoint)
    words = shorten(" ".join(each.text for each in found))
    if not (times := times_of(current, viewpoint)):
        if any(isinstance(each.part, parts.Every) for each in found):
            return resolve(found, viewpoint)
        raise UnreadableTime(
            f"This schedule runs {current.describe()}, so it has no one time of day to keep. "
            f"Give a time too, like “{words} at 9am”."
        )
    if not current.zone_implied:
        viewpoint = replace(viewpoint, zone=current.zone)
    timed = [*found, *(_added(parts.Clock(time, parts.Dial.HOURS_24), found) for time in times)]
    rule = resolve(timed, viewpoint)
    if _goes_on(rule):
        return _with_limits(rule, found, viewpoint, current)
    if _goes_on(current) and not _repeat_of(found, current) and not _says_once(found):
        raise UnreadableTime(
            f"This schedule runs {current.describe()}. To run it only once, give a time too, like “{words} at 9am”. "
            "To keep it repeating, say how often, like “every Friday” or “every month on the 12th”."
        )
    return _once_or_again(timed, viewpoint, current, rule)


def times_of(rule: Rule, viewpoint: Viewpoint) -> tuple[int, ...]:
    """The times of day, where every day has the same."""
    match rule.pattern:
        case Once(at):
            return (seconds_of(to_wall(at, (rule.zone_implied and viewpoint.zone) or rule.zone)),)
        case Calendar(times=times):
            return times
        case Cron(expression):
            minute, hour = expression.split()[:2]
            return (int(hour) * HOUR + int(minute) * MINUTE,) if minute.isdigit() and hour.isdigit() else ()
    return ()


def _names_a_time(found: Sequence[Found]) -> bool:
    said = list(flattened(found))
    end_of_day = parts.Edge(True, None) in said and any(
        isinstance(part, parts.RelativeDay | parts.Date | parts.Weekdays) for part in said
    )
    return end_of_day or any(
        isinstance(part, _TIMES)
        or (isinstance(part, parts.Every) and part.unit is Unit.SECOND)
        or (isinstance(part, parts.Shift) and part.length.seconds)
        for part in said
    )


def _goes_on(rule: Rule) -> bool:
    """Several times on one date, or on a few listed dates, are no real repeat."""
    if isinstance(rule.pattern, Several):
        return not all(isinstance(member, Once) for member in rule.pattern.members)
    one_day = rule.start and rule.end and to_wall(rule.start, rule.zone).date() == to_wall(rule.end, rule.zone).date()
    return rule.repeats and not one_day


def _says_once(found: Sequence[Found]) -> bool:
    return any(each.part == parts.Count(1) for each in found)


def _repeat_of(found: Sequence[Found], current: Rule) -> Part | None:
    """What would make "Friday" or "the 12th" a repeat, at the pace that the schedule has."""
    days = current.pattern.days if isinstance(current.pattern, Calendar) else Days()
    match [each.part for each in found if not isinstance(each.part, parts.Clock | parts.DayPart | parts.Zone)]:
        case [parts.Weekdays(days=[_], which="")]:
            return parts.Every(days.every if days.unit is Unit.WEEK else 1, Unit.WEEK)
        case [parts.Picks()]:
            return parts.Every(days.every if days.unit is Unit.MONTH else 1, Unit.MONTH)
    return None


def _once_or_again(found: Sequence[Found], viewpoint: Viewpoint, current: Rule, once: Rule) -> Rule:
    every = _repeat_of(found, current)
    if not every or not _goes_on(current) or _goes_on(once) or not (slot := once.next_after(viewpoint.now)):
        return once
    try:
        again = _with_limits(resolve([_added(every, found), *found], viewpoint), found, viewpoint, current)
    except (UnreadableTime, Ambiguous):
        again = None
    only = f"Only once, on {format_instant(slot, once.zone, viewpoint.now, clock24=viewpoint.clock24)}"
    if not again:
        raise UnreadableTime(f"This schedule runs {current.describe()}. Say how often, or add “just once”.")
    rule = again.describe()
    readings = {rule[0].upper() + rule[1:]: again, only: once}
    return viewpoint.choose("repeat", "This schedule repeats. Which do you mean?", readings)


def _with_limits(rule: Rule, found: Sequence[Found], viewpoint: Viewpoint, current: Rule) -> Rule:
    """Other days do not lift a start, an end or a closure, unless the phrase gives limits of its own."""
    if rule.end or not _goes_on(current) or any(isinstance(each.part, CLAUSES) for each in found):
        return rule
    closures = (skip for skip in current.skips if not (isinstance(skip, Days) and skip.weekdays))
    kept = replace(rule, end=current.end, skips=tuple(dict.fromkeys((*closures, *rule.skips))))
    if current.start and current.start > viewpoint.now and not (rule.start or _is_phased(current)):
        kept = replace(kept, start=None if current.start_implied else current.start)
    return kept if kept.next_after(viewpoint.now) else rule


def _is_phased(rule: Rule) -> bool:
    """Then its start only says which weeks are meant."""
    return isinstance(rule.pattern, Calendar) and rule.pattern.days.every > 1


def _added(part: Part, found: Sequence[Found]) -> Found:
    return Found(part, "", (), found[-1].end, found[-1].end)
