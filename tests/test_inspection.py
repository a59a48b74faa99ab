"""Runs as the dashboard and the API are given them."""

import json
import random
from datetime import timedelta

import pytest

from tests.bot import START, on
from tests.rows import HOUR, Rows
from whenbot.config.errors import BadInput
from whenbot.schedules.inspection import Call, Inspection, NoSuchRun
from whenbot.store import history, schedules

SECOND = timedelta(seconds=1)
TRACE = json.dumps([{"key": "1.a", "tool": "fetch", "arguments": {"url": "u"}, "state": "done", "result": "page"}])
slack = on("slack")


@pytest.fixture
def rows(bot):
    return Rows(bot)


@pytest.fixture
def inspection(rows):
    return Inspection(rows.database, rows.views)


async def all_pages(inspection, actor, reference=None, size=3, **options):
    ids, cursor = [], None
    while True:
        page = await inspection.runs(actor, reference, size, cursor, **options)
        assert len(page.runs) <= size
        ids += [one.id for one in page.runs]
        if not (cursor := page.cursor):
            return ids


@slack
@pytest.mark.parametrize(("few", "window"), [(300, 5_000), (1, 5_000), (1, 2)])
async def test_pages_hold_each_run_that_a_person_may_see_once_and_newest_first(
    rows, inspection, monkeypatch, few, window
):
    monkeypatch.setattr(history, "_FEW", few)
    monkeypatch.setattr(history, "_WINDOW", window)
    own = [await rows.schedule("message", "member") for _ in range(5)]
    others = [await rows.schedule(), await rows.schedule(where="secret"), await rows.schedule(workspace="elsewhere")]
    dice, made = random.Random(1), []
    for n in range(25):
        at = START - (30 - n) * HOUR
        for one in dice.sample(own + others, 3):
            made.insert(0, (one, await rows.run(one, slot=dice.choice([at, at, None]), created_at=at)))
    for who, reference, theirs in (
        (None, None, own + others),
        ("admin", None, own + others[:1]),
        ("member", None, own),
        ("member", own[0].id, own[:1]),
        ("admin", others[1].id, []),
    ):
        expected = [id for one, id in made if one in theirs]
        assert await all_pages(inspection, await rows.actor(who), reference) == expected


@slack
async def test_idle_checks_can_be_left_out_and_a_cursor_must_be_one_of_ours(rows, inspection):
    schedule, owner = await rows.schedule(), await rows.actor("owner")
    made = [await rows.run(schedule, gate=gate) for gate in ("wake", "skip", "skip", None, "asleep")]
    assert await all_pages(inspection, owner, schedule.id, 1, idle=False) == [made[3], made[0]]
    with pytest.raises(BadInput, match="first page"):
        await inspection.runs(owner, None, 5, "9" * 30)


@slack
async def test_the_last_run_is_the_schedules_own_and_not_a_skip_that_is_still_to_come(rows, inspection):
    routine, fresh, secret = await rows.schedule("routine"), await rows.schedule(), await rows.schedule(where="secret")
    await rows.run(routine)
    last = await rows.run(routine, None, slot=None, trigger="run_now", phase="acting")
    await rows.run(routine, slot=None, trigger="preview")
    await rows.run(routine, slot=None, parent_id=last)
    await rows.run(routine, "skipped", slot=START + HOUR)
    await rows.run(secret, None, phase="acting")
    admin = await rows.actor("admin")
    found = await inspection.latest(admin, await rows.views.of(admin, [routine, fresh, secret]), START)
    assert [(one.last and one.last.id, one.phase) for one in found] == [(last, "acting"), (None, None), (None, None)]


async def test_a_message_that_was_sent_shows_its_words_its_place_and_its_link(bot, stage, rows, inspection):
    schedule = await rows.schedule("message", "member", text="Standup", next_slot=START + HOUR, checked_at=START)
    await bot.advance(hours=1, seconds=2)
    member = await rows.actor("member")
    (line,) = (await inspection.runs(member, None, 5)).runs
    full = await inspection.run(member, line.id)
    (post,) = full.deliveries
    assert (line.outcome, line.lateness, line.duration, full.line) == ("succeeded", 2 * SECOND, 0 * SECOND, line)
    assert (full.output, full.withheld, post.place, post.status) == ("Standup", False, schedule.targets[0], "sent")
    assert post.link.startswith("https://")


@slack
async def test_a_trace_and_findings_are_for_owners_and_a_held_result_too(rows, inspection):
    schedule, said = await rows.schedule(), {"result": "news", "trace_json": TRACE, "findings": "diff", "circle": ""}
    posted, held = await rows.run(schedule, **said), await rows.run(schedule, "skipped", **said)
    await rows.charge(schedule.id, 0.5, run_id=posted)

    async def seen(who, id):
        full = await inspection.run(await rows.actor(who), id)
        return full.output, full.trace, full.findings, full.withheld

    whole = ("news", (Call("fetch", {"url": "u"}, "done", "page"),), "diff", False)
    assert [await seen(who, id) for who in (None, "owner") for id in (posted, held)] == [whole] * 4
    assert [await seen("admin", id) for id in (posted, held)] == [("news", (), "", True), ("", (), "", True)]
    assert (await inspection.run(await rows.actor("admin"), posted)).line.spent.dollars == 0.5


@slack
async def test_a_run_from_a_private_place_or_anothers_preview_does_not_exist_for_others(stage, rows, inspection):
    schedule, admin = await rows.schedule(), await rows.actor("admin")
    hidden = [
        await rows.run(schedule, circle=stage.ids["secret"]),
        await rows.run(schedule, slot=None, trigger="preview", viewer=stage.ids["owner"]),
        await rows.run(await rows.schedule(where="secret")),
        await rows.run(await rows.schedule(workspace="elsewhere")),
    ]
    for id in (*hidden, "none", "\0"):
        with pytest.raises(NoSuchRun):
            await inspection.run(admin, id)
    assert await all_pages(inspection, admin) == []
    assert set(await all_pages(inspection, await rows.actor("owner"))) == set(hidden[:3])


@slack
async def test_what_was_written_for_one_person_is_not_shown_to_the_author(stage, rows, inspection):
    member = stage.ids["member"]
    id = await rows.run(await rows.schedule(), slot=None, person=member, circle=member, result="hi", trace_json=TRACE)
    full = await inspection.run(await rows.actor("owner"), id)
    assert (full.line.person, full.output, full.trace, full.withheld) == (member, "", (), True)


@slack
async def test_a_post_from_before_a_message_left_a_private_channel_is_left_out(bot, stage, rows, inspection):
    schedule = await rows.schedule("message", where="secret", next_slot=START + HOUR, checked_at=START)
    await bot.advance(hours=1)
    moved = schedule.but(targets=(await rows.schedule()).targets, text="harmless")
    await rows.database.write(schedules.save, moved)
    (past,) = await bot.runs()
    admin, owner = [await inspection.run(await rows.actor(who), past.run.id) for who in ("admin", "owner")]
    assert (admin.output, admin.deliveries, admin.withheld) == ("", (), True)
    assert (owner.output, owner.deliveries[0].place.id) == ("keep watch", stage.ids["secret"])
