"""Reads when a pause ends: "until Monday", "for 2 weeks"."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from whenbot.timing.grammar.parts import Edge, Found, Lasting, Length, Shift, Weekdays, Zone
from whenbot.timing.grammar.phrase import PHRASE_LIMIT, read_parts
from whenbot.timing.grammar.tokens import Cursor
from whenbot.timing.phrases import reaches_end
from whenbot.timing.questions import (
    Ambiguous,
    NotUnderstood,
    PastTime,
    Question,
    UnreadableTime,
    Viewpoint,
    ZoneNeeded,
    shorten,
)
from whenbot.timing.resolver.dates import Role
from whenbot.timing.resolver.moments import later, moment
from whenbot.timing.resolver.reading import Clash, Reading, refuse_faults
from whenbot.timing.resolver.repeats import is_repeat
from whenbot.timing.resolver.resolve import named_zone
from whenbot.timing.wallclock import ONE_DAY, day_start
from whenbot.timing.wording import format_instant

_EXAMPLES = "Try “until Monday”, “until 6 Jan at 2pm” or “for 2 weeks”."
_ALL_OF = re.compile(
    r"for (?:the rest of )?(?=today\b|this (?:week|month|year)\b)|for the rest of (?:the (?P<day>day)\b|the )",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\s*(?:until|till?|through|thru|for)\s", re.IGNORECASE)


def read_end(words: str, viewpoint: Viewpoint) -> datetime | Question:
    """For an option or a field that is itself called "until", where that word may be left out."""
    return read_until(words if _OPENING.match(words) else f"until {words}", viewpoint)


def read_until(text: str, viewpoint: Viewpoint) -> datetime | Question:
    """In UTC. A day with no time is the start of that day, so that its posts go out."""
    try:
        return _read(" ".join(text.split()), viewpoint)
    except Ambiguous as ambiguous:
        return ambiguous.question
    except Clash:  # its examples are for schedules
        raise _no_end(text) from None


def _read(text: str, viewpoint: Viewpoint) -> datetime:
    found, through = _parts(text)
    zone = named_zone(found, viewpoint) or viewpoint.zone
    reading = Reading([each for each in found if not isinstance(each.part, Zone)], viewpoint, zone or UTC)
    if not reading.left or is_repeat(reading):
        raise _no_end(text)
    if not zone and not all(map(_is_elapsed, found)):
        raise ZoneNeeded
    if lasting := reading.take(Lasting):
        reading.finish()
        end = later(reading.now, lasting.length, reading)
    else:
        end = _named_end(reading, through)
    if end <= reading.now:
        when = format_instant(end, reading.zone, reading.now, clock24=viewpoint.clock24)
        raise PastTime(f"“{shorten(text)}” ends on {when}, which has passed. {_EXAMPLES}")
    return end


def _parts(text: str) -> tuple[Sequence[Found], bool]:
    """The parts after the opening word, and whether the day that they name is paused too."""
    if len(text) > PHRASE_LIMIT:
        raise _no_end(text)
    words = text
    if whole := _ALL_OF.match(text):
        period = "today" if whole["day"] else "this " if whole[0].lower().endswith("the ") else ""
        words = f"through {period}{text[whole.end() :]}"
    cursor = Cursor(words)
    cursor.take("up")
    lead = cursor.take("until", "through")
    found = read_parts(cursor)
    refuse_faults(found)
    if not reaches_end(cursor) or bool(lead) == any(isinstance(each.part, Lasting) for each in found):
        raise _no_end(text)
    return found, lead == "through"


def _named_end(reading: Reading, through: bool) -> datetime:
    edge, weekday = reading.peek(Edge), reading.peek(Weekdays)
    through = through or bool(edge and edge.last)
    end = moment(reading, Role.THROUGH if through else Role.START, reading.now)
    if len(end.instants) > 1:
        raise reading.clash(reading.found[-1].part)
    if end.timed:
        return end.instants[0]
    if through:
        return day_start(end.day + ONE_DAY, reading.zone)
    # Said on a Monday, "until Monday" is the next one.
    again = end.day == reading.today and weekday and not weekday.which and len(reading.found) == 1
    return day_start(end.day + 7 * ONE_DAY if again else end.day, reading.zone)


def _is_elapsed(found: Found) -> bool:
    part = found.part
    return isinstance(part, Lasting | Shift) and part.length == Length(seconds=part.length.seconds)


def _no_end(text: str) -> UnreadableTime:
    return NotUnderstood(f"I can't tell when “{shorten(text)}” ends. {_EXAMPLES}")
