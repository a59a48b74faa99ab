"""Keeps the stored facts about authors' rights fresh, and makes the first check of imported schedules."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.config.errors import WhenbotError
from whenbot.config.settings import Settings
from whenbot.engine import setbacks
from whenbot.engine.pacing import Pacing
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import privacy
from whenbot.schedules.vetting import vet_again, what_is_vetted
from whenbot.store import facts, schedules
from whenbot.store.database import Database
from whenbot.store.records import Schedule
from whenbot.store.states import Status

log = logging.getLogger(__name__)

FRESH_FOR = timedelta(hours=6)
_RETRY_AFTER = timedelta(minutes=10)
# Slack allows 50 look-ups of a channel a minute, and people's own requests need some of them.
_PLACES, _PER = 15, timedelta(seconds=30)
_REQUESTS = 6  # to check one place, at most
_BATCH = 200


async def audit(
    adapter: Adapter, database: Database, settings: Settings, schedule: Schedule, now: datetime, prepare: bool
) -> tuple[Schedule, str]:
    """The schedule with fresh facts, and what now stands in its way, if anything. No answer is a `PlatformError`."""
    try:
        schedule = await vet_again(adapter, database, settings, schedule, now, prepare)
    except WhenbotError as error:
        if isinstance(error, PlatformError) and error.fault is not Fault.TARGET:
            raise
        return schedule.but(checked_at=now), str(error)
    exposure = privacy.exposure(schedule)
    return schedule, exposure and f"{exposure} Resume it if that is what you want."


@dataclass
class Auditor:
    database: Database
    settings: Settings
    adapter: Adapter
    _allowance: int = 0
    _renewal: datetime | None = None

    async def step(self, now: datetime) -> datetime | None:
        if self._renewal is None or not now < self._renewal <= now + _PER:
            self._allowance, self._renewal = _PLACES, now + _PER
        if self._allowance <= 0:
            return self._renewal
        batch = await self.database.read(facts.unchecked, self.adapter.platform, now - FRESH_FOR, _BATCH)
        alike: dict[Hashable, list[Schedule]] = defaultdict(list)
        for schedule in batch:
            alike[_what_is_checked(schedule)].append(schedule)
        for group in alike.values():
            if self._allowance <= 0:
                break
            places = len(group[0].targets + group[0].sources)
            self._allowance -= places
            for _ in range(places):
                await self._wait_for_room()
            await self._check(group, now)
        return now if batch else None

    async def _wait_for_room(self) -> None:
        if rate := self.adapter.posts_per_second:
            reserve, clock = Pacing(rate).reserve, self.database.now
            while not await self.database.write(lambda db: reserve(db, self.adapter.platform, _REQUESTS, clock())):
                await asyncio.sleep(_REQUESTS / rate)

    async def _check(self, group: list[Schedule], now: datetime) -> None:
        try:
            checked, problem = await audit(
                self.adapter, self.database, self.settings, group[0], now, prepare=not group[0].workspace
            )
        except PlatformError as error:
            log.warning("Could not check a schedule, which stays as it is: %s", error, extra={"schedule": group[0].id})
            checked, problem = group[0].but(checked_at=now - FRESH_FOR + _RETRY_AFTER), ""
        await self.database.write(self._record, group, checked, problem, now)
        if problem:
            self.database.announce()

    def _record(
        self, connection: Connection, group: list[Schedule], checked: Schedule, problem: str, now: datetime
    ) -> None:
        unchanged = facts.set_facts(connection, group, checked)
        for schedule in schedules.get_many(connection, unchanged) if problem else ():
            if schedule.status is Status.ACTIVE or (schedule.status is Status.PAUSED and schedule.resume_at):
                setbacks.halt(connection, self.settings, schedule, problem, now)


def _what_is_checked(one: Schedule) -> Hashable:
    return what_is_vetted(one), one.kind, one.confirmed, privacy.is_confined(one)
