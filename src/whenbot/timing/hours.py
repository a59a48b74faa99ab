"""Reads hours of the day, such as "9am to 6pm", that stand apart from any rule."""

from datetime import UTC, datetime

from whenbot.timing.grammar import clocks
from whenbot.timing.grammar.parts import Found, Hours, Part
from whenbot.timing.grammar.tokens import Cursor
from whenbot.timing.phrases import reaches_end
from whenbot.timing.questions import Ambiguous, UnreadableTime, Viewpoint, shorten
from whenbot.timing.resolver.reading import Reading
from whenbot.timing.resolver.times import window
from whenbot.timing.wallclock import DAY, MINUTE
from whenbot.timing.wording import format_time

_LONGEST = 80
_ANY_DAY = Viewpoint(datetime(2000, 1, 1, tzinfo=UTC), UTC)


def read_hours(text: str) -> tuple[int, int]:
    """When they open and close, as minutes of the day. Midnight is 0 at either end."""
    part, end = _hours(text)
    if part is None:
        raise UnreadableTime("It takes two times of day.")
    if len(text) > _LONGEST or not reaches_end(Cursor(text, end)):
        raise UnreadableTime(
            f"It takes only two times of day, so “{shorten(text[end:])}” can't go here. "
            "Days and a time zone go with the schedule's own time."
        )
    reading = Reading([Found(part, text, (), 0, end)], _ANY_DAY, UTC)
    assert isinstance(part, Hours)  # the reading has refused a fault
    try:
        opens, closes = window(reading, part)
    except Ambiguous as ambiguous:
        readings = " or ".join(choice.label for choice in ambiguous.question.choices)
        raise UnreadableTime(f"That could be {readings}. Add am and pm.") from None
    if closes - opens > DAY - MINUTE:
        raise UnreadableTime("That is the whole day. For no limit, write none.")
    if opens % MINUTE or closes % MINUTE:
        raise UnreadableTime("It takes whole minutes.")
    return opens // MINUTE, closes % DAY // MINUTE


def write_hours(opens: int, closes: int) -> str:
    return f"{format_time(opens * MINUTE)} to {format_time(closes * MINUTE)}"


def hours_end(text: str, at: int) -> int | None:
    """Where the hours that begin at `at` end."""
    part, end = _hours(text[at : at + _LONGEST])
    return at + end if part else None


def _hours(text: str) -> tuple[Part | None, int]:
    # Only after "from" does the grammar take "9 to 5" for hours.
    lead = "" if text.lstrip().lower().startswith(("from", "between")) else "from "
    cursor = Cursor(lead + text[:_LONGEST])
    part = clocks.hours(cursor)
    return part, cursor.tokens[cursor.at - 1].end - len(lead)
