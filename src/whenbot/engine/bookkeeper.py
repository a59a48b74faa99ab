"""Keeps the roll-ups close behind the runs and charges. Figures are exact without it, only slower to read."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.store import deliveries, planning, rollups
from whenbot.store.columns import first_id_at
from whenbot.store.database import Database, give_way
from whenbot.store.tables import delivery

# Far more than machines' clocks differ by, so no id that old is still to be made. Most bursts are over by then, too.
LAG = timedelta(seconds=30)
_RESTS = timedelta(seconds=10)
_RESTS_AMONG_POSTS = timedelta(seconds=5)  # a batch in that time is still more than any platform takes


@dataclass
class Bookkeeper:
    database: Database
    _resumes: datetime | None = None

    async def step(self, now: datetime) -> datetime | None:
        # Every change wakes it. A wait longer than any that it sets means that the clock has been set back.
        if self._resumes and now < self._resumes <= now + _RESTS:
            return self._resumes
        give_way()
        found, posting = await self.database.read(_look, now)
        for source, ids in found:
            await self.database.write(rollups.advance, source, ids, now)
        behind = any(len(ids) == rollups.BATCH for _, ids in found)
        self._resumes = now + (_RESTS if not behind else _RESTS_AMONG_POSTS if posting else timedelta())
        return self._resumes


def _look(connection: Connection, now: datetime) -> tuple[list[tuple[rollups.Source, list[str]]], bool]:
    horizon = first_id_at(now - LAG)
    found = [(source, ids) for source in rollups.SOURCES if (ids := rollups.ready(connection, source, horizon, now))]
    platforms = planning.platforms(connection, delivery) if found else []
    return found, any(deliveries.any_under_way(connection, platform) for platform in platforms)
