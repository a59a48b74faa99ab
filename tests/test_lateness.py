"""The late policy, and what an author hears of missed slots."""

from datetime import timedelta

import pytest

from tests.bot import START, id_in, on

pytestmark = on("slack")


@pytest.mark.parametrize(
    ("when", "policy", "down", "sent"),
    [
        ("in 1 hour", "default", {"days": 90}, True),
        ("in 1 hour", "never", {"hours": 1, "minutes": 2}, False),
        ("in 1 hour", "never", {"hours": 1, "seconds": 20}, True),
        ("in 1 hour", "2 hours", {"hours": 2, "minutes": 59}, True),
        ("in 1 hour", "limit two hours", {"hours": 3}, False),
        ("every day at 3:20pm", "default", {"hours": 2, "minutes": 59}, True),
        ("every day at 3:20pm", "default", {"hours": 3}, False),
        ("every day at 3:20pm", "always", {"days": 400, "hours": 20}, True),
    ],
)
async def test_a_late_slot_is_sent_only_within_its_policy(stage, bot, when, policy, down, sent):
    id = id_in(await stage.command("member", f'remind #eng {when} "tick"'))
    assert ("Sent late" in (await stage.command("member", f"edit {id} late {policy}")).text) == (policy != "default")
    await bot.advance(**down)
    assert (len(stage.posts("eng")), (await bot.outcomes())[-1]) == ((1, "succeeded") if sent else (0, "missed"))


@pytest.mark.parametrize("policy", ["", "sometimes", "March", "5 seconds"])
async def test_a_policy_that_is_none_is_refused(stage, bot, policy):
    id = id_in(await stage.command("member", 'remind #eng in 1 hour "tick"'))
    await stage.command("member", f"edit {id} late never")
    assert "not a late policy" in (await stage.command("member", f"edit {id} late {policy}")).text
    assert (await bot.only()).late_limit == 0


@pytest.mark.parametrize(("hours", "calls"), [(23, 1), (24, 0)])
async def test_a_prompt_may_be_a_day_late_and_past_that_costs_nothing(stage, bot, model, hours, calls):
    await stage.command("owner", "prompt every Wednesday at 3:20pm: say hello")
    await bot.advance(hours=1 + hours)
    assert len(model.requests) == calls


async def test_a_queued_prompt_is_judged_again_before_it_starts(stage, bot, model):
    await stage.command("owner", "prompt every Wednesday at 3:20pm: say hello")
    await bot.claimer.step(START + timedelta(hours=1))
    bot.now += timedelta(days=2)
    await bot.worker.step(bot.now)
    await bot.advance()
    assert (model.requests, await bot.outcomes()) == ([], ["missed"])


async def test_one_outage_gives_one_row_for_each_span_and_one_notice_for_each_author(stage, bot, monkeypatch):
    monkeypatch.setattr("whenbot.engine.claimer.BATCH", 2)
    for n, person in enumerate(["member"] * 7 + ["admin"]):
        await stage.command(person, f'remind #eng every hour "tick {n}"')
    await bot.restart(hours=5, minutes=40)
    await bot.advance()
    assert await bot.outcomes() == ["missed"] * 8
    (notice,), (_,) = stage.posts("@member"), stage.posts("@admin")
    assert (len(notice.buttons), "2 more" in notice.text) == (5, True)
    assert "up to Wed 11 Feb, 7:20pm" in (await stage.command("admin", "history")).text


async def test_a_platform_s_outage_ends_with_no_flood_and_one_notice(stage, bot):
    await stage.command("member", 'remind #eng every 10 minutes "tick"')
    stage.fail_posts("service_unavailable", times=1000)
    for _ in range(12):
        await bot.advance(minutes=5)
    stage.server._spoilers.clear()
    await bot.advance(minutes=5)
    await bot.advance(minutes=5)
    assert await bot.outcomes() == ["missed"] * 6 + ["succeeded"]
    assert (len(stage.posts("eng")), len(stage.posts("@member"))) == (1, 1)
    assert "service_unavailable" in (await stage.command("member", "history")).text


async def test_a_backlog_behind_a_broken_token_sends_only_its_newest_slot(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every 5 minutes "tick"'))
    await stage.command("member", f"edit {id} late always")
    stage.fail_posts("invalid_auth", times=1000)
    for _ in range(6):
        await bot.advance(minutes=5)
    stage.server._spoilers.clear()
    await bot.advance(minutes=4)
    assert len(stage.posts("eng")) == 1


async def test_a_clock_that_jumps_a_month_ahead_and_is_put_right_silences_nothing(stage, bot):
    await stage.command("member", 'remind #eng every day at 3:20pm "tick"')
    await bot.advance(days=30)
    await bot.advance(days=-30)
    before = len(stage.posts("eng"))
    await bot.advance(hours=1)
    await bot.advance(days=1)
    assert len(stage.posts("eng")) == before + 2


async def test_a_clock_that_jumps_repeats_and_loses_nothing(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    for hours in (1, -1, 1, 1):
        await bot.advance(hours=hours)
    assert (len(stage.posts("eng")), await bot.outcomes()) == (2, ["succeeded"] * 2)
