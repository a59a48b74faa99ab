"""The five fields that say when: a rule into them, and them into a rule."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum, auto

from whenbot.config.errors import BadInput
from whenbot.schedules.proposals import unclear
from whenbot.schedules.sheets.sheet import Errors, Key, Sheet, Values, chosen, noting
from whenbot.timing import Question, Rule, Viewpoint, ZoneNeeded, find_zone, read_phrase
from whenbot.timing.patterns import Interval
from whenbot.timing.wallclock import seconds_of, to_wall
from whenbot.timing.wording import MONTH_NAMES, WEEKDAY_NAMES, format_day, format_time


class Preset(StrEnum):
    """How often the one time that was given comes round."""

    WRITTEN = auto()  # the phrase itself says
    ONCE = auto()
    HOURLY = auto()
    DAILY = auto()
    WEEKDAYS = auto()
    WEEKLY = auto()
    MONTHLY = auto()
    YEARLY = auto()


_REPEATS = {
    Preset.HOURLY: "every hour at :{at.minute:02}",
    Preset.DAILY: "every day at {time}",
    Preset.WEEKDAYS: "every weekday at {time}",
    Preset.WEEKLY: "every {weekday} at {time}",
    Preset.MONTHLY: "every month on day {at.day} at {time}",
    Preset.YEARLY: "every year on {at.day} {month} at {time}",
}
# For each bound: the word that makes a date into one, and the wordings that need none.
_BOUNDS = {
    Key.START: ("starting", re.compile(r"(?i)(start(s|ing)?|from|beginning)\b")),
    Key.END: ("until", re.compile(r"(?i)(until|till|through|end(s|ing)?|for|forever)\b|.*\btimes$")),
}
_NO_BOUND = ("", "never", "none")
_ANY_REPEAT = "every day at 9am"


def write_rule(rule: Rule | None) -> Values:
    """The same whenever it is asked, so that two versions of a schedule can be compared."""
    values = {Key.WHEN: "", Key.PRESET: str(Preset.WRITTEN), Key.ZONE: "", Key.START: "", Key.END: ""}
    if rule is None:
        return values
    values[Key.WHEN] = replace(rule, start=None, end=None).describe()
    values[Key.START] = _bound(replace(rule, end=None), Key.START)
    values[Key.END] = _bound(replace(rule, start=None), Key.END)
    # A zone that nobody chose must not come to be that of a new time.
    if not rule.zone_implied or values[Key.START] or values[Key.END]:
        values[Key.ZONE] = rule.zone_name
    elif not rule.repeats:
        values[Key.WHEN] += f" {rule.zone_name}"
    return values


def read_rule(values: Values, viewpoint: Viewpoint) -> Rule | Errors:
    """Needs only the time fields, and takes any that is missing as empty."""
    errors: Errors = {}
    zone, preset = values.get(Key.ZONE, "").strip(), Preset.WRITTEN
    with noting(errors, Key.ZONE):
        viewpoint = replace(viewpoint, zone=find_zone(zone)) if zone else viewpoint
    with noting(errors, Key.PRESET):
        preset = Preset(chosen(values.get(Key.PRESET) or preset, tuple(Preset)))
    bounds = {key: _clause(key, words) for key in _BOUNDS if (words := values.get(key, "").strip()) not in _NO_BOUND}
    try:
        rule = _rule(values.get(Key.WHEN, "").strip(" .,\n"), preset, bounds, viewpoint, errors)
    except ZoneNeeded:
        return {Key.ZONE: "That time needs a zone. Name your city, like Toronto, and I'll remember it."} | errors
    return errors if errors or rule is None else rule


def revised_rule(sheet: Sheet, before: Rule | None, viewpoint: Viewpoint) -> Rule | Errors:
    """With only a new end or zone, it still counts from the start that the form does not show."""
    if not (before and before.start and before.start_implied) or sheet.changed & {Key.WHEN, Key.PRESET, Key.START}:
        return read_rule(sheet.values, viewpoint)
    elapsed = isinstance(before.pattern, Interval)
    start = before.start.replace(microsecond=0).isoformat() if elapsed else _day(before.start, before)
    rule = read_rule({**sheet.values, Key.START: start}, viewpoint)
    return replace(rule, start_implied=True) if isinstance(rule, Rule) else rule


def with_whole_phrase(sent: Mapping[str, str], before: Rule, viewpoint: Viewpoint) -> dict[str, str]:
    """For someone who sends only some fields. A start or end in their phrase replaces one that they did not send."""
    when = sent.get(Key.WHEN, "")
    if before.repeats and when == before.describe():
        # To read it again would lose the start that it counts from.
        return {key: value for key, value in sent.items() if key != Key.WHEN}
    alone = read_rule({Key.WHEN: when, Key.ZONE: sent.get(Key.ZONE) or before.zone_name}, viewpoint)
    own = write_rule(alone if isinstance(alone, Rule) else None)
    return {**{key: "" for key in _BOUNDS if own[key]}, **sent}


def _rule(when: str, preset: Preset, bounds: dict[Key, str], viewpoint: Viewpoint, errors: Errors) -> Rule | None:
    first: list[str] = []
    with noting(errors, Key.WHEN):
        if not when:
            raise BadInput("Say when, like “tomorrow at 9am”, “every weekday at 9:30am” or “0 9 * * 1-5”.")
        if preset is not Preset.WRITTEN:
            when, first, viewpoint = _repeated(when, preset, bounds.get(Key.START), viewpoint)
        try:
            return _read(viewpoint, when, *([] if Key.START in bounds else first), *bounds.values())
        except BadInput:
            if not _read(viewpoint, when).repeats:
                errors |= dict.fromkeys(bounds, "That is only for a time that repeats. Leave it empty.")
    # Each is added in turn, to find the one at fault.
    sound = [_ANY_REPEAT if Key.WHEN in errors else when, *([] if Key.START in bounds else first)]
    for key, clause in bounds.items():
        with noting(errors, key):
            _read(viewpoint, *sound, clause)
            sound.append(clause)
    return None


def _repeated(when: str, preset: Preset, start: str | None, viewpoint: Viewpoint) -> tuple[str, list[str], Viewpoint]:
    """The phrase for a preset; a start, if it would otherwise begin too soon; and where to read them."""
    once = _read(viewpoint, when)
    if once.repeats or (first := once.next_after(viewpoint.now)) is None:
        raise BadInput(f"With the preset “{preset}”, give just the first time, like “Friday at 9am”.")
    if preset is Preset.ONCE:
        return when, [], viewpoint
    if once.zone_implied:
        raise ZoneNeeded
    # "9am" is then on the day of its start. A fault in that is found later, at its own field.
    with suppress(BadInput):
        if start and (begins := _read(replace(viewpoint, zone=once.zone), _ANY_REPEAT, start).start):
            eve = max(begins - timedelta(seconds=1), viewpoint.now)
            first = _read(replace(viewpoint, now=eve), when).next_after(eve) or first
    first, viewpoint = first.replace(second=0, microsecond=0), replace(viewpoint, zone=once.zone)
    at = to_wall(first, once.zone)
    names = {"time": format_time(seconds_of(at)), "weekday": WEEKDAY_NAMES[at.weekday()]}
    phrase = _REPEATS[preset].format(at=at, month=MONTH_NAMES[at.month - 1], **names)
    too_soon = (_read(viewpoint, phrase).next_after(viewpoint.now) or first) < first
    start = first.isoformat() if preset is Preset.HOURLY else _day(first, once)
    return phrase, [f"starting {start}"] if too_soon else [], viewpoint


def _read(viewpoint: Viewpoint, *clauses: str) -> Rule:
    if isinstance(reading := read_phrase(", ".join(clauses), viewpoint), Question):
        raise unclear(reading)
    return reading


def _clause(key: Key, words: str) -> str:
    opening, whole = _BOUNDS[key]
    words = re.sub(r"(?i)^after (?=.*\btimes$)", "", words)
    return words if whole.match(words) else f"{opening} {words}"


def _bound(rule: Rule, key: Key) -> str:
    return replace(rule, skips=()).describe().partition(f", {_BOUNDS[key][0]} ")[2]


def _day(instant: datetime, rule: Rule) -> str:
    return format_day(to_wall(instant, rule.zone))
