"""Queries on when each platform was last claimed for and connected to, by any process."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from whenbot.store.planning import platforms
from whenbot.store.states import Status
from whenbot.store.tables import pulse, schedule


class Signs(NamedTuple):
    claimed_at: datetime | None = None
    connected_at: datetime | None = None


def record(connection: Connection, platform: str, signs: Signs) -> None:
    """A sign that this process lacks is left as it is, since another may have it."""
    seen = {name: at for name, at in signs._asdict().items() if at}
    if not connection.execute(update(pulse).filter_by(platform=platform).values(seen)).rowcount:
        connection.execute(insert(pulse).values(platform=platform, **seen))


def latest(connection: Connection) -> dict[str, Signs]:
    rows = connection.execute(select(*pulse.c["platform", "claimed_at", "connected_at"]))
    return {platform: Signs(*times) for platform, *times in rows}


def with_active_schedules(connection: Connection) -> set[str]:
    one = select(schedule.c.id).filter_by(status=Status.ACTIVE).limit(1)
    return {name for name in platforms(connection, schedule) if connection.scalar(one.filter_by(platform=name))}
