"""The health of each agent's routines, from rows as the engine leaves them."""

from datetime import timedelta

import pytest

from tests.bot import START, on
from tests.rows import HOUR, Rows, shown
from whenbot.cards.heartbeats import heartbeats_card
from whenbot.schedules.heartbeats import heartbeats
from whenbot.schedules.rights import OwnersOnly
from whenbot.store import schedules
from whenbot.store.states import IDLE, Outcome

terminal = on("terminal")


@pytest.fixture
def rows(bot):
    return Rows(bot)


async def ask(rows, who=None):
    return await heartbeats(rows.database, rows.views, await rows.actor(who), START)


@terminal
async def test_each_agent_with_a_live_routine_has_a_heartbeat_and_failing_ones_come_first(rows):
    usual, paused = await rows.schedule("routine"), await rows.schedule("routine", agent="ops", status="paused")
    failing = await rows.schedule("routine", agent="ops", failures=2)
    await rows.schedule("routine", agent="gone", status="cancelled")
    await rows.schedule("prompt", agent="writer")
    await rows.run(failing, "failed")
    ops, default = await ask(rows)
    assert (ops.agent, [one.schedule for one in ops.routines], len(ops.alerts)) == ("ops", [failing, paused], 1)
    assert ([one.schedule for one in default.routines], default.alerts, default.deliveries) == ([usual], (), ())
    assert (ops.totals["failed"], default.totals["failed"]) == (1, 0)


@terminal
async def test_the_card_shows_a_routines_interval_phase_times_errors_and_deliveries(rows):
    routine = await rows.schedule("routine", failures=1, next_slot=START + HOUR)
    await rows.run(routine, started_at=START - 2 * HOUR - timedelta(seconds=12), finished_at=START - 2 * HOUR)
    await rows.run(routine, "failed", reason="The model\nis busy.", transient=True, finished_at=START - HOUR)
    await rows.run(routine, None, phase="planning")
    assert shown(heartbeats_card(await ask(rows), True, START)).splitlines() == [
        "default · last 7 days: 1 delivered, 0 skipped, 1 failed",
        f"{routine.id} “keep watch” · {routine.rule.describe()} · planning now · last Wed 11 Feb, 1:20pm"
        " · next Wed 11 Feb, 3:20pm · 1 error in a row",
        "Newest first: failed, delivered (12 seconds)",
        f"Transient error in {routine.id}, Wed 11 Feb, 1:20pm: The model is busy.",
    ]


@terminal
async def test_previews_idle_checks_and_runs_for_one_person_say_nothing_of_its_health(rows):
    routine = await rows.schedule("routine")
    woken = await rows.run(routine, gate="wake", phase="acting")
    for answer in IDLE:
        await rows.run(routine, "skipped", gate=answer)
    await rows.run(routine, "failed", parent_id=woken)
    await rows.run(routine, "failed", trigger="preview")
    await rows.run(routine, None, trigger="preview", phase="sensing")
    (beat,) = await ask(rows)
    assert ([one.fate for one in beat.deliveries], beat.alerts, sum(beat.totals.values())) == (["delivered"], (), 1)
    assert (beat.routines[0].phase, beat.routines[0].last) == (None, beat.deliveries[0])


@terminal
async def test_every_outcome_of_the_week_is_delivered_skipped_or_failed(rows):
    routine = await rows.schedule("routine")
    for outcome in Outcome:
        await rows.run(routine, outcome)
    await rows.run(routine, finished_at=START - timedelta(days=8))
    (beat,) = await ask(rows)
    assert beat.totals == {"delivered": 1, "skipped": 4, "failed": 3}
    assert [one.fate for one in beat.deliveries] == ["failed", "skipped", "failed", "failed", "skipped"]
    assert [one.reason for one in beat.alerts] == ["interrupted", "timed out", "failed"]


@terminal
async def test_alerts_are_the_last_few_failures_however_many_runs_have_gone_well_since(rows):
    routines = [await rows.schedule("routine"), await rows.schedule("routine")]
    for n in range(7):
        await rows.run(routines[n % 2], "failed", reason=str(n), transient=n == 5 or None)
    for routine in routines * 6:
        await rows.run(routine)
    (beat,) = await ask(rows)
    assert [(one.reason, one.transient) for one in beat.alerts] == [(str(n), n == 5) for n in (6, 5, 4, 3, 2)]


async def test_only_an_owner_may_ask(rows):
    with pytest.raises(OwnersOnly):
        await ask(rows, "admin")


async def test_an_owner_sees_no_routine_or_reason_from_a_place_that_they_cannot_read(rows, stage):
    await stage.remove("owner", "secret")
    await rows.schedule("routine", "member", "secret", agent="hidden")
    await rows.schedule("routine", workspace="elsewhere", agent="far")
    moved, own = await rows.schedule("routine", "member"), await rows.schedule("routine")
    for routine, place, reason in ((moved, "secret", "private"), (moved, "eng", "public"), (own, "secret", "own")):
        await rows.run(routine, "failed", circle=stage.ids[place], reason=reason)
    (beat,) = await ask(rows, "owner")
    assert [one.reason for one in beat.alerts] == ["own", "public"]
    assert [len(one.alerts) for one in await ask(rows)] == [3, 0, 0]


@terminal
async def test_with_no_routines_the_card_teaches_one(rows):
    text = shown(heartbeats_card(await ask(rows), True, START))
    assert ("routine every hour in #ops: keep an eye on #alerts" in text, "routines on" in text) == (True, False)


@terminal
async def test_while_routines_are_off_the_card_says_so_and_promises_no_next_run(rows):
    await rows.schedule("routine", next_slot=START + HOUR)
    text = shown(heartbeats_card(await ask(rows), False, START))
    assert ("routines on starts them" in text, "not run yet" in text, "next" in text) == (True, True, False)


@terminal
async def test_a_damaged_rule_does_not_hide_a_routine(rows):
    routine = await rows.schedule("routine")
    await rows.database.write(schedules.set_columns, [routine.id], rule_json="{")
    assert "its stored time is damaged" in shown(heartbeats_card(await ask(rows), True, START))


@terminal
@pytest.mark.parametrize("agents", [1, 2, 4])
async def test_the_card_fits_with_the_longest_names_and_says_what_is_left_out(rows, agents):
    when, then = "every 45 minutes on Mondays, Wednesdays and Saturdays from 9:15am to 11:45pm", START - 2000.1 * HOUR
    longest = {"name": "n" * 60, "failures": 4, "next_slot": START + 9000.1 * HOUR, "when": when}
    for n in range(7 * agents):
        routine = await rows.schedule("routine", agent=f"a{n % agents:031}", **longest)
        await rows.run(routine, "failed", reason="r" * 500, started_at=then - HOUR / 2, finished_at=then)
        await rows.run(routine, None, phase="planning")
    beats = await ask(rows)
    text, whole = shown(heartbeats_card(beats, True, START)), shown(heartbeats_card(beats, True, START, None))
    assert len(text) <= 2900  # which leaves room for larger totals
    assert ("more routine" in text, "And 1 more agent." in text) == (True, agents == 4)
    assert (whole.count("n" * 60), whole.count("r" * 500), "more" in whole) == (7 * agents, 5 * agents, False)
