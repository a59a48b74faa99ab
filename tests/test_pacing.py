"""Sharing Discord's limit on requests."""

import asyncio
from datetime import timedelta
from types import SimpleNamespace

from tests.bot import on
from whenbot.engine.outbox import Outbox
from whenbot.engine.pacing import Pacing
from whenbot.platforms.posts import Address, Post, Receipt
from whenbot.store import deliveries
from whenbot.store.deliveries import NewDelivery
from whenbot_discord import pace


async def queue(bot, workspace, channels):
    new = [NewDelivery(None, "paced", workspace, Address(channel), Post("hello"), bot.now) for channel in channels]
    await bot.database.write(deliveries.add, new, bot.now)


async def sent_within(bot, seconds, processes):
    """The channels posted to, by outboxes that wake every 50 ms."""
    sent = []

    async def send(address, *_):
        sent.append(address.id)
        return Receipt("1", "")

    adapter = SimpleNamespace(platform="paced", posts_per_second=40, send=send)
    outboxes = [Outbox(bot.database, bot.settings, adapter, f"holder{n}", bot.now) for n in range(processes)]
    for _ in range(int(seconds * 20)):
        for outbox in outboxes:
            await outbox.step(bot.now)
            await outbox.finish(lambda: bot.now)
        bot.now += timedelta(seconds=0.05)
    return sent


@on("terminal")
async def test_processes_share_one_pace(stage, bot):
    await queue(bot, "flooded", [f"channel{n}" for n in range(200)])
    assert 40 <= len(await sent_within(bot, 1, processes=3)) <= 44


@on("terminal")
async def test_a_flooded_workspace_does_not_hold_up_a_quiet_one(stage, bot):
    await queue(bot, "flooded", [f"channel{n}" for n in range(2000)])
    await queue(bot, "quiet", ["general"])
    assert "general" in await sent_within(bot, 0.3, processes=1)


@on("terminal")
async def test_a_background_check_gives_way_to_posts(stage, bot):
    await queue(bot, "flooded", [f"channel{n}" for n in range(20)])
    await sent_within(bot, 0.1, processes=1)
    reserve = Pacing(40).reserve
    assert not await bot.database.write(reserve, "paced", 6, bot.now)
    await sent_within(bot, 1, processes=1)
    assert await bot.database.write(reserve, "paced", 6, bot.now)


async def test_a_reply_passes_a_burst_and_no_second_holds_over_fifty_requests(monkeypatch):
    clock, begun, yield_now = SimpleNamespace(now=0.0), [], asyncio.sleep

    async def sleep(seconds):
        until = clock.now + seconds + 1e-9
        await yield_now(0)
        clock.now = max(clock.now, until)

    async def request(for_outbox):
        await pacer.turn(for_outbox)
        begun.append((clock.now, for_outbox))

    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(pace, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    pacer = pace.Pace()
    await asyncio.gather(*[request(True) for _ in range(200)], *[request(False) for _ in range(20)])
    assert (0.0, False) in begun
    assert all(later - earlier >= 1 for (earlier, _), (later, _) in zip(begun, begun[50:], strict=False))


@on("slack")
async def test_a_workspace_s_limit_holds_every_channel_and_a_channel_s_holds_only_it(stage, bot, monkeypatch):
    for minutes, channel in ((60, "eng"), (60, "support"), (61, "secret")):
        await stage.command("member", f'remind #{channel} in {minutes} minutes "tick"', channel=channel)
    stage.server.spoil("outbox", "429:90", 2)
    await bot.advance(minutes=60)
    await bot.advance(minutes=1)
    assert stage.posts("secret") == []
    await bot.advance(seconds=40)
    assert [len(stage.posts(channel)) for channel in ("eng", "support", "secret")] == [1, 1, 1]

    monkeypatch.setattr("whenbot_slack.crowding._RECENT", 600)
    for minutes, channel in ((1, "eng"), (1, "support"), (2, "secret")):
        await stage.command("member", f'remind #{channel} in {minutes} minutes "tock"', channel=channel)
    stage.server.spoil("outbox", "429:90", 2)
    for _ in range(2):
        await bot.advance(minutes=1)
    assert [len(stage.posts(channel)) for channel in ("eng", "support", "secret")] == [1, 1, 2]
