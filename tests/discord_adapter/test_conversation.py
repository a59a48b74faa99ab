"""People's replies to the bot's posts, and the bot's posts as replies."""

import pytest

from tests.discord_adapter.running import KEY, running
from tests.stages.discord import DiscordStage
from tests.stages.discord.world import REPLY, May
from whenbot.platforms.events import Via
from whenbot.platforms.posts import Address, Post


async def posted(stage, adapter, channel=None):
    await adapter.send(Address(channel or stage.ids["eng"]), Post("result"), KEY, 0)
    return await stage.post("eng")


@pytest.mark.parametrize(
    ("content_intent", "ping", "heard"), [(True, False, ["why?"]), (False, True, ["why?"]), (False, False, [])]
)
async def test_a_reply_is_heard_only_where_discord_gives_its_text(script, content_intent, ping, heard):
    async with DiscordStage(content_intent) as stage, running(stage, script) as adapter:
        await stage.reply("member", await posted(stage, adapter), "why?", ping)
        await stage.mention("member", "last")
    assert [event.text for event in script.events] == [*heard, "last"]


@pytest.mark.parametrize(("written", "addressed"), [("lol", False), ("<@{whenbot}> lol", True)])
async def test_a_reply_is_addressed_only_if_its_text_names_the_bot(stage, script, adapter, written, addressed):
    await stage.reply("member", await posted(stage, adapter), written.format(**stage.ids))
    (event,) = await stage.until(lambda: script.events)
    assert (event.text, event.via, event.addressed) == ("lol", Via.MENTION, addressed)


async def test_a_reply_in_a_thread_names_the_message_and_then_the_thread(stage, script, adapter):
    thread = stage.say("other", "eng", "release")
    stage.say("other", "eng", "notes", thread=thread)
    seen = await posted(stage, adapter, thread)
    await stage.reply("member", seen, "why?")
    (event,) = await stage.until(lambda: script.events)
    assert (event.replies_to, event.answer_at) == ((seen.id, thread), Address(thread))


async def test_a_reply_to_a_person_and_a_forwarded_post_are_not_for_the_bot(stage, script, adapter):
    post, talk = (await posted(stage, adapter)).id, stage.say("other", "eng", "lunch?")
    for id, kind in ((talk, REPLY), (post, 0)):
        reference = {"message_id": id, "channel_id": stage.ids["eng"]}
        fields = {"type": kind, "message_reference": reference, "referenced_message": stage.world.messages[id]}
        await stage.write("member", "yes", answered=False, **fields)
    await stage.mention("member", "last")
    assert [event.text for event in script.events] == ["last"]


async def test_a_reply_is_known_by_its_ping_where_discord_leaves_out_the_original(stage, script, adapter):
    seen = await posted(stage, adapter)
    reference, bot = {"message_id": seen.id, "channel_id": stage.ids["eng"]}, stage.world.users[stage.world.bot]
    await stage.write("member", "why?", type=REPLY, message_reference=reference, mentions=[bot])
    assert script.events[0].replies_to == (seen.id,)


async def test_only_the_first_part_is_shown_as_a_reply(stage, adapter):
    asked = stage.say("member", "eng", "why?")
    for part in range(2):
        await adapter.send(Address(stage.ids["eng"]), Post("word " * 500, reply_to=asked), KEY, part)
    assert [(seen.thread, seen.pinged) for seen in stage.seen] == [(asked, set()), ("", set())]


@pytest.mark.parametrize("trouble", ["deleted", "elsewhere", "no history"])
async def test_a_post_arrives_where_it_cannot_be_shown_as_a_reply(stage, adapter, trouble):
    asked = stage.say("member", "support" if trouble == "elsewhere" else "eng", "why?")
    if trouble == "deleted":
        del stage.world.messages[asked]
    if trouble == "no history":
        stage.world.overwrite(stage.ids["eng"], stage.ids["whenbot"], deny=May.READ_HISTORY)
    await adapter.send(Address(stage.ids["eng"]), Post("because", reply_to=asked), KEY, 0)
    assert [(seen.body, seen.thread) for seen in stage.seen] == [("because", "")]
