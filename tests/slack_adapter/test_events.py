import asyncio

import pytest

from tests.slack_adapter.bot import Bot
from whenbot.platforms.events import RightsChanged, Via
from whenbot_slack.markup import decode


def message(stage, **fields):
    sent = {"type": "message", "channel_type": "im", "channel": "D0MEMBER", "user": stage.ids["member"], "text": "hi"}
    stage.slack.channel("@member")
    return {**sent, "ts": stage.slack.stamp(), **fields}


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("a &amp; b &lt;c&gt; &amp;lt; &quot;", "a & b <c> &lt; &quot;"),
        ("<https://a.example/?x=1&amp;y=2>", "https://a.example/?x=1&y=2"),
        ("<https://a.example/|https://a.example/>", "https://a.example/"),
        ("<http://setup.py|setup.py> <mailto:a@b.org|a@b.org> <tel:5550100|5550100>", "setup.py a@b.org 5550100"),
        ("<https://a.example/|Q&amp;A notes>", "<https://a.example/|Q&A notes>"),
        ("<https://a.example/x|a.example/x>", "https://a.example/x"),
        ("<https://a.example/long/path?q=1|a.example/long/…?q=1>", "https://a.example/long/path?q=1"),
        ("<https://a.example/|and so on…>", "<https://a.example/|and so on…>"),
        ("<https://a.example/|Settings &gt; Billing>", "<https://a.example/|Settings › Billing>"),
        ("<#C1> <#C1|> <#C1|eng> <@U1> <@W1|member>", "<#C1> <#C1> <#C1|eng> <@U1> <@W1>"),
        ("<!here> <!here|here> <!channel> <!everyone>", "@here @here @channel @everyone"),
        ("<!subteam^S1|@team> <!subteam^S1>", "<@&S1|team> <@&S1>"),
        ("<!date^1804773600^{date}|11 March>", "11 March"),
        ("`curl <https://a.example/>`", "`curl https://a.example/`"),
    ],
)
def test_slacks_encoding_is_undone(sent, typed):
    assert decode(sent) == typed


@pytest.mark.parametrize(("act", "via"), [("command", Via.COMMAND), ("mention", Via.MENTION), ("dm", Via.DM)])
async def test_what_was_typed_comes_out_exactly(stage, bot, act, via):
    typed = f"tell {stage.tag('secret')} “a & b” <c> 🎉\n`x<y` example.com a@b.org @here {stage.tag('whenbot')}"
    await getattr(stage, act)("member", typed)
    (event,) = bot.events
    assert (event.text, event.via, event.person, event.workspace) == (typed, via, stage.ids["member"], stage.workspace)


async def test_a_command_is_acknowledged_before_it_is_handled(stage):
    bot = Bot(stage)
    bot.handle = lambda event: asyncio.Event().wait()
    async with bot:
        await stage.command("member", "list", answered=False)
    assert (len(stage.server.acked), stage.seen) == (1, [])


async def test_one_message_has_one_id_however_it_is_delivered(stage, bot):
    await stage.mention("member", "list")
    await stage.redeliver()
    first = stage.slack.channel("eng").messages[0]
    await stage.event({**first, "type": "app_mention", "channel": stage.ids["eng"], "ts": stage.slack.stamp()})
    await stage.mention("member", "list")
    await stage.until(lambda: len(bot.events) == 4)
    assert [event.id == bot.events[0].id for event in bot.events] == [True, True, True, False]


async def test_edits_deletions_and_the_bots_own_posts_are_dropped(stage, bot):
    await stage.event(message(stage, subtype="message_changed"))
    await stage.event(message(stage, subtype="message_deleted"))
    await stage.event(message(stage, user=stage.ids["whenbot"], bot_id="B0WHENBOT"))
    await stage.event(message(stage, type="app_mention", channel=stage.ids["eng"], edited={"ts": "1.0"}))
    await stage.dm("member", "the only one")
    assert [event.text for event in bot.events] == ["the only one"]


async def test_another_bots_message_is_marked_even_without_a_user(stage, bot):
    await stage.mention("robot", "list", answered=False)
    await stage.event(message(stage, user=None, bot_id="B0HOOK", subtype="bot_message"))
    await stage.until(lambda: len(bot.events) == 2)
    assert [(event.person, event.by_bot) for event in bot.events] == [(stage.ids["robot"], True), ("B0HOOK", True)]


@pytest.mark.parametrize("account", ["USLACKBOT", "USLACK"])
async def test_a_dm_from_slack_itself_is_a_bots(stage, bot, account):
    await stage.event(message(stage, user=account, text="You have been removed from #eng"))
    await stage.until(lambda: bot.events)
    assert bot.events[0].by_bot


async def test_leaving_and_archiving_are_changes_of_rights(stage, bot):
    await stage.remove("member", "secret")
    await stage.remove("whenbot", "secret")
    await stage.event({"type": "channel_archive", "channel": stage.ids["eng"], "user": stage.ids["admin"]})
    await stage.until(lambda: len(bot.events) == 3)
    here = {"platform": "slack", "workspace": stage.workspace}
    assert bot.events == [
        RightsChanged(**here, person=stage.ids["member"], channel=stage.ids["secret"]),
        RightsChanged(**here, channel=stage.ids["secret"]),
        RightsChanged(**here, channel=stage.ids["eng"]),
    ]


async def test_a_new_status_is_not_a_change_of_rights_but_deactivation_is(stage, bot):
    user = stage.slack.user("other")
    await stage.event({"type": "user_change", "user": user})
    await stage.event({"type": "user_change", "user": {**user, "profile": {"status_text": "lunch"}}})
    await stage.remove("other")
    await stage.dm("member", "list")
    assert [event.person for event in bot.events] == [user["id"], user["id"], stage.ids["member"]]


async def test_a_command_by_another_name_is_served_and_the_log_names_the_setting(stage, bot, caplog):
    stage.command_name = "/later"
    assert (await stage.command("member", "list")).text == "Done"
    assert "WHENBOT_COMMAND" in caplog.text
