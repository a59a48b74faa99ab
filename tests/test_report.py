"""The report's figures, from rows as the engine leaves them."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import insert

from tests.bot import START, on
from tests.rows import HOUR, Rows, shown
from whenbot.cards.reports import as_json, report_card
from whenbot.config.errors import BadInput, NotAllowed
from whenbot.schedules import outlines
from whenbot.schedules.reports import report
from whenbot.store import tables
from whenbot.store.charges import Spent
from whenbot.store.options import Gate, Step, Watch
from whenbot.store.states import GateAnswer, Outcome

GATE = Gate(watch=Watch.PAGE, subjects=("https://example.com/",))
SECOND = timedelta(seconds=1)
terminal = on("terminal")


@pytest.fixture
def rows(bot):
    return Rows(bot)


async def ask(rows, who=None, days=7):
    return await report(rows.database, rows.views, await rows.actor(who), days, START)


async def figures(rows):
    (one,) = (await ask(rows)).by_schedule
    return one.figures


async def check(rows, schedule, *answers):
    outcomes = {"wake": "succeeded", "say": "succeeded", "broken": "failed"}
    for answer in answers:
        calls = None if answer == "asleep" else 2
        await rows.run(schedule, outcomes.get(answer, "skipped"), gate=answer, gate_calls=calls, findings="findings")


async def remember(rows, schedule, woken):
    state = {"schedule_id": schedule.id, "gate_json": GATE.model_dump_json(), "state_json": "{}", "woken": woken}
    await rows.database.write(lambda connection: connection.execute(insert(tables.gate_state), state))


@terminal
async def test_cancelled_skipped_and_unfinished_runs_are_neither_successes_nor_failures(rows):
    schedule = await rows.schedule()
    for outcome in (*Outcome, None):
        await rows.run(schedule, outcome)
    its = await figures(rows)
    assert (its.runs, its.successes, its.failures, its.success_rate, its.skip_rate) == (9, 2, 4, 2 / 6, None)


@terminal
@pytest.mark.parametrize(("kind", "saved"), [("prompt", 3), ("routine", 3), ("flow", 0), ("message", 0)])
async def test_a_gates_answers_give_its_skip_rate_its_calls_and_the_turns_saved(rows, kind, saved):
    await check(rows, await rows.schedule(kind, gate=GATE), *GateAnswer)
    its = await figures(rows)
    assert (its.checks, its.skip_rate, its.gate_calls, its.turns_saved) == (5, 2 / 5, 10, saved)
    assert (its.runs, its.success_rate) == (6, 2 / 3)


@terminal
async def test_previews_and_runs_for_each_person_count_only_in_spend(rows):
    schedule = await rows.schedule()
    parent = await rows.run(schedule)
    for columns in ({"trigger": "preview"}, {"parent_id": parent}):
        await rows.charge(schedule.id, 0.25, run_id=await rows.run(schedule, "failed", slot=None, **columns))
    its = await figures(rows)
    assert (its.runs, its.success_rate, its.spent) == (1, 1, Spent(200, 20, 0.5, False))


@terminal
async def test_spend_leaves_out_requests_under_way_and_says_when_a_price_is_assumed(rows):
    schedule = await rows.schedule()
    await rows.charge(schedule.id, 8, open_until=START + SECOND)
    await rows.charge(schedule.id, 2, open_until=START - SECOND, assumed=True)
    await rows.charge(schedule.id, 4, at=START - timedelta(days=8))
    assert "0 runs · about $2\n" in shown(report_card(await ask(rows)))


@terminal
async def test_lateness_is_from_the_slot_to_the_start_or_else_to_the_first_receipt(rows):
    schedule, slot = await rows.schedule(), START - HOUR
    await rows.delivery(await rows.run(schedule, slot=slot, started_at=slot + SECOND), slot + 500 * SECOND)
    posted = await rows.run(schedule, slot=slot + SECOND)
    for status, seconds in (("failed", 2), ("sent", 4), ("sent", 900)):
        await rows.delivery(posted, slot + seconds * SECOND, status)
    await rows.run(schedule, slot=slot - HOUR, started_at=slot - HOUR + 77.123 * SECOND)
    await rows.run(schedule, "missed")
    await rows.run(schedule, slot=None, trigger="run_now", started_at=START)
    its = await figures(rows)
    assert (its.runs, its.median_lateness, its.worst_lateness) == (5, 3 * SECOND, 77.123 * SECOND)


@terminal
async def test_an_agents_median_is_of_all_its_runs_and_within_a_tenth(rows):
    late = [timedelta(seconds=1.07**n) for n in range(61)]
    few, many = await rows.schedule(), await rows.schedule()
    for n, span in enumerate(late):
        await rows.run(few if n < 5 else many, slot=START - n * HOUR, started_at=START - n * HOUR + span)
    (agent,) = (await ask(rows)).by_agent
    assert late[30] <= agent.figures.median_lateness <= late[30] * 1.1
    assert agent.figures.worst_lateness == late[-1]


@terminal
async def test_it_has_what_was_due_in_the_period_and_every_live_gate(rows):
    old, watching, recent = await rows.schedule(), await rows.schedule(gate=GATE), await rows.schedule()
    await rows.schedule(gate=GATE, status="cancelled")
    await rows.schedule(context=[Step(tool="fetch", arguments={"gate": "B4"})])
    await rows.run(old, slot=START - 25 * HOUR)
    await rows.run(old, slot=None, trigger="run_now", created_at=START - 25 * HOUR)
    await rows.run(old, None, slot=START + SECOND)
    await rows.run(recent, slot=START - 23 * HOUR)
    assert (await ask(rows, days=1)).schedules == (recent, watching)


@terminal
async def test_schedules_are_added_up_by_agent_with_no_model_last(rows):
    for kind, agent, dollars in (
        ("flow", "ops", 0),
        ("message", "ops", 0),
        ("prompt", "ops", 1),
        ("routine", "ops", 2),
    ):
        schedule = await rows.schedule(kind, agent=agent)
        await rows.run(schedule)
        await rows.charge(schedule.id, dollars)
    await rows.run(await rows.schedule())
    totals = [(one.agent, one.figures.runs, one.figures.spent.dollars) for one in (await ask(rows)).by_agent]
    assert totals == [("ops", 2, 3), ("default", 1, 0), (None, 2, 0)]


@terminal
async def test_a_gate_that_has_never_woken_is_flagged_with_its_checks_since_its_baseline(rows):
    edited, woken, removed = await rows.schedule(gate=GATE), await rows.schedule(gate=GATE), await rows.schedule()
    await check(rows, edited, "baseline", "wake", "baseline", "skip", "asleep", "broken")
    await rows.run(edited, "skipped", gate="skip", slot=START - timedelta(days=30))
    for schedule in (edited, woken, removed):
        await rows.run(schedule)
        await remember(rows, schedule, woken=schedule is woken)
    made = await ask(rows)
    assert {one.schedule: one.never_woken for one in made.by_schedule} == {edited: 4, woken: None, removed: None}
    assert shown(report_card(made)).count("never woken in 4 checks") == 1


async def test_a_person_gets_figures_only_of_what_they_could_list_and_read(rows):
    public, secret = await rows.schedule("message", "member"), await rows.schedule(where="secret")
    elsewhere = await rows.schedule(workspace="elsewhere")
    for schedule in (public, secret, elsewhere):
        await rows.run(schedule)
        await rows.charge(schedule.id, 1)
    await rows.charge("", 5)
    operator, owner, admin, member, other = [
        await ask(rows, who) for who in (None, "owner", "admin", "member", "other")
    ]
    assert [len(one.schedules) for one in (operator, owner, other)] == [3, 2, 0]
    assert (admin.schedules, admin.hidden, member.schedules, member.hidden) == ((public,), 1, (public,), 0)
    assert [one.figures.spent.dollars for one in admin.by_agent] == [1]
    assert "Not counted: 1 schedule " in shown(report_card(admin))
    assert ("Conversations: $5" in shown(report_card(operator)), owner.conversations) == (True, None)
    with pytest.raises(NotAllowed):
        await ask(rows, "outsider")


@terminal
@pytest.mark.parametrize("days", [0, -1, 10**12])
async def test_a_period_that_makes_no_sense_is_refused(rows, days):
    with pytest.raises(BadInput, match="from 1 to"):
        await ask(rows, days=days)


@terminal
async def test_the_card_and_the_json_hold_counts_and_nothing_that_a_run_said(rows):
    schedule = await rows.schedule(gate=GATE, name="Prices")
    await check(rows, schedule, "baseline", "skip", "wake")
    await rows.run(schedule, "failed", slot=START - SECOND, started_at=START, reason="reason", result="result")
    await rows.charge(schedule.id, 0.5)
    made = await ask(rows)
    words = "4 runs · 50% success · median 1 s late, worst 1 s · $0.50 · 66.7% skipped · 2 turns saved · 6 gate calls"
    assert shown(report_card(made)) == f"By agent\ndefault: {words}\nBy schedule\n{schedule.id} “Prices”: {words}\n"
    counts = {"runs": 4, "successes": 1, "failures": 1, "success_rate": 0.5, "checks": 3, "skips": 2}
    counts |= {"skip_rate": 2 / 3, "turns_saved": 2, "gate_calls": 6, "lateness_seconds": {"median": 1, "worst": 1}}
    counts |= {
        "agent": "default",
        "spend": {"input_tokens": 100, "output_tokens": 10, "dollars": 0.5, "assumed": False},
    }
    its = {"id": schedule.id, "name": "Prices", "kind": "prompt", "status": "active", "failures_in_a_row": 0}
    data = json.loads(json.dumps(as_json(made)))
    assert (data["agents"], data["schedules"]) == ([counts], [its | counts | {"never_woken": None}])
    assert (data["since"], data["until"]) == ("2026-02-04T19:20:00Z", "2026-02-11T19:20:00Z")


@terminal
async def test_failing_and_flagged_schedules_come_before_costly_ones(rows):
    costly, stumbled = await rows.schedule(), await rows.schedule()
    flagged, failing = await rows.schedule(gate=GATE), await rows.schedule(failures=1)
    await rows.charge(costly.id, 100)
    await remember(rows, flagged, woken=False)
    for schedule in (stumbled, failing):
        await rows.run(schedule, "failed")
    made = await ask(rows)
    assert made.schedules == (failing, flagged, stumbled, costly)
    assert "And 2 more, 1 with failures" in shown(report_card(made, 2))


@terminal
async def test_the_card_fits_with_the_longest_names_and_millions_of_runs(rows):
    for n in range(12):
        schedule = await rows.schedule(gate=GATE, agent=f"a{n:031}", name="n" * 60, failures=4)
        await check(rows, schedule, "baseline", "skip", "wake", "wake", "broken", "wake", "wake", "wake", "wake")
        await rows.run(schedule, slot=START - HOUR, started_at=START - SECOND * 60)
        await rows.charge(schedule.id, 12_345.67, assumed=True)
        await remember(rows, schedule, woken=False)
    await rows.charge("", 12_345.67, assumed=True)
    made = await ask(rows)
    millions = dict.fromkeys(("runs", "successes", "turns_saved", "gate_calls"), 9_999_999)
    its = replace(made.by_agent[0].figures, **millions)
    made = replace(
        made,
        by_agent=[replace(one, figures=its) for one in made.by_agent],
        by_schedule=[replace(one, figures=its, never_woken=999_999) for one in made.by_schedule],
        hidden=99_999,
    )
    text, whole = shown(report_card(made)), shown(report_card(made, None))
    assert len(text) <= 3000
    assert all(words in text for words in ("And 8 more.", "And 4 more, 4 with", "99.9% success"))
    assert (whole.count("n" * 60), "more" in whole) == (12, False)


@terminal
async def test_an_empty_report_says_what_to_try(rows):
    assert "Nothing has run in this time. Try remind me" in shown(report_card(await ask(rows)))


async def test_among_many_schedules_chat_gives_totals_and_those_that_stand_out(stage, rows, monkeypatch):
    monkeypatch.setattr(outlines, "_MANY", 5)
    traits = ({}, {}, {"failures": 2}, {"gate": GATE})
    plain, costly, failing, unwoken = [await rows.schedule(private=False, **one) for one in traits]
    secret, elsewhere = await rows.schedule(where="secret", failures=3), await rows.schedule(workspace="elsewhere")
    await remember(rows, unwoken, woken=False)
    for schedule in (plain, costly, failing, secret, elsewhere):
        await rows.run(schedule, "failed" if schedule.failures else "succeeded")
    for schedule in (costly, secret, elsewhere):
        await rows.charge(schedule.id, 2)
    assert "By agent" in (await stage.command("admin", "report")).text
    await rows.schedule()
    text = (await stage.command("admin", "report")).text
    assert "3 runs · 66.7% success · $2" in text
    assert text.index(failing.id) < text.index(unwoken.id) < text.index(costly.id)
    assert not any(one.id in text for one in (plain, secret, elsewhere))
    assert "from 1 to" in (await stage.command("admin", "report 999999999")).text


async def test_ended_schedules_bring_on_the_outline_only_by_their_runs_in_the_period(stage, rows, monkeypatch):
    monkeypatch.setattr(outlines, "_MANY", 2)
    monkeypatch.setattr(outlines, "_MANY_RUNS", 3)
    live = await rows.schedule()
    await rows.run(live)
    for _ in range(3):
        await rows.run(await rows.schedule("message", status="finished"), slot=START - 72 * HOUR)
    assert "By agent" in (await stage.command("owner", "report 2")).text
    assert "In all" in (await stage.command("owner", "report 4")).text


async def test_a_few_schedules_keep_the_whole_report_however_often_they_ran(stage, rows, monkeypatch):
    monkeypatch.setattr(outlines, "_MANY_RUNS", 0)
    await rows.run(await rows.schedule())
    assert "By agent" in (await stage.command("owner", "report")).text


async def test_an_outline_is_titled_by_the_days_that_all_its_figures_cover(stage, rows, monkeypatch):
    monkeypatch.setattr(outlines, "_MANY", 0)
    one = await rows.schedule()
    await rows.charge(one.id, 2, at=START - 24 * HOUR - SECOND)
    await rows.charge(one.id, 5, at=START - 500 * 24 * HOUR)
    for days, title in ((1, "yesterday"), (30, "the 30 days before"), (1000, "the 365 days before")):
        text = (await stage.command("owner", f"report {days}")).text
        assert (f"Today and {title}" in text, text.count("$2")) == (True, 2)
