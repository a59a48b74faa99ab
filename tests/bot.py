"""The whole bot on a stage, with its real adapter and database, and a clock that only the test moves."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest

from whenbot.agents.turns import Agent
from whenbot.chat.desk import Desk
from whenbot.config.model import default_model
from whenbot.config.settings import Settings
from whenbot.engine.auditor import Auditor
from whenbot.engine.claimer import Claimer
from whenbot.engine.outbox import Outbox
from whenbot.engine.worker import Worker
from whenbot.schedules.operations import Operations
from whenbot.store import people, runs, schedules
from whenbot.store.columns import new_id
from whenbot.store.database import Database

START = datetime(2026, 2, 11, 19, 20, tzinfo=UTC)  # a Wednesday, 2:20pm in New York


def on(*platforms):
    """Runs a test on these stages only."""
    return pytest.mark.parametrize("stage", platforms, indirect=True)


def id_in(card):
    return re.search(r"(?:Message|Prompt) `?(\w{6})", card.text)[1]


class Bot:
    def __init__(self, stage):
        self.stage = stage
        self.now = START

    async def __aenter__(self):
        await self._start()
        # Slack's profiles say this too. Discord has none, and only a test of that wants to be asked.
        for name in ("owner", "admin", "member", "guest") if self.stage.platform == "discord" else ():
            await self.database.write(people.set_zone, "discord", self.stage.ids[name], "America/New_York")
        return self

    async def __aexit__(self, *_):
        for task in (*self.worker.turns.values(), self._serving):
            task.cancel()
        await asyncio.gather(*self.worker.turns.values(), self._serving, return_exceptions=True)
        self.database.close()

    async def restart(self, **downtime):
        """As after a crash: nothing is handed over."""
        await self.__aexit__()
        await self.stage.until(lambda: not self.stage.is_connected)
        self.now += timedelta(**downtime)
        await self._start()

    async def _start(self):
        self.settings = settings = Settings()
        self.database = database = Database(settings.database)
        platform, holder = self.stage.platform, new_id()
        create = getattr(self.stage, "create", None) or import_module(f"whenbot_{platform}").create
        self.adapter = adapter = create(settings)
        adapter.posts_per_second = None  # a pace needs time to pass, and has tests of its own
        self.operations = Operations(database, settings, {platform: adapter})
        self.claimer = Claimer(database, settings, platform)
        self.outbox = Outbox(database, settings, adapter, holder, self.now)
        self.auditor = Auditor(database, settings, adapter)
        agent = Agent(default_model(settings))
        self.worker = Worker(database, settings, adapter, agent, self.now, lambda: self.now)
        desk, ready = Desk(database, settings, {platform: adapter}, lambda: self.now), asyncio.Event()
        self.changed = asyncio.Event()
        database.on_change(self.changed.set)
        self._serving = asyncio.create_task(adapter.run(desk.handle, ready.set))
        await ready.wait()
        await self.stage.connected()

    async def advance(self, **elapsed):
        """Moves the clock, and does all that is then due."""
        self.now += timedelta(**elapsed)
        while await self.auditor.step(self.now) == self.now:
            pass
        while (earliest := await self.claimer.step(self.now)) and earliest <= self.now:
            pass
        await self.worker.step(self.now)
        while self.worker.turns:
            await asyncio.gather(*self.worker.turns.values(), return_exceptions=True)
            await self.worker.step(self.now)
        await self.deliver()

    async def deliver(self):
        await self.outbox.step(self.now)
        while await self.outbox.finish(lambda: self.now):
            await self.outbox.step(self.now)

    async def stored(self):
        return await self.database.read(schedules.listed, schedules.Scope(), True)

    async def only(self):
        (schedule,) = await self.stored()
        return schedule

    async def outcomes(self):
        """Oldest first; a run that has not ended gives its status."""
        history = await self.database.read(runs.history, schedules.Scope(), None, None)
        return [past.run.state for past in reversed(history)]
