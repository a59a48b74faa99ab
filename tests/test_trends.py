"""Trends and metrics, and the roll-ups behind them."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select, update

from tests.bot import START, on
from tests.rows import HOUR, Rows
from whenbot.config.errors import BadInput, NotAllowed
from whenbot.engine.bookkeeper import LAG, Bookkeeper
from whenbot.schedules.administration import Administration
from whenbot.schedules.reports import report
from whenbot.schedules.trends import trends
from whenbot.store import rollups, runs, tables, watermarks
from whenbot.store.charges import Spent
from whenbot.store.columns import first_id_at
from whenbot.store.pruning import prune
from whenbot.store.states import GateAnswer, Outcome

SECOND, DAY = timedelta(seconds=1), timedelta(days=1)
pytestmark = on("slack")


@pytest.fixture
def rows(bot):
    return Rows(bot)


async def ask(rows, who=None, days=7, now=START):
    return await trends(rows.database, await rows.actor(who), days, now)


async def ready(rows, now=START):
    return [(one, await rows.database.read(rollups.ready, one, "g", now)) for one in rollups.SOURCES]


async def roll_up(rows, now=START, found=None):
    for source, ids in found or await ready(rows, now):
        if ids:
            await rows.database.write(rollups.advance, source, ids, now)


async def uncounted(rows):
    return await rows.database.read(watermarks.uncounted, tables.run)


async def scrape(web, who="operator"):
    text = (await (await web.program(who)).get("/metrics")).raise_for_status().text
    samples = (one for family in text_string_to_metric_families(text) for one in family.samples)
    return {(one.name.removeprefix("whenbot_"), *sorted(one.labels.values())): one.value for one in samples}


async def test_each_day_has_its_outcomes_lateness_spend_and_turns(rows):
    schedule = await rows.schedule()
    for n in range(100):
        slot = START - DAY + n * SECOND
        await rows.run(schedule, slot=slot, started_at=slot + (0.12 if n < 98 else 40) * SECOND)
    await rows.charge(schedule.id, 0.1, run_id=(failed := await rows.run(schedule, "failed")))
    await rows.charge(schedule.id, 0.2, run_id=failed, assumed=True)
    await rows.charge(schedule.id, 8, open_until=START + SECOND)
    await rows.run(schedule, None)
    await rows.run(schedule, slot=START - 3 * DAY)
    found = await ask(rows, days=3)
    empty, yesterday, today = found.days
    assert (empty.runs, empty.median_lateness, today.day, found.total.runs) == (0, None, START.date(), 101)
    assert (yesterday.median_lateness, yesterday.p99_lateness) == (0.15 * SECOND, 50 * SECOND)
    assert (today.outcomes["failed"], today.turns, today.spent) == (1, 1, Spent(200, 20, 0.3, True))


async def test_turns_saved_are_those_of_the_report(rows):
    for kind in ("prompt", "routine", "flow"):
        schedule = await rows.schedule(kind)
        for answer in GateAnswer:
            await rows.run(schedule, gate=answer)
    made = await report(rows.database, rows.views, await rows.actor(), 7, START)
    assert (await ask(rows)).total.turns_saved == sum(one.figures.turns_saved for one in made.by_agent) == 6


async def test_an_outsider_and_a_period_that_makes_no_sense_are_refused(rows):
    with pytest.raises(NotAllowed):
        await ask(rows, "outsider")
    with pytest.raises(BadInput, match="from 1 to"):
        await ask(rows, days=10**9)


@pytest.mark.parametrize("seed", range(3))
async def test_roll_ups_equal_a_direct_count_whatever_the_order_of_events(bot, rows, monkeypatch, seed):
    monkeypatch.setattr(rollups, "BATCH", 4)
    dice, database = random.Random(seed), rows.database
    seen_by = {
        (await rows.schedule("message", "member", private=False)).id: (None, "admin", "member"),
        (await rows.schedule("message", "member", "secret")).id: (None, "member"),
        (await rows.schedule("message", "admin", private=False)).id: (None, "admin"),
        (await rows.schedule("message", "admin", "secret")).id: (None, "admin"),
        (await rows.schedule(private=False)).id: (None, "admin"),
        (await rows.schedule()).id: (None,),
        (await rows.schedule("message", "member", private=False, workspace="elsewhere")).id: (None,),
    }
    stored, running, stale = await bot.stored(), [], None
    expected = {who: Counter() for who in (None, "admin", "member")}

    def expect(schedule, at, what):
        for who in seen_by[schedule.id]:
            expected[who][at.date(), what] += 1

    for n in range(120):
        one, at, outcome = dice.choice(stored), START - dice.randrange(5) * DAY - n * SECOND, dice.choice(list(Outcome))
        match dice.choice(["run", "run", "begin", "finish", "charge", "roll", "look", "race", "prune"]):
            case "run":
                await rows.run(one, outcome, slot=at)
                expect(one, at, outcome)
            case "begin":
                running.append((one, at, await rows.run(one, None, slot=at)))
            case "finish" if running:
                one, at, id = running.pop(dice.randrange(len(running)))
                await database.write(runs.finish, [id], outcome, "", START)
                expect(one, at, outcome)
            case "charge":
                await rows.charge(one.id, 1, at=at)
                expect(one, at, "dollars")
            case "roll":
                await roll_up(rows)
            case "look":
                stale = await ready(rows)
            case "race":  # another process, which looked some time ago
                await roll_up(rows, found=stale)
            case "prune":
                await prune_runs(bot, dice)
        for who in expected if n % 20 == 19 else ():
            days = (await ask(rows, who)).days
            found = {(day.day, what): count for day in days for what, count in day.outcomes.items()}
            assert +Counter(found | {(day.day, "dollars"): day.spent.dollars for day in days}) == expected[who]
    while any(ids for _, ids in await ready(rows)):
        await roll_up(rows)
    assert await uncounted(rows) == {id for _, _, id in running}


async def prune_runs(bot, dice):
    """Ages some, so that they go while the roll-ups of their day stay."""
    old = [one.run.id for one in await bot.runs() if one.run.outcome and dice.random() < 0.3]
    ageing = update(tables.run).where(tables.run.c.id.in_(old)).values(finished_at=START - 9 * DAY)
    await bot.database.write(lambda connection: connection.execute(ageing))
    await prune(bot.database, 5 * DAY, START)


async def test_a_skip_counts_only_once_it_can_no_longer_be_undone(rows):
    schedule = await rows.schedule()
    for hours in (1, 2):
        await rows.run(schedule, "skipped", slot=START + hours * HOUR)
    await roll_up(rows)
    await rows.database.write(runs.unskip, schedule.id, START + HOUR)
    await roll_up(rows, START + 3 * HOUR)
    assert ((await ask(rows, now=START + 3 * HOUR)).total.runs, await uncounted(rows)) == (1, set())


async def test_runs_are_still_counted_once_after_the_clock_is_set_back(bot, rows):
    schedule = await rows.schedule()
    id, ahead = await rows.run(schedule), first_id_at(datetime.now(UTC) + DAY) + "0" * 8
    await rows.database.write(lambda db: db.execute(update(tables.run).filter_by(id=id).values(id=ahead)))
    await roll_up(rows)
    await bot.restart()
    await (rows := Rows(bot)).run(schedule, slot=START)
    assert (await ask(rows)).total.runs == 2
    await roll_up(rows)
    assert ((await ask(rows)).total.runs, await uncounted(rows)) == (2, set())


async def test_the_bookkeeper_leaves_the_newest_runs_and_rests_between_batches_while_posts_wait(rows, monkeypatch):
    monkeypatch.setattr(rollups, "BATCH", 2)
    schedule, began = await rows.schedule("message"), rows.database.now()
    made = [await rows.run(schedule) for _ in range(5)]
    keeper, now = Bookkeeper(rows.database), rows.database.now() + LAG + HOUR
    await keeper.step(began)
    assert await uncounted(rows) == set(made)
    assert await keeper.step(now) == now
    await rows.delivery(None, START, "pending")
    assert await keeper.step(now) == await keeper.step(now) > now
    assert await uncounted(rows) == {made[-1]}


async def test_erasing_a_person_takes_their_id_from_the_roll_ups_and_lowers_no_counter(bot, stage, rows, web):
    schedule, member = await rows.schedule("message", "member", private=False), stage.ids["member"]
    await rows.run(schedule)
    await roll_up(rows)
    await rows.run(schedule)
    before = await scrape(web)
    await Administration(bot.operations).erasure.erase(await rows.actor("owner"), "slack", member, START)
    assert member not in str(await rows.database.read(lambda db: db.execute(select(tables.rollup)).all()))
    assert (await scrape(web), (await ask(rows, "admin")).total.runs, await bot.runs()) == (before, 2, [])


async def test_counters_outlive_the_history_and_the_roll_ups_of_each_day(rows, web):
    schedule = await rows.schedule("message")
    await rows.run(schedule, "missed")
    await rows.charge(schedule.id, 2)
    before = await scrape(web)
    await prune(rows.database, DAY, START + 400 * DAY)
    left = await rows.database.read(lambda db: db.scalar(select(func.count()).select_from(tables.rollup)))
    assert (await scrape(web), before["spend_dollars_total",], left) == (before, 2, 1)


async def test_metrics_give_outcomes_lateness_and_the_outbox(bot, rows, web):
    for hours in (1, 2):
        await rows.schedule("message", next_slot=START + hours * HOUR, checked_at=START)
    await bot.advance(hours=1, seconds=2)
    bot.now += HOUR
    await bot.claimer.step(bot.now)
    found = await scrape(web, "owner")
    assert [found["runs_total", *sorted(["message", "slack", one])] for one in ("succeeded", "failed")] == [1, 0]
    assert [found["lateness_seconds_bucket", top, "message", "slack"] for top in ("1.0", "3.0", "+Inf")] == [0, 1, 1]
    assert found["lateness_seconds_sum", "message", "slack"] == 2
    assert (found["outbox_depth", "slack"], found["outbox_oldest_wait_seconds", "slack"]) == (2, 2)


async def test_metrics_are_for_an_owners_token_only(web):
    callers = (web.stranger(), await web.browser("owner"), await web.program("admin"))
    assert [(await one.get("/metrics")).status_code for one in callers] == [401, 401, 403]
