"""Reads an edit: a new time, target or text for a schedule that exists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from whenbot.config.errors import BadInput
from whenbot.timing.corrections import is_closing, unwrapped
from whenbot.timing.days import Days
from whenbot.timing.frames import Frame, closing_quote, unquoted
from whenbot.timing.grammar.parts import Clock, DayPart, Found, Shift, Zone
from whenbot.timing.grammar.phrase import read_parts
from whenbot.timing.grammar.tokens import Cursor
from whenbot.timing.new_days import new_days, times_of
from whenbot.timing.patterns import Calendar, Cron, Once
from whenbot.timing.phrases import not_understood
from whenbot.timing.questions import Ambiguous, Choice, PastTime, Question, UnreadableTime, Viewpoint, ZoneNeeded
from whenbot.timing.resolver.moments import later
from whenbot.timing.resolver.reading import Reading
from whenbot.timing.resolver.repeats import at_times
from whenbot.timing.resolver.resolve import named_zone, other_readings, resolve
from whenbot.timing.resolver.times import times_of_day
from whenbot.timing.rules import Rule
from whenbot.timing.wallclock import DAY, HOUR, MINUTE, to_instant, to_wall, wall_at
from whenbot.timing.zones import zone_name

_JOINER = re.compile(
    r"(?:and\s+)?(?:(?:saying|text(?:\s+to(?=\s+[\"“]))?)(?::|(?=[\s\"“]|$))|:|to(?=\s+[\"“]))\s*", re.IGNORECASE
)
_WHICH_WAY = re.compile(r"\b(?:later|earlier)$", re.IGNORECASE)
_EXAMPLE = 'Give a new time, place or text, like “10am”, “in #eng” or "Standup in 5" in quotes.'


@dataclass(frozen=True, slots=True)
class Change:
    """None means unchanged."""

    rule: Rule | None
    target: str | None
    text: str | None
    instead: tuple[Choice, ...] = ()  # as in `Request`
    also: tuple[str, ...] = ()  # the targets after the first


def read_change(text: str, viewpoint: Viewpoint, current: Rule) -> Change | Question:
    change, cues = unwrapped(text)
    frame = Frame(change, wants_verb=False)
    new_text = _text(frame, frame.scan(0))
    if new_text is not None and not new_text.strip():
        raise BadInput(f"The new text is empty. {_EXAMPLE}")
    if not (frame.found or frame.target or new_text):
        raise BadInput(f"That doesn't say what to change. {_EXAMPLE}")
    match frame.found:
        case [Found(Shift(bare=True), length)] if "moves" in cues:
            raise UnreadableTime(f"Say “{length} later”, “{length} earlier” or “in {length}”.")
    try:
        rule = _rule(frame.found, viewpoint, current) if frame.found else None
    except Ambiguous as ambiguous:
        return ambiguous.question
    instead = other_readings(frame.found, viewpoint, rule) if rule else ()
    return Change(rule, frame.target, new_text, instead, frame.targets[1:])


def _text(frame: Frame, start: int) -> str | None:
    source = frame.source
    if is_closing(source[start:]):
        return None
    joiner = _JOINER.match(source, start)
    if joiner:
        start = joiner.end()
    close = closing_quote(source, start)
    if close is not None and close < len(source) - 1:
        after = Frame(source, wants_verb=False, targets=frame.targets, found=list(frame.found))
        end = after.scan(close + 1)
        if not source[end:].strip(".! ") or (not joiner and is_closing(source[end:])):
            frame.targets, frame.found = after.targets, after.found
            return source[start + 1 : close]
        if not joiner:
            raise not_understood(source[end:])
    if not joiner and close is None:
        raise UnreadableTime(f"{not_understood(source[start:])} To change the text, put it in quotes.")
    return unquoted(source[start:])


def _rule(found: Sequence[Found], viewpoint: Viewpoint, current: Rule) -> Rule:
    times = [each for each in found if not isinstance(each.part, Zone)]
    if not times:
        return resolve(found, viewpoint)
    if len(times) == 1 and (shift := _later_or_earlier(times[0])):
        return _shifted(shift, Reading([times[0]._replace(part=shift)], viewpoint, current.zone), current)
    if not all(isinstance(each.part, Clock) or _is_plain_part(each) for each in times):
        return new_days(found, viewpoint, current)
    zone = named_zone(found, viewpoint) or (viewpoint.zone if current.zone_implied else current.zone)
    reading = Reading(times, viewpoint, zone or current.zone)
    pattern = current.pattern
    if not isinstance(pattern, Once | Calendar) and not times_of(current, viewpoint):
        raise UnreadableTime(
            f"This schedule runs {current.describe()}, so it has no one time of day to change. "
            f"Give the whole rule, like “every day at {reading.text_of(times[0].part)}”."
        )
    if zone is None:
        raise ZoneNeeded
    new_times = times_of_day(reading, "start" if isinstance(pattern, Calendar) and pattern.days == Days() else "ask")
    rule = replace(current, zone_name=zone_name(zone), zone_implied=False)
    if isinstance(pattern, Calendar):
        # The bounds name days, which must stay the same days in a new zone.
        start, end = (bound and to_instant(to_wall(bound, current.zone), zone) for bound in (rule.start, rule.end))
        rule = replace(rule, pattern=at_times(reading, pattern.days, new_times), start=start, end=end)
    elif len(new_times) > 1:
        raise reading.clash(times[-1].part, "Give one time, or a whole rule like “every day at 9am and 5pm”.")
    elif isinstance(pattern, Cron):
        if new_times[0] >= DAY or new_times[0] % MINUTE:
            raise reading.clash(times[0].part, "Cron takes whole minutes from 00:00 to 23:59, like “9:30am”.")
        hour, seconds = divmod(new_times[0], HOUR)
        rule = replace(rule, pattern=Cron(f"{seconds // MINUTE} {hour} {pattern.expression.split(' ', 2)[2]}"))
    elif isinstance(pattern, Once):
        day = to_wall(pattern.at, zone if current.zone_implied else current.zone).date()
        rule = replace(rule, pattern=Once(to_instant(wall_at(day, new_times[0]), zone)))
    if rule.next_after(viewpoint.now) is None:
        raise PastTime(f"On this schedule's last day, “{reading.text}” has passed. Name a day, like “tomorrow at 9am”.")
    return rule


def _is_plain_part(found: Found) -> bool:
    return isinstance(found.part, DayPart) and not (found.part.today or found.part.plural)


def _later_or_earlier(found: Found) -> Shift | None:
    if not (way := _WHICH_WAY.search(found.text)):
        return None
    match [each.part for each in read_parts(Cursor(found.text[: way.start()]))]:
        case [Shift(length)]:
            return Shift(length, 1 if way[0].lower() == "later" else -1)
    return None


def _shifted(shift: Shift, reading: Reading, current: Rule) -> Rule:
    """In an edit, "an hour later" is counted from the schedule's time and not from now."""
    if not isinstance(current.pattern, Once):
        raise UnreadableTime(f"This schedule runs {current.describe()}. Give its new time, like “10am”.")
    at = later(current.pattern.at, shift.length, reading, shift.sign)
    if at <= reading.now:
        raise PastTime(f"“{reading.text}” has passed. Try “in 5 minutes” or “tomorrow at 9am”.")
    return replace(current, pattern=Once(at))
