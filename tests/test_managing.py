"""Cards, their buttons, and the commands that manage schedules."""

from datetime import timedelta

import pytest

from tests.bot import START, id_in, on

HOURLY = 'remind #eng every hour "tick"'


@pytest.mark.parametrize("way", ["command", "mention"])
async def test_buttons_update_their_card_in_place_after_a_restart(stage, bot, way):
    card = await getattr(stage, way)("member", HOURLY)
    await bot.restart()
    assert await stage.click("member", card, "Pause") is card
    assert list(card.buttons) == ["Run now", "Resume", "Edit", "Duplicate", "Cancel"]
    await stage.click("member", card, "Resume")
    assert list(card.buttons) == ["Run now", "Pause", "Skip next", "Edit", "Duplicate", "Cancel"]
    await stage.click("member", card, "Cancel")
    assert "Cancelled" in card.text
    assert list(card.buttons) == ["Undo"]
    await bot.advance(hours=1)
    assert not stage.posts("eng")


async def test_run_now_acts_once_and_leaves_the_next_slot(stage, bot):
    card = await stage.command("member", HOURLY)
    await stage.click("member", card, "Run now")
    assert "just now" in (await stage.click("member", card, "Run now")).text
    await bot.advance(seconds=5)
    assert len(stage.posts("eng")) == 1
    await stage.click("member", card, "Run now")
    await bot.advance()
    assert len(stage.posts("eng")) == 2
    assert (await bot.only()).next_slot == START + timedelta(hours=1)


async def test_resuming_sends_no_backlog(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    await stage.command("member", f"pause {id}")
    await bot.advance(hours=5, minutes=1)
    await stage.command("member", f"resume `{id.upper()}`")
    await bot.advance()
    assert (stage.posts("eng"), (await bot.only()).next_slot) == ([], START + timedelta(hours=6))


async def test_a_one_off_whose_time_passed_while_paused_says_what_to_do(stage, bot):
    id = id_in(await stage.command("member", "remind me in 1 hour to stretch"))
    await stage.command("member", f"pause {id}")
    await bot.advance(hours=2)
    assert f"run {id}" in (await stage.command("member", f"resume {id}")).text


async def test_cancelling_stops_a_post_that_is_waiting(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng in 1 hour "tick"'))
    await bot.claimer.step(START + timedelta(hours=1))
    await stage.command("member", f"cancel {id}")
    await bot.advance(hours=1)
    assert (stage.posts("eng"), await bot.outcomes()) == ([], ["cancelled"])


@on("slack")
@pytest.mark.parametrize(
    ("typed", "posts"), [("pause {}", []), ("cancel {}", []), ('edit {} "tock"', ["tock"]), ("edit {} in 2 hours", [])]
)
async def test_a_change_in_the_last_second_still_counts(stage, bot, typed, posts):
    id = id_in(await stage.command("member", 'remind #eng in 1 hour "tick"'))
    await bot.advance(minutes=59, seconds=59.5)
    assert (await bot.outcomes(), stage.posts("eng")) == (["delivering"], [])
    await stage.command("member", typed.format(id))
    await bot.advance(seconds=0.5)
    assert ([post.body for post in stage.posts("eng")], len(await bot.outcomes())) == (posts, len(posts))


async def test_an_edit_changes_only_what_it_names(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every weekday at 9am "Standup"'))
    assert "every weekday at 10am" in (await stage.command("member", f"edit {id} 10am")).text
    await stage.command("member", f'edit {id} "Retro"')
    await stage.command("member", f"edit {id} {stage.tag('support')}")
    await bot.advance(hours=19, minutes=40)
    assert (stage.posts("eng"), [post.body for post in stage.posts("support")]) == ([], ["Retro"])


async def test_a_refused_edit_changes_nothing(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    before = await bot.only()
    assert "#nowhere" in (await stage.command("member", f'edit {id} #nowhere "tock"')).text
    assert await bot.only() == before


async def test_an_edit_makes_the_editor_the_author(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    await stage.command("admin", f'edit {id} "tock"')
    await bot.advance(hours=1)
    assert "Scheduled by admin" in (await stage.post("eng", "tock")).text


async def test_an_edit_does_not_lose_a_slot_that_is_already_due(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    bot.now += timedelta(hours=1)
    await stage.command("member", f"edit {id} every 3 hours")
    await bot.advance()
    assert (len(stage.posts("eng")), (await bot.only()).next_slot) == (1, START + timedelta(hours=4))


async def test_a_question_about_an_edit_is_void_once_the_schedule_has_changed(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    question = await stage.command("member", f"edit {id} every day at 7")
    await stage.command("admin", f'edit {id} "tock"')
    await stage.command("owner", f"show {id}")
    await stage.click("member", question, "7am")
    assert (await bot.only()).rule.describe() == "every hour"


async def test_a_finished_schedule_can_be_given_a_new_time(stage, bot):
    id = id_in(await stage.command("member", "remind me in 1 hour to stretch"))
    await bot.advance(hours=1)
    await stage.command("member", f"edit {id} in 1 hour")
    await bot.advance(hours=1)
    assert len(stage.posts("@member")) == 2


async def test_the_list_comes_in_pages_with_the_soonest_first(stage, bot):
    for hours in range(12, 0, -1):
        await stage.command("member", f"remind me in {hours} hours to do task-{hours:02}")
    page = await stage.command("member", "list")
    assert "page 1 of 2" in page.text
    assert page.text.index("task-01") < page.text.index("task-10")
    assert "task-11" not in page.text
    await stage.click("member", page, "Next")
    assert "task-12" in page.text
    assert list(page.buttons) == ["Previous", "Next 7 days", "New schedule"]


async def test_history_gives_each_run_and_a_link(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    await bot.advance(hours=1)
    await stage.command("member", f"run {id}")
    await bot.advance()
    history = await stage.command("member", f"history {id}")
    assert history.text.count("succeeded") == history.text.count("https://") == 2
    assert history.text.count("Run now") == 1


@pytest.mark.parametrize(
    ("typed", "answer"), [("help", "remind me"), ("HELP", "timezone"), ("pause", "id"), ("show zzz", "zzz")]
)
async def test_a_lost_person_is_shown_the_way(stage, bot, typed, answer):
    assert answer in (await stage.command("member", typed)).text
