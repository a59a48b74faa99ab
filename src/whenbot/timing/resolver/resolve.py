"""The resolver's way in: picks the zone, then reads the parts as a one-off or a repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo

from whenbot.timing.days import Days, Unit
from whenbot.timing.grammar import parts
from whenbot.timing.grammar.parts import Found, Part
from whenbot.timing.patterns import Calendar, Once
from whenbot.timing.questions import Ambiguous, Choice, PastTime, UnreadableTime, Viewpoint, ZoneNeeded
from whenbot.timing.resolver.dates import DAY_KINDS, Role
from whenbot.timing.resolver.moments import moment
from whenbot.timing.resolver.pairs import HINT, pairs, several
from whenbot.timing.resolver.reading import EXAMPLES, MEANT_TODAY, Reading
from whenbot.timing.resolver.repeats import check_usable, is_repeat, repeat
from whenbot.timing.resolver.skips import take_holidays
from whenbot.timing.rules import Rule
from whenbot.timing.wallclock import day_end, day_start, seconds_of, to_wall
from whenbot.timing.wording import format_instant
from whenbot.timing.zones import stored_zone, zone_meant, zone_name

CLAUSES = (parts.Start, parts.End, parts.Between, parts.Except, parts.Count, parts.Lasting, parts.Endless)
_TIMES = (parts.Clock, parts.DayPart)
_NAMED_DATES = (parts.Date, parts.Feast)
# Before this hour, someone who has not slept may call the coming day "tomorrow".
_DAWN = 4


def resolve(found: Sequence[Found], viewpoint: Viewpoint) -> Rule:
    """Raises `Ambiguous` with a question, `UnreadableTime` or `ZoneNeeded`."""
    zone = named_zone(found, viewpoint) or viewpoint.zone
    found = [each for each in found if not isinstance(each.part, parts.Zone)]
    if zone:
        return _rule(Reading(found, viewpoint, zone))
    reading = Reading(found, viewpoint, stored_zone("UTC"))
    if not any(_needs_zone(part) for part in flattened(found)):
        return replace(_rule(reading), zone_implied=True)
    # Read it all the same, so that nobody is asked for their zone only to be refused.
    try:
        _rule(reading)
    except (Ambiguous, PastTime):
        raise ZoneNeeded from None
    raise ZoneNeeded


def other_readings(found: Sequence[Found], viewpoint: Viewpoint, rule: Rule) -> tuple[Choice, ...]:
    """What to offer beside a rule that needed no question."""
    if to_wall(viewpoint.now, rule.zone).hour >= _DAWN or MEANT_TODAY in viewpoint.answers:
        return ()
    named = list(flattened(found))
    if parts.RelativeDay(1) not in named or any(isinstance(part, parts.Shift) and part.length.days for part in named):
        return ()
    try:
        today = resolve(found, replace(viewpoint, answers=(*viewpoint.answers, MEANT_TODAY)))
    except (UnreadableTime, Ambiguous):
        return ()
    return (Choice("I meant today", MEANT_TODAY),) if today != rule else ()


def named_zone(found: Sequence[Found], viewpoint: Viewpoint) -> tzinfo | None:
    names = [each.part.name for each in found if isinstance(each.part, parts.Zone) and each.part.name]
    zones = {zone_name(zone): zone for zone in (zone_meant(name, viewpoint) for name in names)}
    if len(zones) > 1:
        raise UnreadableTime(f"That names two time zones, {' and '.join(zones)}. Use one, like “9am {names[0]}”.")
    return next(iter(zones.values()), None)


def flattened(found: Sequence[Found]) -> Iterator[Part]:
    for each in found:
        match each.part:
            case parts.Start(group) | parts.End(group):
                yield from flattened(group)
            case parts.Between(start, end):
                yield from flattened(start.parts + end.parts)
            case part:
                yield part


def _needs_zone(part: Part) -> bool:
    match part:
        case parts.Shift(length) | parts.Lasting(length):
            return length != parts.Length(seconds=length.seconds)
        case parts.Stamp(at):
            return at.tzinfo is None
        case parts.Every():
            return part.unit is not Unit.SECOND
    return not isinstance(part, parts.Count | parts.Now | parts.Endless)


def _rule(reading: Reading) -> Rule:
    if groups := pairs(reading):
        return several(reading, groups)
    _check_lists(reading)
    if not is_repeat(reading):
        return _one_off(reading)
    rule = repeat(reading)
    check_usable(reading, rule)
    return rule


def _check_lists(reading: Reading) -> None:
    """A rule is some days at some times. "And" may lengthen either list, but cannot join two rules."""
    seen: set[type] = set()
    runs: list[set[Part]] = [set()]
    for each in reading.found:
        part = each.part
        kin = next((kinds for kinds in (_TIMES, _NAMED_DATES) if isinstance(part, kinds)), (type(part),))
        if "and" in each.links and seen.isdisjoint(kin) and not isinstance(part, CLAUSES):
            raise reading.clash(part, HINT)
        seen.add(type(part))
        if isinstance(part, _TIMES):
            runs[-1].add(part)
        elif isinstance(part, (*DAY_KINDS, parts.Except)) or (isinstance(part, parts.Every) and part.unit):
            runs.append(set())
    for kind in _TIMES:
        lists = [listed for run in runs if (listed := {part for part in run if isinstance(part, kind)})]
        if any(listed != lists[0] for listed in lists):
            raise reading.clash(next(each.part for each in reading.found[::-1] if each.part in lists[-1]), HINT)


def _one_off(reading: Reading) -> Rule:
    if reading.peek(parts.Count) == parts.Count(1):
        reading.take(parts.Count)
    take_holidays(reading)
    if not reading.left:
        raise UnreadableTime(f"That doesn't say when. {EXAMPLES}")
    for each in reading.left:
        if isinstance(each.part, (*CLAUSES, parts.Hours)):
            raise reading.clash(each.part, "For a repeat, say how often, like “every day at 9am until Friday”.")
    clock = reading.peek(parts.Clock)
    if clock and clock.bare and len(reading.left) == 1:
        raise UnreadableTime(
            f"“{reading.text}” could mean many things. Try “at {reading.text}pm” or “in {reading.text} minutes”."
        )
    dated = reading.has(*DAY_KINDS)
    instants = moment(reading, Role.ONCE, reading.now).instants
    if instants[0] <= reading.now:
        when = format_instant(instants[0], reading.zone, reading.now)
        raise PastTime(f"“{reading.text}” is {when}, which has passed. Try “in 5 minutes” or “tomorrow at 9am”.")
    name = zone_name(reading.zone)
    if len(instants) == 1:
        return Rule(name, Once(instants[0]))
    if not dated:
        raise reading.clash(reading.found[-1].part, "Name the day, or say “every day at 9am and 5pm”.")
    walls = [to_wall(instant, reading.zone) for instant in instants]
    start, end, day = instants[0], instants[-1], walls[0].date()
    if day == walls[-1].date():
        start, end = day_start(day, reading.zone), day_end(day, reading.zone)
    return Rule(name, Calendar(Days(), tuple(sorted({seconds_of(wall) for wall in walls}))), start, end)
