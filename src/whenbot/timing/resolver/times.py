"""Settles clock times: am or pm, and which midnight."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from whenbot.timing.grammar.parts import Clock, DayPart, Dial, Hours
from whenbot.timing.grammar.vocabulary import DAY_PARTS
from whenbot.timing.questions import UnreadableTime
from whenbot.timing.resolver.reading import Reading
from whenbot.timing.wallclock import DAY, HOUR
from whenbot.timing.wording import format_time

DEFAULT_TIME = 9 * HOUR
_NOON = 12 * HOUR
# The hours that each part of the day can cover. Past 24 is the small hours of the next day.
_COVERS = {"morning": (0, 13), "midday": (11, 15), "afternoon": (12, 20), "evening": (15, 25), "night": (18, 30)}

Midnight = Literal["start", "end", "ask"]


def times_of_day(reading: Reading, midnight: Midnight) -> list[int]:
    """The times named, in order. One of 24:00 or more falls in the night after the day named."""
    clocks, day_parts = reading.take_all(Clock), reading.take_all(DayPart)
    if not clocks:
        if vague := next((part for part in day_parts if part.vague), None):
            raise UnreadableTime(
                f"“{reading.text_of(vague)}” is a different time for everyone. Add one, like “at 1pm”."
            )
        return sorted({DAY_PARTS[part.name] * HOUR for part in day_parts})
    if len(clocks) == 1 and len(day_parts) > 1:  # tonight at 8 in the evening
        times = {_in_part(reading, clocks[0], part) for part in day_parts}
        if len(times) == 1:
            return list(times)
    if len(day_parts) == len(clocks):
        return sorted({_in_part(reading, clock, part) for clock, part in zip(clocks, day_parts, strict=True)})
    if len(day_parts) > 1:
        raise reading.clash(day_parts[-1], "Give each time with am or pm, like “at 8am and 6pm”.")
    if day_parts:
        return sorted({_in_part(reading, clock, day_parts[0]) for clock in clocks})
    hours24 = _on_24_hours(reading, clocks)
    return sorted({_alone(reading, clock, hours24, midnight) for clock in (clocks if hours24 else _shared(clocks))})


def _on_24_hours(reading: Reading, clocks: Sequence[Clock]) -> bool:
    """Even someone who has set the 24-hour clock may say "9 to 5" or "2 to 5pm"."""
    if any(clock.dial is Dial.HOURS_24 and clock.seconds >= 13 * HOUR for clock in clocks):
        return True
    in_order = all(one.seconds < other.seconds for one, other in pairwise(clocks))
    return reading.viewpoint.clock24 and in_order and all(clock.dial is not Dial.AM_PM for clock in clocks)


def _shared(clocks: list[Clock]) -> list[Clock]:
    """In "at 9 and 11am" or "10, 2 and 4pm", an open time is its last reading before the next one listed."""
    settled = clocks[-1:]
    for clock in reversed(clocks[:-1]):
        following = settled[0]
        earlier = [time for time in (clock.seconds % _NOON, clock.seconds % _NOON + _NOON) if time < following.seconds]
        shares = clock.dial is Dial.OPEN and following.dial is Dial.AM_PM and earlier
        settled.insert(0, replace(clock, seconds=earlier[-1], dial=Dial.AM_PM) if shares else clock)
    return settled


def _in_part(reading: Reading, clock: Clock, part: DayPart) -> int:
    first, last = _COVERS[part.name]
    if clock.dial in (Dial.OPEN, Dial.PADDED):
        # "A quarter to twelve in the morning" is 11:45, though twelve in the morning is midnight.
        clock = replace(clock, seconds=clock.seconds + clock.offset, offset=0) if clock.offset else clock
        candidates = range(clock.seconds % _NOON, 2 * DAY, _NOON)
    else:
        candidates = range(clock.seconds, 2 * DAY, DAY)
    for seconds in candidates:
        if first * HOUR <= seconds < last * HOUR or (part.name == "night" and 17 * HOUR <= seconds < DAY):
            return seconds + clock.offset if seconds + clock.offset >= 0 else seconds + clock.offset + DAY
    raise reading.clash(clock, "Try “tomorrow at 7pm” or “tomorrow evening at 7”.")


def _alone(reading: Reading, clock: Clock, hours24: bool, midnight: Midnight) -> int:
    if clock.dial is Dial.MIDNIGHT:
        if midnight == "ask" and clock.offset >= 0:
            readings = {"The midnight that starts the day": 0, "The midnight that ends the day": DAY}
            return reading.viewpoint.choose("midnight", "Which midnight do you mean?", readings) + clock.offset
        return clock.offset + (DAY if midnight == "end" or clock.offset < 0 else 0)
    options = _options(clock, hours24)
    if len(options) == 1:
        return options[0]
    readings = {format_time(seconds): seconds for seconds in options}
    prompt = f"Is “{reading.text_of(clock)}” am or pm?"
    return reading.viewpoint.choose(f"time{options[0]}", prompt, readings)


def _options(clock: Clock, hours24: bool) -> list[int]:
    if clock.dial is Dial.OPEN and not hours24:
        return sorted((clock.seconds + half + clock.offset) % DAY for half in (0, _NOON))
    seconds = clock.seconds + clock.offset
    return [seconds if seconds >= 0 else seconds + DAY]


def window(reading: Reading, hours: Hours) -> tuple[int, int]:
    """When a window opens and closes. One that closes the next day closes after 24:00."""
    clocks = (hours.opens, hours.closes)
    hours24 = _on_24_hours(reading, clocks)
    pairs = [
        (opens % DAY, opens % DAY + ((closes - opens) % DAY or DAY))
        for opens in _options(hours.opens, hours24)
        for closes in _options(hours.closes, hours24)
    ]
    # "9 to 5pm" is the shorter of its two readings.
    shortest = min(closes - opens for opens, closes in pairs)
    if shortest == DAY and pairs[0][0] != 0:
        raise reading.clash(hours, "Give two different times, like “from 9am to 5pm”.")
    readings = {f"{format_time(a)} to {format_time(b)}": (a, b) for a, b in pairs if b - a == shortest}
    opens, closes = reading.viewpoint.choose("hours", f"Which hours is “{reading.text_of(hours)}”?", readings)
    return opens, min(closes, opens + DAY - 1)
