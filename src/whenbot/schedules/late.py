"""A schedule's late policy, and other lengths of time, in words and in seconds."""

from datetime import UTC, datetime, timedelta

from whenbot.config.errors import BadInput
from whenbot.timing import Rule, Viewpoint, read_phrase

_WORDS = {"default": None, "never": 0, "always": 2_000_000_000}
UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
_LONGEST = 366 * 86_400
_ANY_TIME = datetime(2001, 1, 1, tzinfo=UTC)


def read_policy(written: str) -> int | None:
    words = written.lower().strip().removeprefix("limit").strip().removeprefix("within").strip()
    if words in _WORDS:
        return _WORDS[words]
    seconds = read_length(words)
    if seconds is None or not 60 <= seconds <= _LONGEST:
        raise BadInput(
            f"“{written[:80]}” is not a late policy. Write `always`, `never`, `default`, or a limit such as `2 hours`."
        )
    return seconds


def write_policy(limit: int | None) -> str:
    if limit is None:
        return ""
    if limit in _WORDS.values():
        return next(word for word, seconds in _WORDS.items() if seconds == limit)
    return f"within {write_length(limit)}"


def read_length(written: str) -> int | None:
    """In seconds, or None if the words are not a length of time."""
    # A length of time is the same from any start, where "in March" is not.
    starts = (_ANY_TIME + timedelta(days=days, minutes=days) for days in (0, 1))
    seconds, again = (_seconds_until(f"in {written}", start) for start in starts)
    return seconds if seconds == again and seconds > 0 else None


def write_length(seconds: int) -> str:
    unit, size = next((unit, size) for unit, size in UNITS if seconds % size == 0)
    return f"{seconds // size} {unit}" + ("" if seconds == size else "s")


def _seconds_until(phrase: str, now: datetime) -> int:
    try:
        reading = read_phrase(phrase, Viewpoint(now, UTC))
    except BadInput:
        return 0
    end = reading.next_after(now) if isinstance(reading, Rule) and not reading.repeats else None
    return round((end - now).total_seconds()) if end else 0
