"""Whether the installation is doing its job, judged from the rows alone, so that any process can say."""

from collections.abc import Collection
from datetime import datetime, timedelta
from enum import StrEnum, auto

from sqlalchemy import Connection

from whenbot.config.settings import TERMINAL
from whenbot.schedules.actors import Actor
from whenbot.store import health, pulses
from whenbot.store.pulses import Signs

# A pulse comes about every 10 seconds, which leaves half a minute for a reconnection or a restart.
SILENT_AFTER = timedelta(seconds=45)
REMOVED_AFTER = timedelta(days=1)


class Vital(StrEnum):
    DATABASE = auto()
    CLOCK = auto()
    WORK = auto()
    PLATFORMS = auto()


def failing(connection: Connection, here: Collection[str], now: datetime) -> list[Vital]:
    """`here` are the platforms that this process has a token for, or is connected to."""
    signs = pulses.latest(connection)
    # Nobody expects a terminal to stay open.
    in_use = pulses.with_active_schedules(connection) - {TERMINAL} - _removed(signs, now)
    expected = {*here, *(in_use & signs.keys())}
    claiming = {name for name in expected if _is_within(signs.get(name, Signs()).claimed_at, SILENT_AFTER, now)}
    connected = {name for name in expected if _is_within(signs.get(name, Signs()).connected_at, SILENT_AFTER, now)}
    troubles = {
        # Nothing is claimed for a platform that has never connected, and that is no fault of the clock's.
        Vital.CLOCK: (expected and not claiming) or connected - claiming,
        Vital.WORK: any(health.is_behind(connection, name, now) for name in expected | in_use),
        Vital.PLATFORMS: expected - connected,
    }
    return [vital for vital, trouble in troubles.items() if trouble]


def served(connection: Connection, now: datetime) -> set[str]:
    """The platforms for which some process is both connected and claiming."""
    signs = pulses.latest(connection)
    return {name for name, its in signs.items() if all(_is_within(at, SILENT_AFTER, now) for at in its)}


def is_behind_for(connection: Connection, actor: Actor, now: datetime) -> bool:
    """An owner may know this much of their own platform, and no more, since it covers other workspaces."""
    return actor.is_owner and not actor.is_operator and health.is_behind(connection, actor.platform, now)


def _removed(signs: dict[str, Signs], now: datetime) -> set[str]:
    """One that stays silent while another is served has been taken out."""
    last = {name: max(filter(None, its), default=None) for name, its in signs.items() if name != TERMINAL}
    bot_runs = any(_is_within(at, SILENT_AFTER, now) for at in last.values())
    return {name for name, at in last.items() if bot_runs and not _is_within(at, REMOVED_AFTER, now)}


def _is_within(at: datetime | None, span: timedelta, now: datetime) -> bool:
    return at is not None and abs(now - at) < span
