"""Times of day."""

from dataclasses import replace

from whenbot.timing import zones
from whenbot.timing.days import Unit
from whenbot.timing.grammar.dates import after_near_day
from whenbot.timing.grammar.parts import Clock, DayPart, Dial, Every, Fault, Hours, Part
from whenbot.timing.grammar.tokens import Cursor, Kind, may_hold_a_range, range_separator
from whenbot.timing.grammar.vocabulary import (
    MONTHS,
    NAMED_HOURS,
    NOT_ZONES,
    RELATIVE_DAYS,
    UNITS,
    WEEKDAYS,
)
from whenbot.timing.wallclock import DAY, HOUR, MINUTE

_NO_SUCH_TIME = Fault("“{}” isn't a time of day. Try “9:30am” or “17:30”.")
_AT = ("at", "@", "around", "about", "by", "exactly")
_MERIDIEMS = ("am", "pm", "a", "p")
_DAY_OPENERS = frozenset((*RELATIVE_DAYS, *WEEKDAYS, "on", "every", "daily", "next"))
_BEFORE_A_PART = ("tonight", "this", "in", *RELATIVE_DAYS)
_HOUR_SUFFIXES = ("h", "hr", "hrs", "hours")


def clock(cursor: Cursor) -> Clock | Fault | None:
    return cursor.attempt(_past_or_to) or cursor.attempt(_plain)


def _plain(cursor: Cursor, expected: bool = False) -> Clock | Fault | None:
    """`expected` says that only a time can come here, so a mere number is one."""
    listed = cursor.previous in ("and", ",") and bool(cursor.found) and isinstance(cursor.found[-1].part, Clock)
    expected = expected or listed or cursor.previous in _AT
    if (cursor.word in NAMED_HOURS or cursor.token.value == 12) and (named := _named(cursor)):
        return named
    if cursor.word == "t" and cursor.peek().glued and cursor.peek(2).word == ":":  # ISO 8601's T17:00
        cursor.step()
    military = cursor.peek().value > 0 and cursor.peek().kind is Kind.SPELLED and cursor.take("oh", "zero")
    first = cursor.token
    if first.kind is Kind.SPELLED:
        cursor.step()
        if first.value >= 100:  # fourteen hundred hours
            return _run_together(cursor, f"{first.value:04}", expected or bool(military))
        minute = cursor.attempt(_spelled_minutes)
        if military or (minute and first.value > 12):
            cursor.take("hours")
            return _finish(cursor, first.value, minute or 0, 0, Dial.HOURS_24, True)
        return _finish(cursor, first.value, minute or 0, 0, Dial.OPEN, expected or minute is not None)
    if first.kind is not Kind.DIGITS or len(first.word) > 4:
        return None
    cursor.step()
    if len(first.word) > 2:
        return _run_together(cursor, first.word, expected)
    dial = Dial.PADDED if len(first.word) == 2 else Dial.OPEN
    # "7-30pm" and "7,30 pm" are one time, but "7-11pm" is a range and "7,11 pm" a list.
    loose = cursor.peek().value > 24 and first.value <= 12 and cursor.peek(2).word in ("am", "pm")
    separators = (":", ".", ";", *(("-", ",") if loose else ()))
    if (minute := _two_digits(cursor, *separators)) is not None or (minute := _spaced(cursor)) is not None:
        second = _two_digits(cursor, ":", ".") or 0
        suffix = cursor.take("h", "hr", "hrs", "uhr") or (cursor.take("hours") if dial is Dial.PADDED else None)
        return _finish(cursor, first.value, minute, second, Dial.HOURS_24 if suffix else dial, True)
    if (minute := _two_digits(cursor, "h")) is not None:
        if expected:
            cursor.take_glued("m", "min")
        found = _finish(cursor, first.value, minute, 0, Dial.HOURS_24, True)
        unclear = dial is Dial.OPEN and not expected and cursor.previous.isdigit()
        return replace(found, or_duration=unclear) if isinstance(found, Clock) else found
    beside_a_day = bool(cursor.found) or cursor.peek().word in _DAY_OPENERS
    if (expected or beside_a_day) and first.value <= 24 and cursor.take_glued("h"):
        return _finish(cursor, first.value, 0, 0, Dial.HOURS_24, True)
    if expected and 12 < first.value <= 24 and cursor.take(*_HOUR_SUFFIXES):
        return _finish(cursor, first.value, 0, 0, Dial.HOURS_24, True)
    ends = ("am", "pm", "") if expected and first.value > 12 else ("am", "pm")  # 9 30 am; at 20 30
    if cursor.token.kind is Kind.DIGITS and len(cursor.word) == 2 and cursor.peek().word in ends:
        return _finish(cursor, first.value, cursor.step().value, 0, dial, True) if _are_minutes(cursor.word) else None
    return _finish(cursor, first.value, 0, 0, Dial.PADDED if first.word[0] == "0" else Dial.OPEN, expected)


def _spaced(cursor: Cursor) -> int | None:
    """The minutes in "9 : 30" and "9: 30 pm". Without the am or pm, "at 9: 30 ideas" is a time and a text."""
    digits = cursor.peek()
    if cursor.word != ":" or digits.kind is not Kind.DIGITS or len(digits.word) != 2:
        return None
    if cursor.token.glued and cursor.peek(2).word not in ("am", "pm"):
        return None
    cursor.step()
    return cursor.step().value


def _are_minutes(digits: str) -> bool:
    """In "9 30 am". Those that could be an hour are left alone, because of "March 9 10 am"."""
    return int(digits) > 12 or digits in ("00", "05")


def _named(cursor: Cursor) -> Clock | None:
    start = cursor.at
    if cursor.token.value == 12 and cursor.token.kind is not Kind.ORDINAL:
        cursor.step()
        if cursor.peek().word == "00" and cursor.take(":", "."):
            cursor.step()
        cursor.take("oclock", "am" if cursor.peek().word == "midnight" else "pm")
        name = cursor.take("noon", "midnight")
    else:
        name = cursor.take_from(NAMED_HOURS)
        if name and name != "eod" and cursor.word == "12" and (minute := cursor.attempt(_past_twelve)) is not None:
            dial = Dial.AM_PM if name == "noon" else Dial.MIDNIGHT
            return Clock(NAMED_HOURS[name] * HOUR, dial, offset=minute * MINUTE)
        if name and name != "eod" and cursor.token.value == 12 and cursor.peek().word in ("", "oclock"):
            cursor.step()
            cursor.take("oclock")
    if not name:
        cursor.at = start
        return None
    _exactness(cursor)
    return Clock(NAMED_HOURS[name] * HOUR, Dial.MIDNIGHT if name == "midnight" else Dial.AM_PM)


def _past_twelve(cursor: Cursor) -> int | None:
    """In "noon 12:30" the name only says which half past twelve."""
    meridiem = "pm" if cursor.previous == "noon" else "am"
    cursor.step()
    minute = _two_digits(cursor, ":", ".")
    cursor.take(meridiem)
    return minute if minute is not None and minute < 60 else None


def _exactness(cursor: Cursor) -> bool:
    return bool(cursor.take("sharp", "ish", "exactly")) or cursor.take_all("-", "ish")


def _two_digits(cursor: Cursor, *separators: str) -> int | None:
    digits = cursor.peek()
    if digits.glued and digits.kind is Kind.DIGITS and len(digits.word) == 2 and cursor.take_glued(*separators):
        return cursor.step().value
    return None


def _spelled_minutes(cursor: Cursor) -> int | None:
    cursor.take_glued("-")
    single_digit = cursor.take("oh", "o", "zero")
    cursor.take_glued("-")
    minutes = cursor.step()
    fits = 0 < minutes.value < 10 if single_digit else 10 <= minutes.value < 60
    return minutes.value if minutes.kind is Kind.SPELLED and fits else None


def _run_together(cursor: Cursor, digits: str, expected: bool) -> Clock | Fault | None:
    """930am, 1430hrs, at 0900."""
    padded = len(digits) == 4
    suffix = padded and cursor.take(*_HOUR_SUFFIXES)
    dial = Dial.PADDED if padded else Dial.OPEN
    zoned = cursor.word in zones.ABBREVIATIONS and cursor.word not in NOT_ZONES and not (cursor.found and digits > "19")
    if suffix or expected or digits[0] == "0" or cursor.word in (*_MERIDIEMS, "z", "oclock") or (padded and zoned):
        return _finish(cursor, int(digits[:-2]), int(digits[-2:]), 0, dial, True)
    part_of_day = cursor.word in _BEFORE_A_PART or (bool(cursor.found) and isinstance(cursor.found[-1].part, DayPart))
    if not padded and int(digits[1:]) < 60 and (part_of_day or after_near_day(cursor, 1)) and cursor.word not in UNITS:
        return Clock(int(digits[0]) * HOUR + int(digits[1:]) * MINUTE, dial, bare=True)
    # From 1900 on it may be a year.
    no_year = int(digits) < 1900 or (int(digits) < 2400 and (after_near_day(cursor, 1) or cursor.word in RELATIVE_DAYS))
    beside_a_day = bool(cursor.found) or cursor.word in _DAY_OPENERS
    if padded and beside_a_day and no_year and int(digits[2:]) < 60 and cursor.word not in UNITS:
        return Clock(
            int(digits[:2]) * HOUR + int(digits[2:]) * MINUTE, dial if digits < "13" else Dial.HOURS_24, bare=True
        )
    return None


def _finish(cursor: Cursor, hour: int, minute: int, second: int, dial: Dial, marked: bool) -> Clock | Fault | None:
    marked = bool(cursor.take("oclock")) or marked
    if cursor.word in (".", "-", "ish") and cursor.token.glued and cursor.peek().word in ("am", "pm"):
        cursor.step()
    meridiem = cursor.take("am", "pm") or cursor.take_glued("a", "p") or cursor.take("p")
    if not meridiem and cursor.word == "a" and cursor.peek().kind is Kind.END:
        meridiem = cursor.step().word
    # "12:30 noon" and "12:30 midnight" say which half past twelve.
    if not meridiem and hour == 12 and (name := cursor.take("noon", "midnight")):
        meridiem = "pm" if name == "noon" else "am"
    marked = _exactness(cursor) or marked
    if not (meridiem or marked) and (hour > 12 or hour == 0 or cursor.word in UNITS or cursor.word in MONTHS):
        return None
    if not meridiem and cursor.word == "times":
        return None  # starting Monday, 10 times
    if hour > 24 and not (meridiem or minute) and _steps_within_a_day(cursor):
        return None  # every hour at 45
    if minute > 59 or second > 59 or hour * HOUR + minute * MINUTE + second > DAY:
        return _NO_SUCH_TIME
    if meridiem:
        afternoon = meridiem[0] == "p"
        if hour == 24 or (hour > 12 and not afternoon) or (hour == 0 and afternoon):
            return _NO_SUCH_TIME
        hour, dial = hour % 12 + 12 * afternoon, Dial.AM_PM
    elif hour > 12 or hour == 0:
        dial = Dial.HOURS_24
    return Clock(hour * HOUR + minute * MINUTE + second, dial, bare=not (meridiem or marked))


def counted_minutes(cursor: Cursor) -> tuple[int, bool] | None:
    """The minutes in "quarter past" or "20 min to", and whether more than a number says that they are minutes."""
    cursor.take("a")
    if fraction := cursor.take("quarter", "half"):
        return (15 if fraction == "quarter" else 30), True
    count = cursor.number()
    if count == 3 and cursor.take("quarters"):
        return 45, True
    if count is None or not 0 < count < 60:
        return None
    named = UNITS.get(cursor.word) == (1, Unit.MINUTE)
    cursor.at += named
    return count, named


def _past_or_to(cursor: Cursor) -> Clock | Fault | None:
    half = cursor.word == "half"
    if not (found := counted_minutes(cursor)):
        return None
    minutes, named = found
    cursor.take_glued("-")
    # In Britain "half nine" is 9:30.
    if not (cursor.take("past", "after") or (half and cursor.word != "to")):
        # "9 to 5" is a range.
        if not ((named or minutes in (5, 10, 20, 25)) and cursor.take("to", "until", "before", "of")):
            return None
        minutes = -minutes
    cursor.take_glued("-")
    base = _plain(cursor, expected=True)
    if cursor.word in UNITS:
        return None
    return replace(base, offset=minutes * MINUTE, or_duration=False) if isinstance(base, Clock) else base


def hours(cursor: Cursor) -> Part | None:
    """Between 9am and 5pm; 9:00-17:00."""
    if not may_hold_a_range(cursor):
        return None
    lead = cursor.take("between", "from")
    opens = _plain(cursor, expected=True)
    # "9am -05:00" is a time and an offset.
    offset = cursor.word == "-" and not cursor.token.glued and cursor.peek().glued and not lead
    if not opens or offset or not (range_separator(cursor) or (lead == "between" and cursor.take("and"))):
        return None
    start = cursor.at
    closes = _plain(cursor, expected=True)
    if not closes or (cursor.at == start + 1 and (cursor.word in MONTHS or cursor.word in ("/", "-", "of"))):
        return None  # 6pm until 17 Aug
    if not (isinstance(opens, Clock) and isinstance(closes, Clock)):
        return _NO_SUCH_TIME if lead else None
    # Otherwise "10 to 5pm" is a time, and "9-5" a date.
    numeric = opens.dial is not Dial.AM_PM and opens.seconds % HOUR == 0
    return Hours(opens, closes) if lead or not numeric or _steps_within_a_day(cursor) else None


def _steps_within_a_day(cursor: Cursor) -> bool:
    parts = [found.part for found in cursor.found]
    if any(isinstance(part, Every) and part.unit is Unit.SECOND for part in parts):
        return True
    return any(token.word in ("every", "hourly") for token in cursor.tokens[cursor.at : cursor.at + 3])
