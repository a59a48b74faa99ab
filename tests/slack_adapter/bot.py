"""The real adapter on the stage, with a scripted `handle`."""

import asyncio
import contextlib
import secrets

from whenbot.config.settings import Settings
from whenbot.platforms.cards import Card
from whenbot.platforms.events import HomeOpened, Interaction, Placement, Reply
from whenbot.platforms.posts import Address, Post
from whenbot_slack import create


class Bot:
    def __init__(self, stage):
        self.stage = stage
        self.adapter = create(Settings())
        self.events = []
        self.ready = asyncio.Event()
        self.home = Reply(Card(title="Home"))
        self.may_answer = asyncio.Event()  # cleared, it makes `handle` slow
        self.may_answer.set()
        self.answers(Card(title="Done"))

    async def __aenter__(self):
        connections = self.stage.server.connections
        self.task = asyncio.create_task(self.run())
        await self.stage.until(lambda: self.stage.server.connections > connections, 5)
        return self

    async def __aexit__(self, *_):
        self.task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self.task

    async def run(self):
        await self.adapter.run(self.handle, self.ready.set)

    async def handle(self, event):
        self.events.append(event)
        self.stage.changed()
        if isinstance(event, HomeOpened):
            return self.home
        await self.may_answer.wait()
        return self.reply if isinstance(event, Interaction) and not event.by_bot else None

    def answers(self, card, placement=Placement.USUAL, form=None):
        self.reply = Reply(card, placement, form)

    async def channel(self, name):
        return await self.adapter.channel(self.stage.workspace, self.stage.ids[name])

    async def send(self, text, to="eng", thread="", key=None, **fields):
        """Sends every part, and gives what people see."""
        before, part = len(self.stage.seen), 0
        address = Address(self.stage.ids[to.lstrip("@")], to.startswith("@"), thread)
        key = key or secrets.token_hex(11)[:21]
        while (await self.adapter.send(address, Post(text, **fields), key, part)).more:
            part += 1
        return self.stage.seen[before:]
