"""Skipping, pausing until a date, undoing, and copies."""

from datetime import timedelta

import pytest

from tests.bot import START, id_in, on

pytestmark = on("slack")
DAILY = 'remind #eng every day at 8am "tick"'
HOURLY = 'remind #eng every hour "tick"'


async def test_a_skip_is_in_the_history_and_outlasts_a_pause(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    for typed in (f"skip {id}", f"skip next {id}", f"pause {id}"):
        await stage.command("member", typed)
    assert "Skipping" in (await stage.command("member", f"resume {id}")).text
    for _ in range(3):
        await bot.advance(hours=1)
    assert (await bot.outcomes(), len(stage.posts("eng"))) == (["skipped", "skipped", "succeeded"], 1)
    assert "member chose to skip it" in (await stage.command("member", f"history {id}")).text


@pytest.mark.parametrize("request_", [HOURLY, 'remind #eng in 1 hour "tick"'])
async def test_a_skip_can_be_undone(stage, bot, request_):
    id = id_in(await stage.command("member", request_))
    await stage.click("member", await stage.command("member", f"skip {id}"), "Undo skip")
    await bot.advance(hours=1)
    assert await bot.outcomes() == ["succeeded"]


async def test_a_slot_that_is_already_claimed_can_still_be_skipped(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    await bot.advance(minutes=59, seconds=59.5)
    await stage.command("member", f"skip {id}")
    await bot.advance(seconds=1)
    assert (stage.posts("eng"), (await bot.only()).next_slot) == ([], START + timedelta(hours=2))


async def test_a_pause_ends_as_its_day_begins_with_no_backlog_and_one_line_of_history(stage, bot):
    id = id_in(await stage.command("member", DAILY))
    assert "until" in (await stage.command("member", f"pause {id} until the 16th")).text
    await bot.advance(days=2)
    assert "has been paused since" in (await stage.command("member", f"history {id}")).text
    await bot.restart(days=2, hours=17, minutes=40)
    await bot.advance()
    assert (await bot.outcomes(), len(stage.posts("eng"))) == (["skipped", "succeeded"], 1)
    assert "It was paused from Wed 11 Feb" in (await stage.command("member", f"history {id}")).text


async def test_a_plain_pause_takes_away_the_end_of_an_earlier_one(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    for typed in (f"pause {id} for 2 hours", f"pause {id}"):
        await stage.command("member", typed)
    await bot.advance(hours=5)
    assert (await bot.only()).status == "paused"


async def test_a_one_off_that_a_pause_outlasts_is_not_dropped_in_silence(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng in 1 hour "tick"'))
    await stage.command("member", f"pause {id} for 2 hours")
    await bot.advance(hours=2)
    await bot.advance(hours=2)
    (notice,) = stage.posts("@member")
    await stage.click("member", notice, "Run now")
    await bot.advance()
    assert len(stage.posts("eng")) == 1


async def test_an_admin_cannot_restart_a_prompt_by_giving_its_pause_an_end(stage, bot):
    id = id_in(await stage.command("owner", "prompt every hour in #eng: say hello"))
    await stage.command("owner", f"pause {id}")
    assert "Only an owner" in (await stage.command("admin", f"pause {id} for 1 hour")).text
    assert (await bot.only()).resume_at is None


@pytest.mark.parametrize(("before", "status"), [("show", "active"), ("pause", "paused")])
async def test_undoing_a_cancel_leaves_it_as_it_was(stage, bot, before, status):
    id = id_in(await stage.command("member", HOURLY))
    await stage.command("member", f"{before} {id}")
    card = await stage.command("member", f"cancel {id}")
    await bot.advance(minutes=150)
    await stage.click("member", card, "Undo")
    await bot.advance()
    assert ((await bot.only()).status, stage.posts("eng")) == (status, [])


async def test_neither_undo_nor_a_copy_gets_round_someone_s_stop(stage, bot):
    id = id_in(await stage.command("member", f"remind {stage.tag('other')} every hour to stretch"))
    await bot.advance(hours=1)
    await stage.click("other", await stage.post("@other"), "Stop")
    for word in ("undo", "duplicate"):
        assert "pressed Stop" in (await stage.command("member", f"{word} {id}")).text
    assert (await bot.only()).status == "cancelled"


async def test_undo_does_not_take_a_name_that_is_in_use_again(stage, bot):
    named = 'remind #eng every hour (name standup) "tick"'
    id = id_in(await stage.command("member", named))
    await stage.command("member", f"cancel {id}")
    await stage.command("member", named)
    assert "already a schedule named" in (await stage.command("member", f"undo {id}")).text


async def test_a_copy_is_its_maker_s_and_sends_nothing_until_it_is_resumed(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    assert "Only the author" in (await stage.command("other", f"duplicate {id}")).text
    copy = id_in(await stage.command("admin", f"duplicate {id}"))
    await bot.advance(hours=1)
    for typed in (f"edit {copy} #support", f"resume {copy}"):
        await stage.command("admin", typed)
    await bot.advance(hours=1)
    assert (len(stage.posts("eng")), len(stage.posts("support", "Scheduled by admin"))) == (2, 1)


async def test_making_what_already_exists_asks_first(stage, bot):
    id = id_in(await stage.command("member", DAILY))
    question = await stage.command("other", 'post "tick" in #eng daily at 08:00')
    assert (id in question.text, len(await bot.stored())) == (True, 1)
    await stage.click("other", question, "Yes, schedule it")
    for different in ('remind #support every day at 8am "tick"', 'remind #eng every weekday at 8am "tick"'):
        await stage.command("member", different)
    assert len(await bot.stored()) == 4


async def test_that_question_gives_away_nobody_s_private_message(stage, bot):
    for name in ("member", "admin"):
        assert "Scheduled" in (await stage.command(name, f"remind {stage.tag('other')} daily at 8am to rest")).text


@pytest.mark.parametrize(("change", "hour"), [("9am", 14), ("every day at 8am until June 1", 13)])
async def test_a_skip_stays_with_its_day_through_an_edit(stage, bot, change, hour):
    id = id_in(await stage.command("member", DAILY))
    for typed in (f"skip {id}", f"edit {id} {change}"):
        await stage.command("member", typed)
    assert (await bot.only()).next_slot == START.replace(day=13, hour=hour, minute=0)


async def test_a_double_click_skips_one(stage, bot):
    card = await stage.command("member", HOURLY)
    buttons = dict(card.buttons)
    for _ in range(2):
        card.buttons = dict(buttons)
        await stage.click("member", card, "Skip next")
    assert await bot.outcomes() == ["skipped"]


@pytest.mark.parametrize(("hours", "status"), [(1, "paused"), (3, "active")])
async def test_a_pause_keeps_its_end_through_a_cancel(stage, bot, hours, status):
    id = id_in(await stage.command("member", HOURLY))
    for typed in (f"pause {id} for 2 hours", f"cancel {id}"):
        await stage.command("member", typed)
    await bot.advance(hours=hours)
    await stage.command("member", f"undo {id}")
    assert ((await bot.only()).status, stage.posts("eng")) == (status, [])
    await bot.advance(hours=1)
    assert (await bot.only()).status == "active"


async def test_words_after_an_id_are_not_passed_over(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    assert "“Friday” means" in (await stage.command("member", f"skip {id} Friday")).text
