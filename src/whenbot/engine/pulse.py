"""Leaves signs of life in the database, by which any process can tell whether a platform is being served."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from whenbot.engine.clock import Step
from whenbot.platforms.adapter import Adapter
from whenbot.store import pulses
from whenbot.store.database import Database
from whenbot.store.pulses import Signs

EVERY = timedelta(seconds=10)


@dataclass
class Pulse:
    database: Database
    adapter: Adapter
    claim: Step
    _unwritten: Signs = field(default_factory=Signs)
    _since: datetime | None = None  # the last write, or else the start
    _has_come_up: bool = False

    async def claiming(self, now: datetime) -> datetime | None:
        """The claimer's pass. Only one that comes to its end is a sign."""
        again = await self.claim(now)
        self._unwritten = self._unwritten._replace(claimed_at=now)
        return again

    async def step(self, now: datetime) -> None:
        """A duty apart from the claimer, so that one that is stuck does not look like a lost connection."""
        if self.adapter.is_connected:
            self._unwritten = self._unwritten._replace(connected_at=now)
        signs, self._since = self._unwritten, self._since or now
        comes_up = all(signs) and not self._has_come_up
        if comes_up or (any(signs) and abs(now - self._since) >= EVERY):
            self._unwritten, self._since = Signs(), now
            self._has_come_up |= comes_up
            # Not a `change`, which would wake every other process.
            await self.database.write(pulses.record, self.adapter.platform, signs)
