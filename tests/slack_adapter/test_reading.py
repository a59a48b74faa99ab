from datetime import UTC, datetime, timedelta

import pytest

from whenbot.platforms.posts import Fault, PlatformError
from whenbot_slack import reader


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


async def read(bot, limit=100):
    return await bot.adapter.read(await bot.channel("support"), ago(days=1), limit)


async def test_new_replies_under_an_old_message_are_read_in_order_with_names(stage, bot):
    old = stage.say("member", "support", "Login fails", at=ago(days=9))
    stage.say("other", "support", "an old reply", old, at=ago(days=8))
    stage.say(
        "guest", "support", f"{stage.tag('admin')} see {stage.tag('eng')} & {stage.tag('secret')}", at=ago(hours=3)
    )
    stage.say("other", "support", "fixed", old, at=ago(hours=2))
    await bot.send("yesterday's summary", "support")
    transcript = await read(bot)
    assert [(said.author, said.text, said.thread) for said in transcript.messages] == [
        ("guest", "@admin see #eng & #private-channel", ""),
        ("other", "fixed", "Login fails"),
    ]
    assert transcript.messages[1].link.endswith(f"?thread_ts={old}&cid=C0SUPPORT")
    assert not transcript.cut_short


async def test_a_reply_also_sent_to_the_channel_is_read_once(stage, bot):
    stage.say("other", "support", "fixed", stage.say("member", "support", "Login fails"))
    stage.slack.channel("support").messages[-1]["subtype"] = "thread_broadcast"
    assert [said.text for said in (await read(bot)).messages] == ["Login fails", "fixed"]


@pytest.mark.parametrize(("people", "asked", "listed"), [(2, 2, 0), (60, 0, 1)])
async def test_names_cost_a_call_for_each_person_at_most(stage, bot, people, asked, listed):
    for number in range(60):
        stage.slack.add_person(name := f"person{number % people}")
        stage.say(name, "support", "hello")
    assert len({said.author for said in (await read(bot)).messages if said.author.startswith("person")}) == people
    assert (len(stage.server.called("users.info")), len(stage.server.called("users.list"))) == (asked, listed)


async def test_an_integrations_words_are_read_from_blocks_and_attachments(stage, bot):
    stage.say("robot", "support", "")
    rich = {
        "type": "rich_text_section",
        "elements": [{"type": "text", "text": "by "}, {"type": "user", "user_id": "U0OTHER"}],
    }
    stage.slack.channel("support").messages[-1].update(
        blocks=[
            {"type": "section", "text": {"type": "mrkdwn", "text": "Build failed"}},
            {"type": "rich_text", "elements": [rich]},
            {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Retry"}}]},
        ],
        attachments=[{"title": "main", "fields": [{"title": "Step", "value": "lint"}]}, {"fallback": "log"}],
    )
    (said,) = (await read(bot)).messages
    assert (said.author, said.text) == ("robot", "Build failed\nby @other\nmain\nStep\nlint\nlog")


@pytest.mark.parametrize("attached", [False, True])
async def test_a_pasted_table_is_read_row_by_row(stage, bot, attached):
    stage.say("member", "support", "Counts")
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": "Bug"}]}
    headings = [{"type": "rich_text", "elements": [section]}, None, {"type": "raw_text", "text": "<N>"}]
    row = [{"type": "raw_text", "text": "login"}, None, {"type": "raw_number", "value": 0}]
    table = {"blocks": [{"type": "table", "rows": [headings, row]}]}
    pasted = {"attachments": [table | {"fallback": "[no preview available]"}]} if attached else table
    stage.slack.channel("support").messages[-1].update(pasted)
    assert [said.text for said in (await read(bot)).messages] == ["Counts\nBug |  | <N>\nlogin |  | 0"]


@pytest.mark.parametrize(("limit", "cut_short"), [(5, True), (6, False)])
async def test_the_limit_keeps_the_newest_and_says_so(stage, bot, limit, cut_short):
    stage.methods.history_page_size = 2
    for number in range(6):
        stage.say("member", "support", str(number))
    transcript = await read(bot, limit)
    assert ("".join(said.text for said in transcript.messages), transcript.cut_short) == ("012345"[-limit:], cut_short)


@pytest.mark.parametrize("bound", ["MOST_PAGES", "MOST_THREADS"])
async def test_reaching_a_bound_is_said(stage, bot, monkeypatch, bound):
    monkeypatch.setattr(reader, bound, 1)
    stage.methods.history_page_size = 2
    for number in range(3):
        stage.say("other", "support", f"reply {number}", stage.say("member", "support", "old", at=ago(days=5 - number)))
    transcript = await read(bot)
    assert (transcript.messages[-1].text, transcript.cut_short) == ("reply 2", True)


async def test_a_long_rate_limit_cuts_the_reading_short_unless_nothing_was_read(stage, bot):
    stage.say("other", "support", "fixed", stage.say("member", "support", "Login fails"))
    stage.server.spoil("conversations.replies", "429:60")
    transcript = await read(bot)
    assert ([said.text for said in transcript.messages], transcript.cut_short) == (["Login fails"], True)

    stage.server.spoil("conversations.history", "429:60")
    with pytest.raises(PlatformError) as raised:
        await read(bot)
    assert (raised.value.fault, raised.value.retry_after) == (Fault.RETRY, 60)
