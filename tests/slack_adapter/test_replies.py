from datetime import UTC, datetime

import pytest

from tests.slack_adapter.bot import Bot
from tests.stages.slack.text import nodes
from whenbot.platforms.cards import Button, Card, Code, Link, Moment, Strong
from whenbot.platforms.events import Placement
from whenbot.platforms.mentions import Mention, Mentioned

CARD = Card(title="Scheduled", buttons=(Button("Pause", "pause:1"), Button("Cancel", "cancel:1", danger=True)))


async def test_a_command_is_answered_privately_even_where_the_bot_is_not_a_member(stage, bot):
    seen = await stage.command("member", "list", channel="uninvited")
    assert (seen.where, seen.only_for, seen.text) == ("uninvited", "member", "Done")


async def test_a_mention_is_answered_in_its_thread(stage, bot):
    seen = await stage.mention("member", "list")
    assert (seen.thread, seen.only_for) == (stage.slack.channel("eng").messages[0]["ts"], None)


async def test_a_private_reply_to_a_top_level_mention_is_not_hidden_in_an_empty_thread(stage, bot):
    bot.answers(CARD, Placement.PRIVATE)
    seen = await stage.mention("member", "list")
    assert (seen.where, seen.thread, seen.only_for) == ("eng", "", "member")


async def test_a_private_reply_to_a_mention_in_a_thread_stays_there(stage, bot):
    bot.answers(CARD, Placement.PRIVATE)
    thread = stage.say("other", "eng", "a question")
    seen = await stage.mention("member", "list", thread=thread)
    assert (seen.thread, seen.only_for) == (thread, "member")


@pytest.mark.parametrize(("act", "in_public"), [("command", False), ("mention", True), ("dm", False)])
async def test_a_click_replaces_its_card_after_a_restart(stage, act, in_public):
    async with Bot(stage) as first:
        first.answers(CARD)
        card = await getattr(stage, act)("member", "list")
    async with Bot(stage) as second:
        assert await stage.click("member", card, "Pause") is card
    assert (card.text, card.buttons, card.updates, len(stage.seen)) == ("Done", {}, 1, 1)
    assert (second.events[0].action, second.events[0].in_public) == ("pause:1", in_public)


@pytest.mark.parametrize(("act", "only_for"), [("command", "member"), ("mention", "member"), ("dm", None)])
async def test_a_private_reply_to_a_click_leaves_the_card_alone(stage, bot, act, only_for):
    bot.answers(CARD)
    card = await getattr(stage, act)("member", "list")
    bot.answers(Card(title="Not yours"), Placement.PRIVATE)
    seen = await stage.click("member", card, "Cancel")
    assert (seen.text, seen.where, seen.thread, seen.only_for) == ("Not yours", card.where, card.thread, only_for)
    assert (card.text, card.updates) == ("Scheduled", 0)


async def test_a_reply_that_cannot_be_delivered_goes_by_dm_and_is_logged(stage, bot, caplog):
    stage.server.spoil("respond", "404")
    assert (await stage.command("member", "list")).where == "@member"
    assert "goes by DM" in caplog.text


async def test_a_rate_limited_reply_waits_and_stays_in_its_thread(stage, bot):
    stage.server.spoil("chat.postMessage", "429:0.01")
    assert (await stage.mention("member", "list")).where == "eng"


@pytest.mark.parametrize("refused", [0, 1, 2])
async def test_nothing_on_a_card_pings(stage, bot, refused):
    loud = f"@here @channel <!everyone> {stage.tag('other')} <@&{stage.ids['team']}|team> @admin"
    mentions = (Mention(Mentioned.PERSON, stage.ids["guest"]), Mention(Mentioned.EVERYBODY, "here"))
    bot.answers(Card(title=loud, quote=loud, lines=((loud, Strong(loud), Code(loud)), mentions), typed=loud))
    stage.server.spoil("chat.postMessage", "invalid_blocks", times=refused)
    seen = await stage.mention("member", "list")
    assert seen.pinged == set()
    assert "@here @channel <!everyone> @other @team @admin" in seen.text
    assert "@guest@here" in seen.text
    assert ("blocks" in stage.payload(seen)) is (refused < 2)


@pytest.mark.parametrize("how", ["500", "invalid_blocks"])
async def test_a_card_whose_rich_text_is_refused_keeps_its_words_and_buttons(stage, bot, how):
    moment = Moment(datetime(2027, 3, 11, 14, tzinfo=UTC), "Thu 11 Mar")
    line = (moment, " in ", Mention(Mentioned.CHANNEL, stage.ids["eng"]), " & ", Link("post", "https://a.example/"))
    bot.answers(Card("Scheduled", lines=(line,), typed="a < b", buttons=CARD.buttons))
    stage.server.spoil("respond", how)
    card = await stage.command("member", "list")
    assert [block["type"] for block in stage.payload(card)["blocks"]] == ["section", "actions"]
    assert card.text == f"Scheduled\nThu 11 Mar in {stage.tag('eng')} & <https://a.example/|post>\n```a < b```"
    await stage.click("member", card, "Pause")
    assert bot.events[-1].action == "pause:1"


async def test_a_cards_spans_keep_their_meaning_and_plain_words_are_never_markup(stage, bot):
    moment = Moment(datetime(2027, 3, 11, 14, tzinfo=UTC), "Thu 11 Mar, 09:00")
    channel = Mention(Mentioned.CHANNEL, stage.ids["eng"])
    bot.answers(Card(lines=(("0 9 * * * & _x_", "", Code("a1"), Link("post", "https://a.example/"), moment, channel),)))
    seen = await stage.command("member", "show a1")
    assert stage.payload(seen)["blocks"][0]["elements"][0]["elements"] == [
        {"type": "text", "text": "0 9 * * * & _x_"},
        {"type": "text", "text": "a1", "style": {"code": True}},
        {"type": "link", "url": "https://a.example/", "text": "post"},
        {"type": "date", "timestamp": 1804773600, "format": "{date_long_pretty} at {time}", "fallback": moment.text},
        {"type": "channel", "channel_id": stage.ids["eng"]},
    ]


@pytest.mark.parametrize("typed", ["a ``` <b> &\n" * 300, "a ``` <b> &\n" * 3300, "🎉" * 9000], ids=len)
async def test_what_was_typed_is_handed_back_whole_however_long(stage, bot, typed):
    def handed_back():
        boxes = nodes([stage.payload(seen)["blocks"] for seen in stage.seen])
        return "".join(box["elements"][0]["text"] for box in boxes if box.get("type") == "rich_text_preformatted")

    bot.answers(Card(title="Too long", typed=typed))
    await stage.command("member", "remind me")
    await stage.until(lambda: len(handed_back()) >= len(typed))
    assert handed_back() == typed
    assert {(seen.where, seen.only_for) for seen in stage.seen} == {("eng", "member")}
