"""The rate limits that Discord's headers announce."""

import asyncio
from types import SimpleNamespace

import discord
import pytest

from tests.discord_adapter.running import KEY, refusal
from whenbot.platforms.posts import Address, Fault, Post

POSTING = ("POST", "/channels/{channel_id}/messages")


async def test_a_long_window_holds_nothing_up_while_it_has_requests_left(stage, adapter):
    for key in ("a" * 21, "b" * 21):
        await adapter.send(Address(stage.ids["ideas"]), Post("Hello"), key, 0)
    assert len(stage.seen) == 2


async def test_the_post_that_spends_a_limit_has_its_receipt_at_once(stage, adapter):
    stage.rest.limits.rules[POSTING] = 1, 20
    receipt = await adapter.send(Address(stage.ids["eng"]), Post("Hello"), KEY, 0)
    assert receipt.id == stage.seen[0].id


async def test_a_long_wait_is_left_to_the_outbox_and_holds_up_no_other_channel(stage, adapter):
    stage.rest.limits.rules[POSTING] = 1, 300
    await adapter.send(Address(stage.ids["eng"]), Post("one"), "a" * 21, 0)
    error = await refusal(adapter.send(Address(stage.ids["eng"]), Post("two"), "b" * 21, 0))
    await adapter.send(Address(stage.ids["support"]), Post("three"), "c" * 21, 0)
    assert (error.fault, 250 < error.retry_after <= 300, stage.rest.limits.refused) == (Fault.RETRY, True, 0)
    assert [seen.body for seen in stage.seen] == ["one", "three"]


async def test_a_short_wait_is_sat_out(stage, adapter):
    stage.rest.limits.rules[POSTING] = 3, 0.1
    to = Address(stage.ids["eng"])
    await asyncio.gather(*(adapter.send(to, Post("Hello"), f"{number:021}", 0) for number in range(10)))
    assert (len(stage.seen), stage.rest.limits.refused) == (10, 0)


async def test_an_answer_that_was_overtaken_gives_back_no_spent_request(adapter):
    bucket = adapter.client.http.get_ratelimit("a route")

    async def answer(remaining):
        headers = {"X-Ratelimit-Limit": "5", "X-Ratelimit-Remaining": str(remaining), "X-Ratelimit-Reset-After": "300"}
        bucket.update(SimpleNamespace(headers=headers))
        await bucket.__aexit__()

    await bucket.acquire()
    await answer(4)
    for _ in range(4):
        await bucket.acquire()
    for remaining in (2, 1, 0, 3):
        await answer(remaining)
    with pytest.raises(discord.RateLimited):
        await bucket.acquire()
