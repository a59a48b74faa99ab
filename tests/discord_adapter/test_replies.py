import pytest

from tests.discord_adapter.running import CARD, KEY, running
from tests.stages.discord import DiscordStage
from tests.stages.discord.world import May
from whenbot.platforms.cards import Button, Card, Code, Link, Strong
from whenbot.platforms.directory import personal_workspace
from whenbot.platforms.events import Placement, Reply, RightsChanged, Via
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.platforms.posts import Address, Post

pytestmark = pytest.mark.usefixtures("adapter")


async def test_a_command_in_the_dm_belongs_to_the_personal_workspace(stage, script):
    answer = await stage.command("member", "list", channel="@member")
    assert answer.where == "@member"
    assert (script.events[0].workspace, script.events[0].via) == (personal_workspace(stage.ids["member"]), Via.COMMAND)


async def test_a_command_is_answered_in_a_channel_that_the_bot_cannot_see(stage):
    answer = await stage.command("member", "list", channel="uninvited")
    assert (answer.where, answer.only_for) == ("uninvited", "member")


async def test_a_mention_in_a_thread_names_the_thread_as_its_channel(stage, script):
    thread = stage.say("other", "eng", "release")
    answer = await stage.mention("member", "list", thread=thread)
    assert (script.events[0].channel, script.events[0].thread) == (thread, "")
    assert (answer.where, answer.thread, answer.pinged) == ("eng", thread, set())


@pytest.mark.parametrize(
    ("written", "request_"),
    [
        ("<@!{whenbot}>  tell <@!{other}> a & <b>\n  c", "tell <@{other}> a & <b>\n  c"),
        ("<@&{bot}> list", "list"),
        ("hey <@{whenbot}> remind <@{whenbot}>", "hey remind <@{whenbot}>"),
    ],
)
async def test_only_the_mention_that_addressed_the_bot_is_taken_out(stage, script, written, request_):
    await stage.write("member", written.format(**stage.ids))
    assert script.events[0].text == request_.format(**stage.ids)


async def test_a_dm_keeps_a_mention_of_the_bot_that_is_not_its_address(stage, script):
    await stage.dm("member", f"remind {stage.tag('whenbot')} at 5")
    assert script.events[0].text == f"remind {stage.tag('whenbot')} at 5"


async def test_talk_code_system_messages_and_the_bots_own_posts_are_not_requests(stage, script, adapter):
    bot = stage.tag("whenbot")
    await stage.write("member", "lunch?", answered=False)
    await stage.write("member", f"type `{bot} help`", answered=False)
    await stage.write("member", bot, answered=False, type=18)
    await adapter.send(Address(stage.ids["eng"]), Post(f"{bot} list"), KEY, 0)
    await stage.mention("member", "the only one")
    assert [event.text for event in script.events] == ["the only one"]


async def test_bots_and_webhooks_are_handed_over_as_bots(stage, script):
    script.reply = None
    await stage.mention("robot", "list", answered=False)
    await stage.write("other", f"{stage.tag('whenbot')} list", answered=False, webhook_id="5")
    await stage.until(lambda: len(script.events) == 2)
    assert [event.by_bot for event in script.events] == [True, True]


async def test_a_role_mention_that_discord_blanked_is_answered_with_what_to_do(script):
    async with DiscordStage(content_intent=False) as stage, running(stage, script):
        answer = await stage.write("member", f"<@&{stage.ids['bot']}> list")
    assert "/schedule" in answer.text
    assert script.events == []


async def test_a_private_answer_to_a_mention_goes_by_dm(stage, script):
    script.reply = Reply(CARD, Placement.PRIVATE)
    assert (await stage.mention("member", "list")).where == "@member"
    assert len(stage.seen) == 1


async def test_with_closed_dms_a_private_answer_gives_nothing_away(stage, script):
    script.reply = Reply(CARD, Placement.PRIVATE)
    answer = await stage.mention("closed", "list")
    assert (answer.where, answer.buttons) == ("eng", {})
    assert "/schedule" in answer.text
    assert "Saved" not in answer.text


async def test_an_answer_that_the_channel_refuses_goes_by_dm_and_is_logged(stage, caplog):
    stage.overwrite("eng", "whenbot", deny=May.SEND)
    answer = await stage.mention("member", "list")
    assert (answer.where, answer.text) == ("@member", "Saved\nEvery day")
    assert "Missing Permissions" in caplog.text


async def test_a_command_with_nothing_to_say_leaves_no_spinner(stage, script):
    script.reply = None
    assert await stage.command("member", "list") is None
    assert stage.world.messages == {}


async def test_a_command_is_acknowledged_before_it_is_handled():
    async def tell_whether_acknowledged(_):
        return Reply(Card(title=str([each.acknowledged for each in stage.rest.interactions.values()])))

    async with DiscordStage() as stage, running(stage, tell_whether_acknowledged):
        assert (await stage.command("member", "list")).text == "[True]"


async def test_a_redelivered_command_is_carried_out_once(stage, script):
    await stage.command("member", "first")
    await stage.redeliver()
    await stage.command("member", "second")
    assert [event.text for event in script.events] == ["first", "second"]


async def test_a_card_that_replaces_a_post_is_not_hidden_with_its_link_previews(stage, adapter):
    post = Post("result", markdown=True, buttons=(Button("Pause", "pause:a1"),))
    await adapter.send(Address(stage.ids["eng"]), post, KEY, 0)
    seen = await stage.click("member", await stage.post("eng"), "Pause")
    assert await stage.until(lambda: seen.text) == "Saved\nEvery day"


async def test_a_card_shows_markup_as_it_is_and_pings_nobody(stage, script):
    tricky = "# *a* _b_ ~c~ ||d|| [e](f) <@1> `g` \\ @everyone :smile:\n- h\n1. i\n> j"
    lines = ((tricky,), (Mention(Mentioned.PERSON, stage.ids["other"]), Strong("k*"), Code("l`m")))
    script.reply = Reply(Card(quote=f"@here {stage.tag('team')}", lines=lines))
    answer = await stage.mention("member", "show")
    assert tricky in answer.text
    assert answer.pinged == set()


@pytest.mark.parametrize("filler", ["a", "*", "😀"])
@pytest.mark.parametrize("typed", ["short", "x" * 4000, "y" * 9000, "```py\nfenced\n```"], ids=len)
async def test_the_largest_card_arrives_with_nothing_lost(stage, script, filler, typed):
    lines = tuple((filler * 96, Link("post", f"https://discord.com/channels/{'1' * 60}/{n}")) for n in range(30))
    buttons = tuple(Button(f"{n}".ljust(75, "b"), "a" * 80) for n in range(10))
    script.reply = Reply(Card("t" * 100, "q" * 500, lines, typed, buttons))
    answer = await stage.command("member", "show")
    assert all(text in answer.text for text in ("t" * 100, "q" * 500, typed, f"{'1' * 60}/29"))
    assert answer.text.count(filler * 96) >= 30
    await stage.click("member", answer, buttons[9].label)
    assert script.events[-1].action == "a" * 80


async def test_an_update_drops_the_file_and_buttons_of_the_card_before(stage, script):
    script.reply = Reply(Card(typed="z" * 5000, buttons=CARD.buttons))
    card = await stage.command("member", "show")
    script.reply = Reply(Card(title="Paused"))
    await stage.click("member", card, "Pause")
    assert (card.text, card.buttons, card.updates) == ("Paused", {}, 1)


async def test_a_change_to_a_channel_is_reported_for_its_threads_too(stage, script):
    thread = stage.say("member", "secret", "plans")
    stage.say("member", "secret", "more", thread=thread)
    await stage.remove("member", "secret")
    await stage.until(lambda: len(script.events) == 2)
    assert [event.channel for event in script.events] == [stage.ids["secret"], thread]


@pytest.mark.parametrize("event", ["GUILD_ROLE_UPDATE", "GUILD_ROLE_DELETE", "GUILD_MEMBER_UPDATE", "GUILD_DELETE"])
async def test_a_change_to_roles_or_the_server_concerns_the_whole_workspace(stage, script, event):
    role = stage.world.roles[stage.ids["mods"]] | {"permissions": "0"}
    data = {"id": stage.workspace, "guild_id": stage.workspace, "role": role, "role_id": role["id"]}
    stage.gateway.dispatch(event, data | stage.world.member(stage.ids["whenbot"]))
    assert await stage.until(lambda: script.events) == [RightsChanged(platform="discord", workspace=stage.workspace)]
