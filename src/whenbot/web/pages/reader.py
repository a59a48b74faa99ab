"""Times and places as one person reads them."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from whenbot.cards import wording
from whenbot.platforms.cards import plain_text
from whenbot.store.records import Schedule
from whenbot.timing import format_instant, zone_name

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Reader:
    zone: tzinfo
    clock24: bool
    now: datetime

    @property
    def zone_name(self) -> str:
        return zone_name(self.zone)

    def at(self, instant: datetime, seconds: bool = False) -> str:
        shown = instant if seconds else instant.replace(second=0)
        return format_instant(shown, self.zone, self.now, clock24=self.clock24)

    def stamp(self, instant: datetime) -> str:
        return instant.astimezone(UTC).isoformat(timespec="seconds")

    def distance(self, instant: datetime) -> str:
        span = abs(instant - self.now)
        length = wording.plural(round(span / _DAY), "day") if span > _DAY else wording.duration(span)
        return f"in {length}" if instant > self.now else f"{length} ago"

    def where(self, schedule: Schedule) -> str:
        return "".join(map(plain_text, wording.places(schedule.each or schedule.targets, schedule.platform, 2)))
