"""Updating and deleting posts, wherever their parts went."""

import pytest

from tests.discord_adapter.running import CARD, KEY, refusal, send_all
from tests.stages.discord.world import May, now
from whenbot.platforms.posts import Address, Fault, Post

RESULT = Post("word " * 500, markdown=True)


def address(stage, name):
    if name == "thread":
        return Address(stage.world.add_thread(stage.ids["eng"], "old", archived=True))
    return Address(stage.ids[name], is_person=name == "member")


def archive_all(stage, locked=False):
    for thread in stage.world.threads(archived=False):
        thread["thread_metadata"] |= {"archived": True, "locked": locked, "archive_timestamp": now().isoformat()}


@pytest.mark.parametrize("name", ["eng", "member", "thread", "ideas"])
@pytest.mark.parametrize("archived", [False, True])
async def test_each_part_is_deleted_by_its_id_and_a_second_time_is_no_error(stage, adapter, name, archived):
    to = address(stage, name)
    receipts = await send_all(adapter, to, RESULT, threaded=True)
    await adapter.send(to, Post("stays"), "f" * 21, 0)
    if archived:
        archive_all(stage)
    for id in [receipt.id for receipt in receipts] * 2 + ["nonsense"]:
        await adapter.delete(to, id)
    assert [seen.deleted for seen in stage.seen] == [True, True, False]


@pytest.mark.parametrize("name", ["thread", "ideas"])
async def test_a_post_in_an_archived_thread_is_updated_unless_that_is_locked(stage, adapter, name):
    to = address(stage, name)
    receipt = await adapter.send(to, Post("one"), KEY, 0)
    archive_all(stage)
    await adapter.update(to, receipt.id, Post("two"))
    archive_all(stage, locked=True)
    error = await refusal(adapter.update(to, receipt.id, Post("three")))
    assert (stage.seen[0].body, error.fault) == ("two", Fault.TARGET)


async def test_an_update_drops_the_file_that_held_a_questions_code(stage, adapter):
    to = address(stage, "eng")
    receipt = await adapter.send(to, Post(f"May I?\n```{'x' * 5000}```", buttons=CARD.buttons), KEY, 0)
    assert list(stage.seen[0].files) == ["details.txt"]
    await adapter.update(to, receipt.id, Post("Expired"))
    assert (stage.seen[0].body, stage.seen[0].files) == ("Expired", {})


@pytest.mark.parametrize("name", ["eng", "thread", "ideas"])
async def test_a_post_is_gone_with_its_channel(stage, adapter, name):
    to = address(stage, name)
    del stage.world.channels[to.id]
    await adapter.delete(to, "5")
    assert (await refusal(adapter.update(to, "5", Post("two")))).fault is Fault.TARGET


async def test_a_post_in_a_hidden_channel_is_not_taken_for_deleted(stage, adapter):
    assert (await refusal(adapter.delete(address(stage, "uninvited"), "5"))).fault is Fault.TARGET


@pytest.mark.parametrize(
    ("allow", "deny", "answered", "left"),
    [
        (0, 0, False, None),
        (0, 0, True, "open"),
        (May.MANAGE_THREADS, 0, False, None),
        (May.MANAGE_THREADS, 0, True, "open"),
        (May.MANAGE_THREADS, May.READ_HISTORY, True, "open"),
    ],
)
async def test_a_forums_thread_is_cleared_away_only_when_empty(stage, script, adapter, allow, deny, answered, left):
    stage.overwrite("ideas", "whenbot", allow, deny)
    await stage.until(lambda: script.events)
    to = address(stage, "ideas")
    id = (await adapter.send(to, Post("Ideas?"), KEY, 0)).id
    if answered:
        stage.say("member", "ideas", "Mine", thread=id)
    await adapter.delete(to, id)
    thread = stage.world.channels.get(id)
    assert stage.seen[0].deleted
    assert (thread and ("closed" if thread["thread_metadata"]["archived"] else "open")) == left


async def test_an_empty_thread_that_discord_will_not_delete_is_closed(stage, adapter):
    to = address(stage, "ideas")
    receipts = await send_all(adapter, to, RESULT, threaded=True)
    for receipt in receipts:
        await adapter.delete(to, receipt.id)
    assert stage.world.channels[receipts[0].id]["thread_metadata"]["archived"]
