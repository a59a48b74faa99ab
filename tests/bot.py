"""The whole bot on a stage, with its real adapter and database, and a clock that only the test moves."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest

from whenbot.agents.conversations import Conversations
from whenbot.agents.turns import Agents
from whenbot.chat.desk import Desk
from whenbot.config.settings import Settings
from whenbot.engine.auditor import Auditor
from whenbot.engine.claimer import Claimer
from whenbot.engine.outbox import Outbox
from whenbot.engine.reporter import Reporter
from whenbot.engine.work import Work
from whenbot.engine.worker import Worker
from whenbot.schedules.operations import Operations
from whenbot.store import people, runs, schedules
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.tools.toolbox import Toolbox

START = datetime(2026, 2, 11, 19, 20, tzinfo=UTC)  # a Wednesday, 2:20pm in New York


def on(*platforms):
    """Runs a test on these stages only."""
    return pytest.mark.parametrize("stage", platforms, indirect=True)


def id_in(card):
    return re.search(r"(?:Message|Watcher|Prompt|Routine|Flow) `?(\w{6})", card.text)[1]


class Bot:
    def __init__(self, stage):
        self.stage = stage
        self.now = START

    async def __aenter__(self):
        await self._start()
        # Slack's profiles say this too. Discord has none, and only a test of that wants to be asked.
        for name in ("owner", "admin", "member", "guest") if self.stage.platform == "discord" else ():
            await self.database.write(people.set_profile, "discord", self.stage.ids[name], zone="America/New_York")
        return self

    async def __aexit__(self, *_):
        for task in (*self.worker.turns.values(), self._serving):
            task.cancel()
        await asyncio.gather(*self.worker.turns.values(), self._serving, return_exceptions=True)
        await self.toolbox.close()
        self.database.close()

    async def restart(self, **downtime):
        """As after a crash: nothing is handed over."""
        await self.__aexit__()
        await self.stage.until(lambda: not self.stage.is_connected)
        self.now += timedelta(**downtime)
        await self._start()

    async def configure(self, *toml):
        (self.settings.home / "whenbot.toml").parent.mkdir(exist_ok=True)
        (self.settings.home / "whenbot.toml").write_text("\n".join(toml))
        await self.restart()

    async def _start(self):
        self.settings = settings = Settings()
        self.database = database = Database(settings.database)
        platform, holder = self.stage.platform, new_id()
        create = getattr(self.stage, "create", None) or import_module(f"whenbot_{platform}").create
        self.adapter = adapter = create(settings)
        adapter.posts_per_second = None  # a pace needs time to pass, and has tests of its own
        self.toolbox, self.adapters = Toolbox(database, settings), {platform: adapter}
        self.operations = operations = Operations(database, settings, self.adapters, self.toolbox.check)
        self.claimer = Claimer(database, settings, platform)
        self.outbox = Outbox(database, settings, adapter, holder, self.now)
        self.auditor = Auditor(database, settings, adapter)
        agents, talks = Agents(settings, self.toolbox), Conversations(database, settings, operations, lambda: self.now)
        work = Work(database, settings, adapter, agents, talks, self.now, lambda: self.now)
        self.worker = Worker(work, settings.definitions.limits.at_once)
        desk, ready = Desk(database, settings, self.adapters, operations, lambda: self.now), asyncio.Event()
        self._handled = asyncio.Queue()

        async def handle(event):
            reply = await desk.handle(event)
            self._handled.put_nowait(event)
            return reply

        self.changed = asyncio.Event()
        database.on_change(self.changed.set)
        self._serving = asyncio.create_task(adapter.run(handle, ready.set))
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
        await Reporter(self.database, self.stage.platform).step(self.now)
        await self.deliver()

    async def settle(self, **elapsed):
        """The same, and then what that has made possible: a for-each's summary waits for its people's receipts."""
        await self.advance(**elapsed)
        await self.advance()

    async def hear(self, act):
        """Has a person do something to which there may be no direct answer, and does all that follows from it."""
        while not self._handled.empty():
            self._handled.get_nowait()
        await act
        await self._handled.get()
        await self.advance()

    async def runs(self):
        """Oldest first."""
        return (await self.database.read(runs.history, schedules.Scope(), None, None))[::-1]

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
        return [past.run.state for past in await self.runs()]
