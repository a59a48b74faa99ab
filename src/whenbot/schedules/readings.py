"""What the whole installation has ever done, and what waits in its outbox."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.store import health, rollups
from whenbot.store.counting import Counts, Measure
from whenbot.store.database import Database
from whenbot.store.schedules import Scope


@dataclass(frozen=True)
class Readings:
    counts: Counts
    outbox: Mapping[str, tuple[int, datetime]]  # by platform: how many posts wait, and when the oldest was due

    @property
    def platforms(self) -> set[str]:
        return {*self.outbox, *(platform for (platform, _, _), _ in self.counts.split(Measure.RUNS))}


async def readings(database: Database, actor: Actor, now: datetime) -> Readings:
    rights.check_owner(actor, "read the metrics, which cover every workspace")

    def look(connection: Connection) -> Readings:
        (counts,) = rollups.by_day(connection, Scope(), [rollups.ALL_TIME], now).values()
        return Readings(counts, health.outbox(connection, now))

    return await database.read(look)
