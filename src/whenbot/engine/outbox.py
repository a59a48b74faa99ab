"""Sends one platform's deliveries."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.cards import wording
from whenbot.cards.posts import marked_late
from whenbot.config.log_fields import log_fields
from whenbot.config.settings import Settings
from whenbot.engine import lateness
from whenbot.engine.cargo import Cargo
from whenbot.engine.pacing import Pacing
from whenbot.engine.receipts import LEASE, Attempt, Unsent, record
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.posts import Address, Fault, PlatformError, Post, Receipt
from whenbot.store import sending
from whenbot.store.database import Database
from whenbot.store.sending import Lease, Taken

log = logging.getLogger(__name__)

# Only these can have an unknown fate after a crash.
AT_ONCE = 100
# A request has 10 seconds, so one that begins later than this could outlast its lease.
_START_WITHIN = 2.0
# How long a finished attempt waits for others to share its transaction.
_GATHER = 0.02
_LONGEST_HOLD = timedelta(minutes=2)  # further ahead, it shows a clock that has been set back


@dataclass
class Outbox:
    database: Database
    settings: Settings
    adapter: Adapter
    holder: str
    connected_at: datetime
    wake: Callable[[], None] = lambda: None
    _sending: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    _ended: list[Attempt] = field(default_factory=list)
    _held_until: datetime | None = None

    def __post_init__(self) -> None:
        self._pacing = Pacing(self.adapter.posts_per_second) if self.adapter.posts_per_second else None
        self._cargo = Cargo(self.database, self.adapter)

    async def step(self, now: datetime, room: int = AT_ONCE) -> datetime | None:
        """Records the attempts that have ended and begins new ones, in one transaction."""
        began = time.monotonic()
        ended, self._ended = self._ended, []
        if held_until := self._held(now):
            room = 0
        try:
            taken, again = await self.database.write(self._exchange, ended, list(self._sending), room, now)
        except Exception:
            self._ended += ended
            raise
        for delivery in taken:
            self._sending[delivery.id] = asyncio.create_task(self._attempt(delivery, now, began))
        return held_until or again

    async def finish(self, now: Callable[[], datetime]) -> int:
        """Waits for the attempts under way and records them, beginning no more. Says how many there were."""
        await asyncio.gather(*self._sending.values())
        ended = len(self._ended)
        await self.step(now(), room=0)
        return ended

    def _held(self, now: datetime) -> datetime | None:
        """Until when the platform takes no post at all."""
        if self._held_until and not now < self._held_until <= now + _LONGEST_HOLD:
            self._held_until = None
        return self._held_until

    def _exchange(
        self, connection: Connection, ended: list[Attempt], under_way: list[str], room: int, now: datetime
    ) -> tuple[list[Taken], datetime | None]:
        lease = Lease(self.adapter.platform, self.holder, under_way, now, now + LEASE)
        record(connection, self.settings, self.holder, ended, now)
        next_release = sending.release(connection, lease)
        if self._pacing:
            taken, paced = self._pacing.take(connection, lease, room - len(under_way))
        else:
            taken, paced = sending.take(connection, lease, room - len(under_way)), None
        return taken, min(filter(None, (paced, next_release)), default=None)

    async def _attempt(self, delivery: Taken, taken_at: datetime, began: float) -> None:
        log_fields.set({"run": delivery.run_id, "delivery": delivery.id})
        result: Receipt | PlatformError | Unsent
        try:
            address, post = delivery.address, delivery.post
            if address.id.startswith("#"):
                address = await self._cargo.located(address, taken_at)
            if post.files:
                post = await self._cargo.loaded(post)
            if (waited := time.monotonic() - began) > _START_WITHIN:
                result = Unsent.NOT_BEGUN
            elif delivery.removes:
                result = await self._remove(address, delivery.removes.split(), delivery.part)
            elif delivery.unsure_since:
                result = await self._look_for(delivery, address, post, delivery.unsure_since)
            else:
                result = await self._send(delivery, address, post, taken_at + timedelta(seconds=waited))
        except PlatformError as error:
            result = error
            if error.everywhere:
                wait = timedelta(seconds=time.monotonic() - began + (error.retry_after or 0))
                self._held_until = taken_at + min(wait, _LONGEST_HOLD)
        except Exception:
            log.exception("A delivery broke the %s adapter.", self.adapter.platform)
            result = PlatformError(Fault.PAYLOAD, wording.OUR_FAULT)
        del self._sending[delivery.id]
        self._ended.append(Attempt(delivery, taken_at, result, timedelta(seconds=time.monotonic() - began)))
        if not self._sending:
            self.wake()
        elif len(self._ended) == 1:
            asyncio.get_running_loop().call_later(_GATHER, self._wake_if_waiting, self._ended)

    def _wake_if_waiting(self, batch: list[Attempt]) -> None:
        if batch is self._ended:
            self.wake()

    async def _send(self, delivery: Taken, address: Address, post: Post, now: datetime) -> Receipt:
        if delivery.run_id and lateness.is_late(delivery.due_at, self.connected_at, now):
            post = marked_late(post, now - delivery.due_at)
        return await self.adapter.send(address, post, delivery.id, delivery.part, delivery.post_id or "")

    async def _remove(self, address: Address, ids: list[str], part: int) -> Receipt:
        await self.adapter.delete(address, ids[part])
        return Receipt(ids[part], link="", more=part + 1 < len(ids))

    async def _look_for(self, delivery: Taken, address: Address, post: Post, since: datetime) -> Receipt | Unsent:
        try:
            found = await self.adapter.find(address, post, delivery.id, delivery.part, since, delivery.post_id or "")
        except PlatformError as error:
            if error.fault is Fault.TARGET:
                return Unsent.CANNOT_TELL
            raise
        return found or Unsent.NOT_THERE
