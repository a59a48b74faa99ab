"""Retries, notices and pauses; and changes to a run that is waiting."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from unittest.mock import patch

import pytest

from tests.bot import id_in, on
from tests.stages.model import Call
from tests.test_prompts import begin_a_turn
from whenbot.config.errors import StoreUnavailable
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.store import runs, schedules

slack = on("slack")


@slack
async def test_a_transient_failure_is_retried_with_back_off_and_all_of_it_is_counted(stage, bot, model):
    await stage.command("owner", "prompt every hour: summarise #support")
    model.script += [Call("read_channel", {"channel": "support"}), 503, 429]
    await bot.advance(hours=1)
    await bot.restart(seconds=14)
    for seconds, requests in ((0, 2), (1, 3), (59, 3), (1, 4)):
        await bot.advance(seconds=seconds)
        assert len(model.requests) == requests
    (past,) = await bot.database.read(runs.history, schedules.Scope(), None, None)
    assert (past.run.outcome, past.explanation, past.spent.input_tokens) == ("succeeded", "", 200)
    assert stage.posts("@owner") == []


@slack
async def test_no_retry_is_made_past_the_next_slot(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every minute: say hello"))
    await stage.command("owner", f"edit {id} late always")
    model.otherwise = 503
    await bot.advance(minutes=1)
    await bot.advance(seconds=15)
    assert (len(model.requests), await bot.outcomes()) == (2, ["failed"])


@slack
async def test_a_one_off_that_finally_fails_comes_back_with_its_text(stage, bot, model):
    await stage.command("owner", "prompt in 1 hour: write a haiku")
    model.otherwise = 500
    for _ in range(5):
        await bot.advance(hours=1)
    (notice,) = stage.posts("@owner", "write a haiku")
    assert len(model.requests) == 4
    model.otherwise = "Done"
    await stage.click("owner", notice, "Retry")
    await bot.advance()
    assert await bot.outcomes() == ["failed", "succeeded"]


@slack
async def test_each_cause_is_told_once_and_so_is_the_recovery(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every hour: say hello"))
    model.script += [401, 404, 401]
    for _ in range(3):
        await bot.advance(hours=1)
    assert "last 3 runs failed" in (await stage.command("owner", f"show {id}")).text
    await bot.advance(hours=1)
    await bot.advance(hours=1)
    key, name, recovery = stage.posts("@owner")
    assert ("key" in key.text, "WHENBOT_MODEL" in name.text, "working again" in recovery.text) == (True, True, True)
    assert "failed" not in (await stage.command("owner", f"show {id}")).text


@slack
async def test_a_result_that_is_refused_every_time_is_not_paid_for_without_end(stage, bot, model):
    await stage.command("owner", "prompt every hour: say hello")
    for _ in range(7):
        stage.server._spoilers.clear()
        stage.fail_posts("msg_too_long", times=2)  # formatted, and as plain text
        await bot.advance(hours=1)
    assert (len(model.requests), (await bot.only()).status, len(stage.posts("@owner"))) == (5, "paused", 2)


@slack
async def test_a_broken_installation_makes_a_prompt_wait_and_shows_in_health(stage, bot, model):
    await stage.command("owner", "prompt in 1 hour: say hello")
    await stage.command("member", 'remind #support in 1 hour "tick"')
    token, stage.server.tokens["bot"] = stage.server.tokens["bot"], "xoxb-another"
    for _ in range(8):
        await bot.advance(hours=1)
    problems = [what for _, what, _ in await bot.operations.views.problems(bot.now)]
    assert (model.requests, sum("SLACK_BOT_TOKEN" in what for what in problems)) == ([], 2)
    stage.server.tokens["bot"] = token
    await bot.advance(minutes=5)
    assert (await bot.outcomes(), await bot.operations.views.problems(bot.now)) == (["succeeded"] * 2, [])


@slack
@pytest.mark.parametrize(
    ("when", "typed", "posts"),
    [
        ("in 1 hour", 'edit {} "tock"', [("eng", "tock")]),
        ("in 1 hour", "edit {} #support", [("support", "tick")]),
        ("in 1 hour", "edit {} in 1 day", []),
        ("every hour", "cancel {}", []),
        ("every hour", "pause {}", []),
    ],
)
async def test_a_change_reaches_a_post_that_is_waiting(stage, bot, when, typed, posts):
    id = id_in(await stage.command("member", f'remind #eng {when} "tick"'))
    stage.fail_posts("429:30")
    await bot.advance(hours=1)
    await stage.command("member", typed.format(id))
    await bot.advance(seconds=30)
    assert [(seen.where, seen.body) for seen in stage.seen if seen.body] == posts
    assert await bot.outcomes() == ["succeeded" if posts else "cancelled"]


@slack
async def test_a_one_off_whose_post_is_waiting_can_be_paused(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng in 1 hour "tick"'))
    stage.fail_posts("429:30")
    await bot.advance(hours=1)
    assert "Resume" in (await stage.command("member", f"pause {id}")).buttons
    await bot.advance(seconds=30)
    assert stage.posts("eng") == []


@slack
async def test_cancelling_a_post_of_unknown_fate_says_that_it_may_be_out(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng in 1 hour "tick"'))
    stage.fail_posts("lost")
    await bot.advance(hours=1)
    await stage.command("member", f"cancel {id}")
    assert "may have been posted" in (await stage.command("member", "history")).text


@slack
async def test_a_prompt_is_not_paid_for_again_while_its_result_cannot_go_out(stage, bot, model):
    await stage.command("owner", "prompt every hour: say hello")
    stage.fail_posts("missing_scope", times=100)
    for _ in range(6):
        await bot.advance(hours=1)
    assert len(model.requests) == 1


@slack
async def test_a_post_that_never_arrives_is_given_up_and_frees_its_channel(stage, bot):
    await stage.command("member", 'remind #eng in 1 minute "poison"')
    await stage.command("admin", 'remind #eng every 10 minutes "tick"')
    send = bot.adapter.send

    async def choking(address, post, *which):
        if post.text == "poison":
            raise PlatformError(Fault.UNKNOWN, "It had a problem of its own.")
        return await send(address, post, *which)

    bot.adapter.send = choking
    for _ in range(24):
        await bot.advance(minutes=5)
    assert list((await stage.post("@member", "poison")).buttons) == ["Retry"]
    assert (len(stage.posts("@admin")), len(stage.posts("eng"))) == (1, 2)


@slack
async def test_many_pauses_for_one_cause_give_three_notices(stage, bot):
    for n in range(6):
        await stage.command("member", f'remind #support every hour "tick {n}"')
    stage.delete_channel("support")
    await bot.advance(hours=1)
    assert ["others that pause" in notice.text for notice in stage.posts("@member")] == [False, False, True]
    assert {schedule.status for schedule in await bot.stored()} == {"paused"}


@slack
async def test_after_an_outage_of_the_database_a_process_leaves_others_time_to_renew(stage, bot, model):
    await stage.command("owner", "prompt every 40 minutes: say hello")
    await begin_a_turn(bot, model)
    other = replace(bot.worker, turns={})
    with patch.object(bot.database, "write", side_effect=StoreUnavailable), pytest.raises(StoreUnavailable):
        await other.step(bot.now)
    for seconds in (11, 3, 3):
        bot.now += timedelta(seconds=seconds)
        await other.step(bot.now)
        await bot.worker.step(bot.now)
    assert (len(other.turns), len(bot.worker.turns), len(model.requests)) == (0, 1, 1)


async def test_a_running_turn_is_stopped_from_its_card(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every 40 minutes: say hello"))
    await begin_a_turn(bot, model)
    card = await stage.command("owner", f"show {id}")
    await stage.click("owner", card, "Stop this run")
    await bot.advance()
    assert (stage.posts("eng"), await bot.outcomes(), (await bot.only()).status) == ([], ["cancelled"], "active")
    assert "Run now" in card.buttons


@slack
async def test_an_edit_starts_a_running_turn_again_with_the_new_instruction(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every 40 minutes: say hello"))
    await begin_a_turn(bot, model)
    await stage.command("owner", f'edit {id} "say goodbye"')
    await bot.advance()
    assert (model.told("user"), len(stage.posts("eng"))) == ("say goodbye", 1)


@slack
async def test_stopping_releases_a_turn_at_once_and_uses_up_no_attempt(stage, bot, model):
    await stage.command("owner", "prompt every 40 minutes: say hello")
    await begin_a_turn(bot, model)
    await bot.worker.finish()
    await bot.restart()
    await bot.advance()
    (past,) = await bot.database.read(runs.history, schedules.Scope(), None, None)
    assert (past.run.outcome, past.run.interruptions) == ("succeeded", None)


@slack
async def test_a_result_is_kept_while_the_database_is_away(stage, bot, model):
    await stage.command("owner", "prompt every 40 minutes: say hello")
    gate = await begin_a_turn(bot, model)
    write = bot.database.write

    async def away_once(*_):
        bot.database.write = write
        raise StoreUnavailable("It is away.")

    bot.database.write = away_once
    gate.set()
    await asyncio.gather(*bot.worker.turns.values())
    await bot.advance()
    assert (len(model.requests), len(stage.posts("eng"))) == (1, 1)


@slack
async def test_a_process_that_has_lost_its_lease_begins_no_send(stage, bot, monkeypatch):
    await stage.command("member", 'remind #eng in 1 hour "tick"')
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    with monkeypatch.context() as frozen:
        frozen.setattr("whenbot.engine.outbox._START_WITHIN", 0)
        await bot.outbox.step(bot.now)
        await bot.outbox.finish(lambda: bot.now)
    assert stage.posts("eng") == []
    await bot.advance()
    assert len(stage.posts("eng")) == 1
