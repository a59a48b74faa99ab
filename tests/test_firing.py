"""Claiming slots and emptying the outbox, through outages and crashes."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import text

from tests.bot import START, id_in, on
from whenbot.engine.claimer import Claimer
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.store import schedules
from whenbot.store.database import Database

ONCE = 'remind #eng in 1 hour "tick"'


async def test_a_one_off_that_fell_due_during_an_outage_is_sent_marked_late(stage, bot):
    await stage.command("member", ONCE)
    await bot.restart(days=3, hours=1)
    await bot.advance()
    (post,) = stage.posts("eng")
    assert post.body == "tick"
    assert "3 days late" in post.text


@pytest.mark.parametrize(("minutes", "outcomes"), [(10, ["missed", "succeeded"]), (40, ["missed"])])
async def test_a_repeat_sends_only_its_newest_slot_and_reports_the_rest(stage, bot, minutes, outcomes):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.restart(days=400, minutes=minutes)
    await bot.advance()
    assert (await bot.outcomes(), len(stage.posts("eng"))) == (outcomes, len(outcomes) - 1)
    assert (await bot.only()).next_slot == START + timedelta(days=400, hours=1)
    (notice,) = stage.posts("@member")
    await stage.click("member", notice, "Run now")
    await bot.advance()
    assert len(stage.posts("eng")) == len(outcomes)


@on("slack")
async def test_two_processes_claim_a_slot_once(stage, bot):
    await stage.command("member", ONCE)
    second = Database(bot.settings.database)
    due = START + timedelta(hours=1)
    await asyncio.gather(bot.claimer.step(due), Claimer(second, bot.settings, "slack").step(due))
    second.close()
    await bot.advance(hours=1)
    assert len(stage.posts("eng")) == 1


@on("slack")
async def test_stop_takes_back_a_last_message_that_was_claimed_ahead(stage, bot):
    await stage.command("member", f'remind {stage.tag("other")} and {stage.tag("admin")} every hour 2 times "tick"')
    await bot.advance(hours=1)
    await bot.advance(hours=1, seconds=-2)
    await stage.click("other", stage.posts("@other")[0], "Stop")
    await bot.advance(seconds=2)
    assert (len(stage.posts("@other")), len(stage.posts("@admin"))) == (1, 2)


@on("slack")
async def test_a_slot_that_has_run_is_not_run_again_and_holds_up_no_other(stage, bot):
    first = id_in(await stage.command("member", ONCE))
    await stage.command("member", 'remind #eng in 2 hours "tock"')
    await bot.advance(hours=1)
    await bot.database.write(schedules.set_columns, [first], next_slot=bot.now, status="active")
    await bot.advance(hours=1)
    assert [post.body for post in stage.posts("eng")] == ["tick", "tock"]


@on("slack")
@pytest.mark.parametrize(
    "damage", ["UPDATE schedule SET rule_json = '{' WHERE id = :id", "DELETE FROM place WHERE schedule_id = :id"]
)
async def test_a_row_that_cannot_be_read_is_paused_and_stops_no_other(stage, bot, damage):
    broken = id_in(await stage.command("member", 'remind #eng in 1 hour "broken"'))
    await stage.command("member", ONCE)
    await bot.database.write(lambda connection: connection.execute(text(damage), {"id": broken}))
    await bot.advance(hours=1)
    assert [post.body for post in stage.posts("eng")] == ["tick"]
    assert f"I paused {broken}" in (await stage.post("@member")).text
    for typed in ("list", "history", f"cancel {broken}"):
        assert broken in (await stage.command("member", typed)).text


@on("slack")
async def test_a_rate_limit_holds_its_channel_in_order_and_no_other(stage, bot):
    for words in ("first", "second"):
        await stage.command("member", f'remind #eng in 1 hour "{words}"')
        bot.now += timedelta(microseconds=1)
    stage.fail_posts("429:30")
    await bot.advance(hours=1)
    await stage.command("member", 'remind #support in 5 seconds "elsewhere"')
    await bot.advance(seconds=29)
    assert (stage.posts("eng"), await bot.outcomes()) == ([], ["delivering", "delivering", "succeeded"])
    await bot.restart(seconds=1)
    await bot.advance()
    assert [post.body for post in stage.posts("eng")] == ["first", "second"]


@pytest.mark.parametrize("how", ["lost", "500"])
async def test_a_post_of_unknown_fate_arrives_once(stage, bot, how):
    await stage.command("member", ONCE)
    stage.fail_posts(how)
    await bot.advance(hours=1)
    await bot.advance(seconds=13)
    assert (len(stage.posts("eng")), await bot.outcomes()) == (1, ["succeeded"])


async def test_a_crash_between_the_post_and_its_receipt_repeats_nothing(stage, bot):
    await stage.command("member", ONCE)
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    await bot.outbox.step(bot.now)
    await stage.post("eng")
    await bot.restart(seconds=12)
    await bot.advance()
    assert await bot.outcomes() == ["delivering"]
    await bot.advance(seconds=1)
    assert (len(stage.posts("eng")), await bot.outcomes()) == (1, ["succeeded"])


@on("slack")
async def test_a_post_that_cannot_be_looked_for_is_sent_again_and_history_says_so(stage, bot):
    await stage.command("member", ONCE)
    stage.fail_posts("lost")
    stage.server.spoil("conversations.history", "missing_scope")
    await bot.advance(hours=1)
    await bot.advance(seconds=13)
    assert len(stage.posts("eng")) == 2
    assert "twice" in (await stage.command("member", "history")).text


@on("discord")
async def test_a_split_message_resumes_at_the_part_that_failed(stage, bot):
    words = [f"w{n:04}" for n in range(650)]
    await stage.command("member", f'remind #eng in 1 hour "{" ".join(words)}"')
    send = bot.adapter.send

    async def refusing_the_second_part_once(address, post, key, part, first):
        if part == 1:
            bot.adapter.send = send
            raise PlatformError(Fault.RETRY, "Not now.")
        return await send(address, post, key, part, first)

    bot.adapter.send = refusing_the_second_part_once
    await bot.advance(hours=1)
    assert await bot.outcomes() == ["delivering"]
    await bot.advance(seconds=1)
    assert " ".join(post.body for post in stage.posts("eng")).split() == words
    assert await bot.outcomes() == ["succeeded"]


async def test_a_repeat_whose_channel_is_gone_is_paused_and_its_author_told(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    stage.delete_channel("eng")
    await bot.advance(hours=1)
    schedule = await bot.only()
    assert (schedule.status, await bot.outcomes()) == ("paused", ["failed"])
    assert schedule.reason in (await stage.post("@member", "I paused")).text


async def test_a_one_off_that_fails_comes_back_to_its_author(stage, bot):
    await stage.command("member", 'remind #eng in 1 hour "the only copy"')
    stage.delete_channel("eng")
    await bot.advance(hours=1)
    assert list((await stage.post("@member", "the only copy")).buttons) == ["Retry"]


@on("discord")
async def test_a_notice_that_cannot_be_delivered_shows_in_the_list(stage, bot):
    await stage.command("closed", 'remind #support every hour "tick"')
    stage.delete_channel("support")
    await bot.advance(hours=1)
    assert "I paused" in (await stage.command("closed", "list")).text


@on("slack")
async def test_a_broken_token_pauses_nothing_and_the_post_waits(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    stage.fail_posts("invalid_auth")
    await bot.advance(hours=1)
    assert ((await bot.only()).status, stage.posts("eng")) == ("active", [])
    await bot.advance(seconds=1)
    assert len(stage.posts("eng")) == 1
