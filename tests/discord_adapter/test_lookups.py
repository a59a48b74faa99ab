"""What one request's look-ups share, and what the next request asks again."""

import asyncio

import pytest

from tests.discord_adapter.running import running
from tests.stages.discord.world import May
from whenbot.platforms import lookups
from whenbot.platforms.posts import Fault, PlatformError


async def reads(stage, adapter, person, *ids):
    async def one(id):
        channel = await adapter.channel(stage.workspace, id)
        return channel is not None and (await adapter.access(channel, stage.ids[person])).reads

    with lookups.together():
        return await asyncio.gather(*map(one, ids))


async def test_one_persons_rights_are_not_taken_for_anothers(stage, adapter):
    with lookups.together():
        assert await reads(stage, adapter, "member", stage.ids["secret"], stage.ids["uninvited"]) == [True, False]
        assert await reads(stage, adapter, "other", stage.ids["secret"]) == [False]


async def test_someone_who_has_left_reads_nothing_at_their_next_request(stage, adapter):
    assert await reads(stage, adapter, "member", stage.ids["eng"]) == [True]
    await stage.remove("member")
    assert await reads(stage, adapter, "member", stage.ids["eng"]) == [False]


async def test_a_channel_is_fetched_while_the_gateway_cannot_report_its_changes(stage, adapter):
    stage.gateway.down = True
    await stage.gateway.hang_up()
    if adapter.is_connected:
        await adapter.client.wait_for("disconnect", timeout=5)
    stage.overwrite("secret", "member", deny=May.VIEW)
    assert await reads(stage, adapter, "member", stage.ids["secret"]) == [False]


async def test_a_private_thread_and_who_is_in_it_are_fetched_once_for_each_request(stage):
    thread = stage.world.add_thread(stage.ids["eng"], "plans", members=[stage.ids["guest"], stage.world.bot])
    async with running(stage) as adapter:
        stage.rest.requests.clear()
        assert await reads(stage, adapter, "guest", thread, thread) == [True, True]
        assert len(stage.rest.requests) == 3
        stage.world.thread_members[thread].remove(stage.ids["guest"])
        assert await reads(stage, adapter, "guest", thread) == [False]


async def test_a_failure_is_asked_for_once_and_is_never_an_answer():
    asked = []

    async def fetch():
        asked.append(True)
        raise PlatformError(Fault.RETRY, "Down.")

    with lookups.together():
        for _ in range(2):
            with pytest.raises(PlatformError):
                await lookups.once("member", fetch)
    assert len(asked) == 1
