"""A rule: when a schedule is due. It holds no state, so any process can ask it for the next slot."""

import json
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from whenbot.timing import wording
from whenbot.timing.countries import Holidays
from whenbot.timing.days import Days, Pick, Skip, Span, Unit
from whenbot.timing.patterns import Calendar, Cron, Hourly, Interval, Once, Pattern, Several, Window
from whenbot.timing.slots import next_slot
from whenbot.timing.wallclock import to_wall
from whenbot.timing.zones import stored_zone

_TICK = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Rule:
    zone_name: str
    pattern: Pattern
    # Both bounds are included. A count is kept as the instant of its last slot.
    start: datetime | None = None
    end: datetime | None = None
    skips: tuple[Skip, ...] = ()
    # The start only records when the rule was made, so a card need not show it.
    start_implied: bool = False
    # Nobody chose the zone: it is UTC because the phrase needed none and the person's own was unknown.
    zone_implied: bool = False

    @property
    def zone(self) -> tzinfo:
        return stored_zone(self.zone_name)

    @property
    def repeats(self) -> bool:
        return not isinstance(self.pattern, Once)

    @property
    def ignores_holidays(self) -> bool:
        """It counts working days, and knows of no country's holidays."""
        return "business day" in self.describe() and not any(isinstance(skip, Holidays) for skip in self.skips)

    def next_after(self, instant: datetime) -> datetime | None:
        """The first slot strictly later than `instant`, in UTC."""
        after = instant.astimezone(UTC)
        if self.start:
            after = max(after, self.start - _TICK)
        last_day = to_wall(self.end, self.zone).date() if self.end else None
        slot = next_slot(self.pattern, self.skips, self.zone, after, self.start, last_day)
        return None if slot and self.end and slot > self.end else slot

    def upcoming(self, after: datetime, count: int) -> list[datetime]:
        slots: list[datetime] = []
        while len(slots) < count and (slot := self.next_after(slots[-1] if slots else after)):
            slots.append(slot)
        return slots

    def describe(self) -> str:
        """The rule in plain English, without its zone."""
        start = None if self.start_implied else self.start
        return wording.describe(self.pattern, self.zone, start, self.end, self.skips)

    def phrase(self, now: datetime) -> str:
        """A phrase that gives the slots after `now`, when read in this rule's zone then or later."""
        start = self.start
        if start and isinstance(self.pattern, Interval) and start <= now:
            start = self.next_after(now) or start
        phrase = wording.describe(self.pattern, self.zone, start, self.end, self.skips)
        # Read again, business days would leave out the workspace's holidays.
        has_holidays = any(isinstance(skip, Holidays) for skip in self.skips)
        return phrase if has_holidays else phrase.replace("business day", "weekday")

    def dumps(self) -> str:
        return _ENCODER.encode(_fields(self))

    @staticmethod
    @lru_cache(maxsize=4096)
    def loads(text: str) -> "Rule":
        stored = json.loads(text)
        bounds = {name: datetime.fromisoformat(stored[name]) for name in ("start", "end") if name in stored}
        skips = tuple(map(_skip, stored.get("skips", ())))
        return Rule(**stored | bounds | {"pattern": _pattern(stored["pattern"]), "skips": skips})


# These names, and those of the fields, are in people's databases.
_PATTERNS: dict[str, type[Pattern]] = {
    "once": Once,
    "interval": Interval,
    "calendar": Calendar,
    "window": Window,
    "hourly": Hourly,
    "cron": Cron,
    "several": Several,
}
_TYPE_NAMES = {shape: name for name, shape in _PATTERNS.items()}
_DEFAULTS = {
    shape: [(field.name, field.default) for field in fields(shape)] for shape in (Rule, Days, Holidays, *_TYPE_NAMES)
}


def _fields(value: Rule | Pattern | Days | Holidays) -> dict[str, object]:
    return {name: held for name, default in _DEFAULTS[type(value)] if (held := getattr(value, name)) != default}


def _encode(value: datetime | Pattern | Days | Holidays) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    return _fields(value) if isinstance(value, Days | Holidays) else {"type": _TYPE_NAMES[type(value)]} | _fields(value)


_ENCODER = json.JSONEncoder(default=_encode, separators=(",", ":"), check_circular=False)


def _tuples(value: Any) -> Any:
    return tuple(_tuples(item) for item in value) if isinstance(value, list) else value


def _days(stored: dict[str, Any]) -> Days:
    values = {name: _tuples(value) for name, value in stored.items()}
    values["picks"] = tuple(Pick(*pick) for pick in values.get("picks", ()))
    values["unit"] = Unit(values.get("unit", Unit.DAY))
    return Days(**values)


def _skip(stored: Any) -> Skip:
    if isinstance(stored, list):
        return Span(*_tuples(stored))
    return Holidays(**stored) if "place" in stored else _days(stored)


def _pattern(stored: dict[str, Any]) -> Pattern:
    values = {name: _tuples(value) for name, value in stored.items()}
    if "at" in values:
        values["at"] = datetime.fromisoformat(values["at"])
    if "days" in values:
        values["days"] = _days(values["days"])
    if "members" in values:
        values["members"] = tuple(map(_pattern, values["members"]))
    return _PATTERNS[values.pop("type")](**values)
