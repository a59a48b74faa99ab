"""Between instants (aware, UTC) and wall-clock time (naive)."""

from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta, tzinfo

MINUTE = 60
HOUR = 3600
DAY = 86400
SECOND = timedelta(seconds=1)
ONE_DAY = timedelta(days=1)


def to_wall(instant: datetime, zone: tzinfo) -> datetime:
    local = instant.astimezone(zone)
    # Here and below, `replace` would take twice as long.
    return datetime(local.year, local.month, local.day, local.hour, local.minute, local.second, local.microsecond)


def occurrences(wall: datetime, zone: tzinfo) -> tuple[datetime, ...]:
    """The instants at which the clocks show this time: none when they skip it, two when they repeat it."""
    shown = wall.year, wall.month, wall.day, wall.hour, wall.minute, wall.second, wall.microsecond
    first, second = datetime(*shown, zone).astimezone(UTC), datetime(*shown, zone, fold=1).astimezone(UTC)
    if first == second:
        return (first,)
    return (first, second) if first < second else ()


def to_instant(wall: datetime, zone: tzinfo) -> datetime:
    """A repeated time is its first occurrence. A skipped time is the first instant after the gap."""
    if found := occurrences(wall, zone):
        return found[0]
    # In a gap the two folds fall on either side of the change, which zoneinfo does not expose.
    low, high = (int(wall.replace(tzinfo=zone, fold=fold, microsecond=0).timestamp()) for fold in (1, 0))
    while high - low > 1:
        middle = (low + high) // 2
        if to_wall(datetime.fromtimestamp(middle, UTC), zone) > wall:
            high = middle
        else:
            low = middle
    return datetime.fromtimestamp(high, UTC)


def wall_at(day: date, seconds: int = 0) -> datetime:
    """Seconds are counted on the clock's face from midnight, and may run into another day."""
    return datetime.combine(day, time()) + timedelta(seconds=seconds)


def day_start(day: date, zone: tzinfo) -> datetime:
    return to_instant(wall_at(day), zone)


def day_end(day: date, zone: tzinfo) -> datetime:
    return day_start(day + ONE_DAY, zone) - SECOND


def seconds_of(wall: datetime) -> int:
    return wall.hour * HOUR + wall.minute * MINUTE + wall.second


def add_months(day: date, months: int) -> date:
    """A day that the month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
