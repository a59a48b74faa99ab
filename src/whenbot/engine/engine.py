"""Starts each connected platform's duties, and stops them in good order."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.agents.conversations import Conversations
from whenbot.agents.turns import Agents
from whenbot.config.errors import StoreUnavailable
from whenbot.config.settings import Settings
from whenbot.engine.auditor import Auditor
from whenbot.engine.bookkeeper import Bookkeeper
from whenbot.engine.claimer import Claimer
from whenbot.engine.clock import Clock
from whenbot.engine.outbox import Outbox
from whenbot.engine.pulse import Pulse
from whenbot.engine.reporter import Reporter
from whenbot.engine.work import Work
from whenbot.engine.worker import Worker
from whenbot.platforms.adapter import Adapter
from whenbot.schedules.operations import Operations
from whenbot.store import deliveries, slots, turns
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.store.pruning import prune
from whenbot.tools.toolbox import Toolbox

# Renews leases, finds dead processes' work, and catches up with a clock that has jumped.
_ROUNDS_SECONDS = 2
# Docker kills a process 10 seconds after asking it to stop.
_GRACE_SECONDS = 5
_PRUNE_EVERY = timedelta(hours=6)


class Engine:
    """Each platform has duties of its own, so that one's outage holds up nothing on another."""

    def __init__(self, database: Database, settings: Settings, toolbox: Toolbox, operations: Operations) -> None:
        self._database = database
        self._settings = settings
        self._agents = Agents(settings, toolbox)
        self._conversations = Conversations(database, settings, operations, database.now)
        self._holder = new_id()
        self._clock = Clock(database.now)
        self._outboxes: list[Outbox] = []
        self._workers: list[Worker] = []
        self._background = [asyncio.create_task(database.watch()), asyncio.create_task(self._make_rounds())]
        database.on_change(self._clock.wake_all)
        self._clock.keep("bookkeeper", Bookkeeper(database).step)
        # Soon after the start as well, for a bot that never runs for long; but not while it is catching up.
        first = datetime.now().astimezone() + timedelta(minutes=5)
        self._clock.scheduler.add_job(self._prune, "interval", seconds=_PRUNE_EVERY.seconds, next_run_time=first)

    def connect(self, adapter: Adapter) -> None:
        database, settings, name, now = self._database, self._settings, adapter.platform, self._database.now()
        self._outboxes.append(outbox := Outbox(database, settings, adapter, self._holder, now))
        work = Work(database, settings, adapter, self._agents, self._conversations, now, database.now)
        self._workers.append(worker := Worker(work, settings.definitions.limits.at_once))
        pulse = Pulse(database, adapter, Claimer(database, settings, name).step)
        self._clock.keep(f"{name} claimer", pulse.claiming)
        self._clock.keep(f"{name} pulse", pulse.step)
        outbox.wake = self._clock.keep(f"{name} outbox", outbox.step).wake
        worker.wake = self._clock.keep(f"{name} worker", worker.step).wake
        self._clock.keep(f"{name} auditor", Auditor(database, settings, adapter).step, patient=False)
        self._clock.keep(f"{name} reporter", Reporter(database, name).step)

    async def drain(self, platform: str) -> None:
        """Waits until all that is already due there has been done."""
        while await self._database.read(_is_busy, platform, self._database.now()):
            await asyncio.sleep(0.02)

    async def stop(self) -> None:
        """Gives running turns a moment to end, finishes the posts under way, and releases the rest."""
        for worker in self._workers:
            worker.room = 0
        if running := [turn for worker in self._workers for turn in worker.turns.values()]:
            await asyncio.wait(running, timeout=_GRACE_SECONDS)
        for task in self._background:
            task.cancel()
        await asyncio.gather(self._clock.stop(), *self._background, return_exceptions=True)
        await asyncio.gather(
            *(worker.finish() for worker in self._workers),
            *(outbox.finish(self._database.now) for outbox in self._outboxes),
        )

    async def _make_rounds(self) -> None:
        # By the monotonic clock, which goes on when the wall clock is set back.
        while True:
            await asyncio.sleep(_ROUNDS_SECONDS)
            self._clock.wake_all()
            self._clock.scheduler.wakeup()
            with suppress(StoreUnavailable):
                await self._database.set_clock()

    async def _prune(self) -> None:
        with suppress(StoreUnavailable):
            await prune(self._database, timedelta(days=self._settings.history_days), self._database.now())


def _is_busy(connection: Connection, platform: str, now: datetime) -> bool:
    earliest = slots.earliest_slot(connection, platform)
    overdue = earliest is not None and earliest <= now
    return overdue or turns.any_working(connection, platform, now) or deliveries.any_under_way(connection, platform)
