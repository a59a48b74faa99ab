"""Against simcord, a model of Discord that shares no assumptions with the stage."""

from types import SimpleNamespace

import discord
import pytest
import simcord

from tests.discord_adapter.running import CARD, KEY, Script
from whenbot.config.settings import Settings
from whenbot.platforms.cards import Button, Card
from whenbot.platforms.directory import Access, Role, personal_workspace
from whenbot.platforms.events import Placement, Reply, Suggestion, Via
from whenbot.platforms.forms import Choice, Entry, Field, Form
from whenbot.platforms.posts import Address, Fault, File, PlatformError, Post
from whenbot_discord import create


def new_adapter(script):
    adapter = create(Settings(DISCORD_TOKEN="simulated"))
    adapter.client.hand_to(script, lambda: None)
    return adapter


@pytest.fixture
async def sim():
    script = Script()
    adapter = new_adapter(script)
    # Not `simcord.run`, which must be left in the context that entered it, as a fixture is not.
    env = simcord.Env(adapter.client)
    await env.start()
    try:
        guild = env.create_guild()
        channel, user = guild.create_text_channel("eng"), env.create_user("member")
        member = guild.add_member(user)
        await env.settle()
        yield SimpleNamespace(
            env=env, adapter=adapter, script=script, guild=guild, channel=channel, user=user, member=member
        )
    finally:
        await env.shutdown()
    env.raise_errors()


async def test_a_command_is_answered_privately(sim):
    result = await sim.member.slash(sim.channel, "schedule", text="list")
    assert (result.ephemeral, result.response.embeds[0].title, result.followups) == (True, "Saved", [])
    event = sim.script.events[-1]
    assert (event.text, event.via, event.workspace) == ("list", Via.COMMAND, str(sim.guild.id))


async def test_a_mention_is_answered_as_a_reply_with_no_privileged_intent(sim):
    asked = await sim.member.send(sim.channel, f"{sim.adapter.client.user.mention} list")
    assert (sim.script.events[-1].text, sim.script.events[-1].via) == ("list", Via.MENTION)
    assert sim.channel.last_message.reference.message_id == asked.id


async def test_a_dm_is_answered_in_the_dm(sim):
    await sim.user.send_dm("list")
    assert (sim.script.events[-1].workspace, sim.script.events[-1].via) == (personal_workspace(sim.user.id), Via.DM)
    assert sim.user.dm_channel.last_message.embeds[0].title == "Saved"


async def test_a_click_after_a_restart_replaces_its_private_card(sim):
    card = (await sim.member.slash(sim.channel, "schedule", text="list")).response
    script = Script()
    script.reply = Reply(Card(title="Paused"))
    await sim.env.restart_bot(new_adapter(script).client)
    await sim.member.click(card, label="Pause")
    assert (script.events[-1].action, script.events[-1].in_public) == ("pause:a1", False)
    assert [message.embeds[0].title for message in sim.channel.history(viewer=sim.member)] == ["Paused"]


@pytest.mark.parametrize("reply", [Reply(Card(title="Not yours"), Placement.PRIVATE), None])
async def test_a_private_or_empty_answer_leaves_the_clicked_post_alone(sim, reply):
    await sim.adapter.send(Address(str(sim.channel.id)), Post("result", buttons=CARD.buttons), KEY, 0)
    sim.script.reply = reply
    result = await sim.member.click(sim.channel.last_message, label="Pause")
    assert (result.acknowledged, sim.script.events[-1].in_public) == (True, True)
    assert [message.ephemeral for message in result.followups] == ([True] if reply else [])
    assert sim.channel.history()[0].content.startswith("result")


async def test_the_largest_card_and_text_are_within_the_limits(sim):
    buttons = tuple(Button("b" * 75, "a" * 80) for _ in range(10))
    sim.script.reply = Reply(Card("t" * 100, "q" * 500, (("*a" * 50,),) * 30, "y" * 6000, buttons))
    card = (await sim.member.slash(sim.channel, "schedule")).response
    assert (len(card.embeds), [file.size for file in card.attachments]) == (2, [6000])
    for part in range(3):
        receipt = await sim.adapter.send(Address(str(sim.channel.id)), Post("x" * 4000, footer="f" * 160), KEY, part)
    assert not receipt.more


async def test_what_the_bot_says_of_a_read_only_channel_is_what_discord_enforces(sim):
    rules = {sim.guild.default_role: discord.PermissionOverwrite(send_messages=False)}
    sim.guild.create_text_channel("news", overwrites=rules)
    await sim.env.settle()
    news = await sim.adapter.channel(str(sim.guild.id), "#news")
    assert await sim.adapter.access(news, str(sim.user.id)) == Access(Role.GUEST, reads=True, posts=False)
    for call in (sim.adapter.prepare_to_post(news), sim.adapter.send(Address(news.id), Post("hi"), KEY, 0)):
        with pytest.raises(PlatformError, match="Send Messages") as raised:
            await call
        assert raised.value.fault is Fault.TARGET


async def test_a_form_that_is_sent_after_a_restart_has_every_value(sim):
    fields = (
        Field("text", "Text", Entry.LINES, required=True),
        Field("name", "Name"),
        Field("kind", "Kind", Entry.CHOICE, "a", choices=(Choice("a", "A"), Choice("b", "B"))),
        Field("where", "Where", Entry.CHANNELS, f"<#{sim.channel.id}>"),
        Field("who", "Who", Entry.PEOPLE),
    )
    sim.script.reply = Reply(CARD, form=Form("new:1", "New", "Save", fields))
    shown, script = await sim.member.slash(sim.channel, "schedule"), Script()
    await sim.env.restart_bot(new_adapter(script).client)
    entered = {"text": "a\nb", "kind": ["b"], "where": [sim.channel], "who": [sim.member]}
    answer = await sim.member.submit_modal(shown, entered)
    tags = {"where": f"<#{sim.channel.id}>", "who": f"<@{sim.user.id}>"}
    assert script.events[-1].values == {"text": "a\nb", "name": "", "kind": "b"} | tags
    assert (script.events[-1].form, answer.ephemeral, answer.response.embeds[0].title) == ("new:1", True, "Saved")


async def test_the_menu_on_a_message_gives_its_text_and_link(sim):
    message = await sim.member.send(sim.channel, "ship it")
    answer = await sim.member.context_menu(sim.channel, "Remind me about this", message)
    assert (sim.script.events[-1].text, sim.script.events[-1].link) == ("ship it", message.jump_url)
    assert answer.ephemeral


async def test_typing_is_answered_with_suggestions(sim):
    sim.script.reply = Reply(CARD, suggestions=(Suggestion("Standup", "pause a1"),))
    choices = await sim.member.autocomplete(sim.channel, "schedule", "text", "pause ")
    assert [(choice["name"], choice["value"]) for choice in choices] == [("Standup", "pause a1")]


async def test_a_click_keeps_the_files_of_its_post(sim):
    post = Post("look", buttons=CARD.buttons, files=(File("digest", "a.png", 3, b"png"),))
    await sim.adapter.send(Address(str(sim.channel.id)), post, KEY, 0)
    await sim.member.click(sim.channel.last_message, label="Pause")
    card = sim.channel.last_message
    assert (card.embeds[0].title, [file.filename for file in card.attachments]) == ("Saved", ["a.png"])


async def test_a_post_in_a_forum_begins_a_thread(sim):
    forum = sim.guild.create_forum_channel("ideas")
    await sim.env.settle()
    await sim.adapter.send(Address(str(forum.id)), Post("hi", title="Weekly"), KEY, 0)
    await sim.env.settle()
    assert [thread.name for thread in sim.adapter.client.get_channel(forum.id).threads] == ["Weekly"]


async def test_an_administrator_is_an_admin(sim):
    role = sim.guild.create_role("Admins", permissions=discord.Permissions(administrator=True))
    admin = sim.guild.add_member(sim.env.create_user("admin"), roles=[role])
    await sim.env.settle()
    assert (await sim.adapter.person(str(sim.guild.id), str(admin.id))).role is Role.ADMIN
