"""An adapter in this process, with a scripted `handle`."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from whenbot.config.settings import Settings
from whenbot.platforms.cards import Button, Card
from whenbot.platforms.events import Reply, RightsChanged
from whenbot.platforms.posts import PlatformError
from whenbot_discord import create

KEY = "0123456789abcdef01234"
CARD = Card(title="Saved", lines=(("Every day",),), buttons=(Button("Pause", "pause:a1"),))


class Script:
    """Records each event, and gives `reply` to all that a person caused."""

    def __init__(self, changed=lambda: None):
        self.events, self.reply, self._changed = [], Reply(CARD), changed

    async def __call__(self, event):
        self.events.append(event)
        self._changed()
        return None if isinstance(event, RightsChanged) else self.reply


async def send_all(adapter, address, post, threaded=False):
    receipts = [await adapter.send(address, post, KEY, 0)]
    while receipts[-1].more:
        receipts.append(await adapter.send(address, post, KEY, len(receipts), receipts[0].id if threaded else ""))
    return receipts


async def refusal(call):
    with pytest.raises(PlatformError) as raised:
        await call
    return raised.value


def adapter_for(stage, **changes):
    env = {name: value for name, value in stage.env.items() if name.startswith("DISCORD_")}
    return create(Settings(**env | changes))


@asynccontextmanager
async def started(stage, script=None, **changes):
    """Yields the adapter at once, with its task and the event that `ready` sets."""
    adapter, ready = adapter_for(stage, **changes), asyncio.Event()
    task = asyncio.create_task(adapter.run(script or Script(), ready.set))
    try:
        yield adapter, task, ready
    finally:
        if task.cancel():
            with suppress(asyncio.CancelledError):
                await task


@asynccontextmanager
async def running(stage, script=None, **changes):
    async with started(stage, script, **changes) as (adapter, _, ready):
        await asyncio.wait_for(ready.wait(), 10)
        yield adapter
