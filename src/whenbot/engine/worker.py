"""Runs whatever uses tools or a model, each under a lease that is renewed for as long as this process lives."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.agents.turns import Turn
from whenbot.config.errors import StoreUnavailable
from whenbot.config.log_fields import log_fields
from whenbot.engine.attempts import End, Setback, conclude
from whenbot.engine.gating import Gated
from whenbot.engine.work import Work
from whenbot.store import charges, runs, turns
from whenbot.store.columns import new_id
from whenbot.store.database import give_way
from whenbot.store.records import Run
from whenbot.store.states import Outcome, RunStatus
from whenbot.store.turns import Pool

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=10)
# A turn that keeps killing the process must not be paid for without end.
_RESTARTS = 2
_TOOLS_AT_ONCE = 30  # gates and flows, which mostly wait for the network
_REPRIEVE = timedelta(seconds=4)


@dataclass
class Worker:
    work: Work
    room: int  # for scheduled runs; conversations have as much again, and never wait behind them
    wake: Callable[[], None] = lambda: None
    turns: dict[str, asyncio.Task[None]] = field(default_factory=dict)  # by holder
    _pools: dict[str, Pool] = field(default_factory=dict)  # by holder
    _cut_off: bool = False  # from the database, in the last pass
    _reap_from: datetime | None = None

    def __post_init__(self) -> None:
        self._database, self._platform = self.work.database, self.work.adapter.platform

    async def step(self, now: datetime) -> None:
        mine = list(self.turns)
        self._pools = {holder: self._pools[holder] for holder in mine}
        if self._cut_off:
            # So were the other processes, which need a moment to renew their leases.
            self._reap_from = now + _REPRIEVE
        self._cut_off = True
        kept, begun, gave_up = await self._database.write(self._take, mine, now)
        self._cut_off = self.work.clock() - now > _REPRIEVE
        for holder in set(mine).intersection(self.turns) - kept:
            if not self.turns[holder].cancelling():
                self.turns[holder].cancel()
        for holder, (run, pool) in begun.items():
            self.turns[holder], self._pools[holder] = asyncio.create_task(self._work(holder, run, now)), pool
        if gave_up:
            self._database.announce()

    async def finish(self) -> None:
        """Stops the turns under way, and queues them for whichever process is next."""
        holders = list(self.turns)
        for turn in self.turns.values():
            turn.cancel()
        await asyncio.gather(*self.turns.values(), return_exceptions=True)
        if holders:
            await self._database.change(turns.release, self._platform, holders)

    def _take(
        self, connection: Connection, mine: list[str], now: datetime
    ) -> tuple[set[str], dict[str, tuple[Run, Pool]], bool]:
        platform = self._platform
        kept = turns.renew(connection, platform, mine, now + LEASE) if mine else set()
        abandoned = turns.abandoned(connection, platform, now) if now >= (self._reap_from or now) else []
        for run in abandoned:
            if (interruptions := (run.interruptions or 0) + 1) <= _RESTARTS:
                runs.set_columns(connection, [run.id], status=RunStatus.QUEUED, interruptions=interruptions)
            else:
                reason = f"Whenbot stopped {interruptions} times while running it."
                conclude(connection, self.work.settings, run, Setback(Outcome.INTERRUPTED, reason), now)
        turns.end_waits(connection, platform, now)
        begun = {}
        rooms = {Pool.CONVERSATIONS: self.room, Pool.MODELS: self.room, Pool.TOOLS: self.room and _TOOLS_AT_ONCE}
        for pool, room in rooms.items():
            room -= sum(self._pools[holder] is pool for holder in kept)
            for run in turns.startable(connection, platform, pool, room, now):
                begun[holder := new_id()] = run, pool
                # The next run reads from when this one began, which for one that goes on was before it waited.
                began = run.started_at if run.progress_json else now
                lease = {"holder": holder, "lease_until": now + LEASE, "started_at": began, "retry_at": None}
                runs.set_columns(connection, [run.id], status=RunStatus.RUNNING, **lease)
        return kept, begun, bool(abandoned)

    async def _work(self, holder: str, run: Run, began: datetime) -> None:
        give_way()
        log_fields.set({"schedule": run.schedule_id, "run": run.id})
        turn, end = self.work.turn_for(run, holder), None
        try:
            try:
                end = await self.work.attempt(run, turn, began)
            except asyncio.CancelledError:
                await self._database.write(charges.settle, turn.meter.take_settlements())
                raise
            await self._store(holder, run, end, turn)
            if not isinstance(end, Gated):
                log.info("An attempt at a run has ended.", extra={"end": type(end).__name__.lower()})
        except Exception:
            log.exception("The outcome of a run could not be stored, so its lease will run out.")
        finally:
            del self.turns[holder]
            # A check leaves nothing for the other duties, unless it is a notice, which can wait for their rounds.
            (self.wake if isinstance(end, Gated) else self._database.announce)()

    async def _store(self, holder: str, run: Run, end: End, turn: Turn) -> None:
        settled, journal = turn.meter.take_settlements(), turn.progress.journal

        def store(connection: Connection) -> None:
            now = self.work.clock()
            charges.settle(connection, settled)
            if turns.renew(connection, run.platform, [holder], now + LEASE):
                if run.gating:
                    runs.set_columns(connection, [run.id], gate_calls=len(journal.entries), circle=turn.circle)
                elif journal.entries:
                    runs.set_columns(connection, [run.id], trace_json=journal.trace())
                conclude(connection, self.work.settings, runs.get(connection, run.id), end, now)

        # A result has been paid for, so it is kept for as long as the database is away.
        while True:
            try:
                return await self._database.write(store)
            except StoreUnavailable:
                await asyncio.sleep(1)
