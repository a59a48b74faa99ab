"""Where the later parts of a long result go."""

import pytest

from tests.discord_adapter.running import KEY
from tests.stages.discord.world import VOICE, May, now
from whenbot.platforms.posts import Address, Fault, PlatformError, Post

RESULT = Post("# This week in **[support](https://a.example/)**\n\n" + "word " * 500, markdown=True)


@pytest.fixture
def to(stage):
    return Address(stage.ids["eng"])


@pytest.fixture
async def first(adapter, to):
    return (await adapter.send(to, RESULT, KEY, 0)).id


@pytest.mark.parametrize(
    ("text", "name"),
    [(RESULT.text, "This week in support"), ("😀a" * 2000, "😀a" * 24 + "😀…"), ("😀" * 2000, "Continued")],
    ids=["heading", "long", "wordless"],
)
async def test_the_thread_is_named_by_the_first_words(stage, adapter, to, first, text, name):
    await adapter.send(to, Post(text, markdown=True), KEY, 1, first)
    assert stage.world.channels[first]["name"] == name


@pytest.mark.parametrize("may_create", [False, True])
async def test_a_thread_that_is_there_already_is_used(stage, script, adapter, to, first, may_create):
    stage.overwrite("eng", "whenbot", deny=0 if may_create else May.CREATE_PUBLIC_THREADS)
    await stage.until(lambda: script.events)
    stage.world.add_thread(to.id, "begun before a crash", archived=True, id=first)
    await adapter.send(to, RESULT, KEY, 1, first)
    assert [seen.thread for seen in stage.seen] == ["", first]


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("lacking", [May.CREATE_PUBLIC_THREADS, May.SEND_IN_THREADS])
async def test_without_a_permission_the_result_continues_in_the_channel(
    stage, script, adapter, to, first, lacking, told
):
    if told:
        stage.overwrite("eng", "whenbot", deny=lacking)
        await stage.until(lambda: script.events)
    else:
        stage.world.overwrite(to.id, stage.ids["whenbot"], deny=lacking)
    since = now()
    receipt = await adapter.send(to, RESULT, KEY, 1, first)
    assert [seen.thread for seen in stage.seen] == ["", ""]
    assert await adapter.find(to, RESULT, KEY, 1, since, first) == receipt


@pytest.mark.parametrize("trouble", ["first deleted", "locked"])
async def test_where_no_thread_will_do_the_result_continues_in_the_channel(stage, adapter, to, first, trouble):
    since = now()
    if trouble == "first deleted":
        del stage.world.messages[first]
    if trouble == "locked":
        stage.world.add_thread(to.id, "closed", locked=True, id=first)
    receipt = await adapter.send(to, RESULT, KEY, 1, first)
    assert [seen.thread for seen in stage.seen] == ["", ""]
    assert await adapter.find(to, RESULT, KEY, 1, since, first) == receipt


async def test_a_voice_channels_chat_takes_every_part_itself(stage, adapter):
    call = Address(stage.world.add_channel("call", VOICE))
    await adapter.send(call, RESULT, KEY, 1, (await adapter.send(call, RESULT, KEY, 0)).id)
    assert [(seen.where, seen.thread) for seen in stage.seen] == [("call", "")] * 2


async def test_a_part_of_unknown_fate_is_not_sent_to_the_channel_as_well(stage, adapter, to, first):
    since = now()
    stage.fail_posts("lost")
    with pytest.raises(PlatformError) as raised:
        await adapter.send(to, RESULT, KEY, 1, first)
    assert (raised.value.fault, [seen.thread for seen in stage.seen]) == (Fault.UNKNOWN, ["", first])
    assert (await adapter.find(to, RESULT, KEY, 1, since, first)).id == stage.seen[1].id
