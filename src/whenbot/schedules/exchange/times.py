"""A row's times into rules, and back."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from itertools import chain

from whenbot.config.errors import BadInput, WhenbotError
from whenbot.schedules.exchange.dates import Dates
from whenbot.schedules.proposals import unclear
from whenbot.timing import Question, Rule, Viewpoint, find_zone, read_phrase, zone_name
from whenbot.timing.grammar.numerals import YEARS
from whenbot.timing.patterns import Interval, Once
from whenbot.timing.wallclock import SECOND, to_instant, to_wall

_LONG_AGO = (datetime(2020, 1, 1, tzinfo=UTC), datetime(2021, 6, 2, tzinfo=UTC))


@lru_cache(maxsize=4096)
def write_rule(rule: Rule) -> str:
    """In words that are the same on any day."""
    if isinstance(rule.pattern, Once):
        at = rule.pattern.at.replace(microsecond=0)
        if to_instant(wall := to_wall(at, rule.zone), rule.zone) == at:
            return wall.isoformat(" ", "seconds" if wall.second else "minutes")
    return replace(rule, start_implied=False).describe()


def write_instant(at: datetime, zone: str) -> str:
    return write_rule(Rule(zone, Once(at)))


class Times:
    """Reads each distinct phrase once. An empty zone is the viewpoint's."""

    def __init__(self, viewpoint: Viewpoint, dates: Dates) -> None:
        self._viewpoint = viewpoint
        self._default = zone_name(viewpoint.zone) if viewpoint.zone else ""
        self._dates = dates
        self._zone = cache(lambda name: find_zone(name) if name else viewpoint.zone)
        self._as_of = cache(self._read)

    def is_the_default(self, zone: str) -> bool:
        return zone == self._default

    def even_if_past(self, phrase: str, zone: str) -> tuple[Rule, BadInput | None]:
        """And if its time has passed, the error that says so."""
        try:
            return self._as_of(phrase, zone, self._viewpoint.now), None
        except BadInput as refusal:
            # A phrase that names its time outright reads the same from any earlier day.
            early = {self._if_readable(phrase, zone, then) for then in _LONG_AGO}
            if len(early) == 1 and (rule := early.pop()):
                return rule, refusal
            raise

    def instant(self, phrase: str, zone: str) -> datetime:
        if not isinstance(pattern := self.even_if_past(phrase, zone)[0].pattern, Once):
            raise BadInput(f"“{phrase[:80]}” repeats, where one time is needed. Write it like 2030-03-14 09:00.")
        return pattern.at

    def gave(self, phrase: str, zone: str, rule: Rule, set_at: Iterable[datetime]) -> bool:
        """Whether the phrase gives this rule now, or did when that was set: "every other Friday" depends on the day."""
        now, written = self._viewpoint.now, write_rule(rule)
        if (phrase, zone) == (written, rule.zone_name):
            return True
        # Rows are saved microseconds after they were read, which may be in the next second.
        moments = (at.replace(microsecond=0) - back * SECOND for back in (0, 1) for at in set_at)
        step = timedelta(seconds=rule.pattern.seconds) if isinstance(rule.pattern, Interval) else SECOND
        anchors = [rule.start - step] if rule.start and rule.start - step <= now else []
        readings = (self._if_readable(phrase, zone, then) for then in chain(moments, anchors, [now]))
        return any(one and (write_rule(one), one.zone_name) == (written, rule.zone_name) for one in readings)

    def _if_readable(self, phrase: str, zone: str, then: datetime) -> Rule | None:
        with suppress(WhenbotError):
            return self._as_of(phrase, zone, then)
        return None

    def _read(self, phrase: str, name: str, then: datetime) -> Rule:
        if not phrase:
            raise BadInput("It has no “when”. Write one like “every weekday at 9am” or 2030-03-14 09:00.")
        zone, cell = self._zone(name), self._dates.read(phrase)
        if zone and isinstance(cell, datetime) and cell.year in YEARS and (at := to_instant(cell, zone)) > then:
            return Rule(zone_name(zone), Once(at))
        reading = read_phrase(str(cell or phrase), replace(self._viewpoint, now=then, zone=zone))
        if isinstance(reading, Question):
            raise unclear(reading)
        return reading
