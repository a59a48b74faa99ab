"""Caps on a run, a schedule's month and the day. The scripted model has no price, so $3 and $15 a million count."""

import asyncio
from datetime import timedelta

import pytest

from tests.bot import id_in, on
from tests.stages.model import Call
from whenbot.store import charges

slack = on("slack")
DOLLAR = (300_000, 6_667)  # tokens in and out
LOOP = Call("search_memory", {})


async def spent_today(bot):
    return await bot.database.read(charges.of_day, False, bot.now - timedelta(hours=12), bot.now)


async def test_a_budgeted_digest_shows_its_spend_stops_at_the_cap_and_says_so_once(stage, bot, model):
    card = await stage.command("owner", "prompt every day at 3pm in #eng: summarise #support, at most $3 a month")
    assert "$0 of $3 this month" in card.text
    model.usage = DOLLAR
    await bot.advance(minutes=40)
    assert model.told("user") == "summarise #support"
    shown = (await stage.command("owner", f"show {id_in(card)}")).text
    assert "$1 of $3 this month. The whole month would take about $18" in shown
    assert "306,667 tokens, about $1" in (await stage.command("owner", "history")).text
    for _ in range(9):
        await bot.advance(days=1)
    assert (len(model.requests), await bot.outcomes()) == (3, ["succeeded"] * 3 + ["skipped"] * 7)
    (notice,) = stage.posts("@owner")
    assert "budget of $3 for February" in notice.text
    await bot.advance(days=9)
    assert ((await bot.outcomes())[-1], (await bot.only()).status) == ("succeeded", "active")


@slack
async def test_the_day_s_cap_is_on_by_default_across_schedules_and_told_once(stage, bot, model):
    for n in range(6):
        await stage.command("owner", f"prompt every 10 minutes: say hello {n}")
    await bot.configure("[limits]\nat_once = 1")
    model.usage = DOLLAR
    for _ in range(3):
        await bot.advance(minutes=10)
    assert (len(model.requests), len(stage.posts("@owner", "Today's model budget of $10"))) == (10, 1)
    await stage.command("owner", "prompt in 1 minute: this one is not coming back")
    await bot.advance(minutes=1)
    assert "tries it again" in (await stage.post("@owner", "not coming back")).text
    await bot.advance(hours=10)
    assert len(model.requests) == 16


@slack
@pytest.mark.parametrize(
    ("toml", "usage", "requests", "limit"),
    [
        ("", (150_000, 3_333), 3, "500,000 tokens"),
        ("", (1_000, 40_000), 4, "limit of $2"),
        ("[agents.default]\nlimits = { requests = 4 }", None, 4, "4 requests"),
        ("[agents.default]\nlimits = { run = 0.03 }", None, None, "limit of $0.03"),
        ("[agents.default]\nprice = { input = 1000, output = 1 }", (600, 0), 3, "limit of $2"),
    ],
)
async def test_a_looping_run_is_stopped_whatever_the_server_reports(stage, bot, model, toml, usage, requests, limit):
    await bot.configure(toml)
    await stage.command("owner", "prompt every hour: say hello")
    model.usage, model.otherwise = usage, LOOP
    await bot.advance(hours=1)
    assert len(model.requests) == requests if requests else 1 < len(model.requests) < 25
    assert limit in (await stage.post("@owner")).text


@slack
async def test_a_reply_may_be_only_as_long_as_the_budget_can_pay_for(stage, bot, model):
    await stage.command("owner", "prompt every hour (budget $0.05): say hello")
    await bot.advance(hours=1)
    longest = model.requests[0].get("max_tokens") or model.requests[0]["max_completion_tokens"]
    assert 1_000 < longest < 0.05 / 15e-6


@slack
async def test_spend_is_reserved_before_the_request_and_a_run_waits_for_room(stage, bot, model):
    await bot.configure("[limits]\nday = 0.2")
    for n in range(2):
        await stage.command("owner", f"prompt in 1 hour: say hello {n}")
    model.script.append(gate := asyncio.Event())
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    await bot.worker.step(bot.now)
    await model.asked.wait()
    assert 0.12 < (await spent_today(bot)).reserved < 0.2
    gate.set()
    await bot.advance()
    today = await spent_today(bot)
    assert (await bot.outcomes(), today.reserved, today.spent) == (["succeeded"] * 2, 0, pytest.approx(0.0012))


@slack
async def test_a_refused_request_costs_nothing_and_one_cut_off_counts_in_full(stage, bot, model):
    await stage.command("owner", "prompt every hour (timeout 1 second): say hello")
    model.script += [400, asyncio.Event()]
    await bot.advance(hours=1)
    assert (await spent_today(bot)).spent == 0
    await bot.advance(hours=1)
    assert (await spent_today(bot)).spent > 0.12
    assert await bot.outcomes() == ["failed", "timed_out"]
    assert "had not finished after 1 second" in stage.posts("@owner")[-1].text


@slack
async def test_sub_agents_spend_their_parent_s_budget(stage, bot, model):
    await stage.command("owner", "prompt every hour: plan the week")
    model.script.append(Call("delegate_tasks", {"tasks": [{"name": "a", "task": "loop"}] * 10}))
    model.usage, model.otherwise = (1_000, 8_000), LOOP
    await bot.advance(hours=1)
    assert (await spent_today(bot)).spent <= 2
    assert "limit of $2" in (await stage.post("@owner")).text


@slack
async def test_only_so_many_turns_run_at_once_and_a_conversation_does_not_wait_for_them(stage, bot, model):
    await bot.configure("[limits]\nat_once = 2")
    for n in range(3):
        await stage.command("owner", f"prompt in 1 hour: say hello {n}")
    model.otherwise = lambda request: "Hi." if "how are you" in str(request) else asyncio.Event()
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    await bot.worker.step(bot.now)
    await bot.worker.step(bot.now)
    busy = set(bot.worker.turns.values())
    bot.changed.clear()
    await stage.dm("owner", "how are you", answered=False)
    await bot.changed.wait()
    await bot.worker.step(bot.now)
    await asyncio.gather(*set(bot.worker.turns.values()) - busy)
    await bot.deliver()
    assert (len(busy), stage.posts("@owner")[0].body) == (2, "Hi.")
