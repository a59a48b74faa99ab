"""The periods that spend is counted in, and a schedule's month so far."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta
from sqlalchemy import Connection

from whenbot.config.settings import Settings
from whenbot.store import charges
from whenbot.store.records import Schedule
from whenbot.timing import find_zone

_AVERAGED_OVER = timedelta(days=32)
_SLOTS_COUNTED = 200


@dataclass(frozen=True)
class Month:
    spent: float
    cap: float
    estimate: float | None  # for the whole month; None before anything has been spent
    assumed: bool


def day_of(settings: Settings, now: datetime) -> tuple[datetime, datetime]:
    start = now.astimezone(find_zone(settings.timezone)).replace(hour=0, minute=0, second=0, microsecond=0)
    return start, start + timedelta(days=1)


def month_of(settings: Settings, now: datetime) -> tuple[datetime, datetime]:
    start = day_of(settings, now)[0].replace(day=1)
    return start, start + relativedelta(months=1)


def monthly_cap(settings: Settings, schedule: Schedule) -> float:
    budget = schedule.options.budget
    return settings.definitions.limits.month if budget is None else budget


def month_so_far(connection: Connection, settings: Settings, schedule: Schedule, now: datetime) -> Month:
    start, end = month_of(settings, now)
    spent = charges.of_schedule(connection, schedule.id, start, now).spent
    lately, runs = charges.lately(connection, schedule.id, now - _AVERAGED_OVER)
    estimate = spent + lately.dollars / runs * _slots_left(schedule, end) if runs else None
    return Month(spent, monthly_cap(settings, schedule), estimate, lately.assumed)


def _slots_left(schedule: Schedule, end: datetime) -> float:
    first, rule = schedule.next_slot, schedule.sound_rule
    if first is None or rule is None or first >= end:
        return 0
    slots = [slot for slot in rule.upcoming(first, _SLOTS_COUNTED) if slot < end]
    if len(slots) < _SLOTS_COUNTED:
        return 1 + len(slots)
    return 1 + len(slots) * (end - first) / (slots[-1] - first)
