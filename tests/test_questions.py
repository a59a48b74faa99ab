"""Requests that need an answer before they can be saved."""

from datetime import UTC, datetime

import pytest

from tests.bot import on


async def test_an_unclear_hour_is_asked_and_the_answer_survives_a_restart(stage, bot):
    question = await stage.command("member", "remind me tomorrow at 7 to renew the cert")
    assert (list(question.buttons), await bot.stored()) == (["7am", "7pm"], [])
    await bot.restart(hours=12)  # past midnight, and tomorrow is still the day that was meant
    card = await stage.click("member", question, "7pm")
    assert card is question
    assert (await bot.only()).next_slot == datetime(2026, 2, 13, 0, 0, tzinfo=UTC)


async def test_tomorrow_typed_in_the_small_hours_can_be_changed_to_today(stage, bot):
    assert "I meant today" not in (await stage.command("admin", "remind me tomorrow at 9am to go")).buttons
    await bot.advance(hours=11)  # 1:20am
    card = await stage.command("member", "remind me tomorrow at 8am to go")
    await stage.click("member", card, "I meant today")
    assert list(card.buttons) == ["Run now", "Pause", "Edit", "Cancel"]
    assert [schedule.next_slot for schedule in await bot.stored()] == [
        datetime(2026, 2, 12, hour, tzinfo=UTC) for hour in (13, 14)
    ]


async def test_only_the_asker_can_answer_and_only_once(stage, bot):
    question = await stage.mention("member", "remind me tomorrow at 7 to renew the cert")
    buttons = dict(question.buttons)
    assert (await stage.click("other", question, "7am")).private
    assert await bot.stored() == []
    await stage.click("member", question, "7am")
    question.buttons = buttons  # a client that has not yet drawn the update
    assert "already been answered" in (await stage.click("member", question, "7pm")).text
    assert len(await bot.stored()) == 1


async def test_an_expired_question_hands_the_request_back(stage, bot):
    question = await stage.command("member", "remind me on March 20 at 7 to renew the cert")
    await bot.advance(days=1, seconds=1)
    reply = await stage.click("member", question, "7am")
    assert "expired" in reply.text
    assert "renew the cert" in reply.text
    assert await bot.stored() == []


@pytest.mark.parametrize(
    ("label", "kinds"), [("Send these words", ["message"]), ("Run as a prompt", ["prompt"]), ("Never mind", [])]
)
async def test_an_unclear_kind_is_asked(stage, bot, label, kinds):
    question = await stage.command("owner", "every Friday at 3pm summarise #support")
    await stage.click("owner", question, label)
    assert [schedule.kind for schedule in await bot.stored()] == kinds


async def test_a_member_is_not_offered_a_prompt(stage, bot):
    question = await stage.command("member", "every Friday at 3pm summarise #support")
    assert list(question.buttons) == ["Send these words", "Never mind"]


@on("slack")
async def test_the_zone_comes_from_the_profile_until_one_is_set(stage, bot):
    assert "America/New_York" in (await stage.command("other", "remind me tomorrow at 9am to go")).text
    await stage.command("other", "timezone tokyo")
    assert "Asia/Tokyo" in (await stage.command("other", "remind me tomorrow at 9am to go")).text


@on("discord")
@pytest.mark.parametrize("answer", ["button", "command", "city in a DM"])
async def test_the_zone_is_asked_once_and_the_request_is_finished(stage, bot, answer):
    assert "Scheduled" in (await stage.command("other", "remind me in 5 minutes to look")).text
    question = await stage.command("other", 'remind here tomorrow at 9am "hello"')
    assert "time zone" in question.text
    if answer == "button":
        card = await stage.click("other", question, "Berlin")
    else:
        card = await (stage.command("other", "timezone Berlin") if answer == "command" else stage.dm("other", "Berlin"))
    assert "Europe/Berlin" in card.text
    await bot.advance(hours=12, minutes=40)
    assert [post.body for post in stage.posts("eng")] == ["hello"]
    assert "Scheduled" in (await stage.command("other", "remind me tomorrow at 9am to go")).text


async def test_an_unknown_zone_changes_nothing(stage, bot):
    assert "Atlantis" in (await stage.command("member", "timezone Atlantis")).text
    assert "America/New_York" in (await stage.command("member", "timezone")).text
