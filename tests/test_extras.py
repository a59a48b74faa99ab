"""Heads-ups, files, replacing the previous post, and a fixed line above a result."""

from datetime import timedelta
from unittest.mock import AsyncMock

import pytest

from tests.bot import id_in, on
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.proposals import Proposal
from whenbot.store import files
from whenbot.store.pruning import prune
from whenbot.store.states import Kind
from whenbot.timing import Viewpoint, read_phrase

slack = on("slack")
HOURLY = 'remind #eng every hour (heads-up 10 minutes) "tick"'
FILES = {"chart.png": b"\x89PNG\r\n" + bytes(range(256)), "notes ü.txt": b"hello"}


def bodies(stage, where="eng"):
    return [post.body for post in stage.posts(where) if not post.deleted]


def attached(stage, where="eng"):
    return [seen.files for seen in stage.seen if seen.where == where and seen.files and not seen.deleted]


@slack
async def test_a_heads_up_goes_once_whatever_is_done_between_it_and_its_post(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    await bot.advance(minutes=50)
    for typed in (f'edit {id} "tock"', f"edit {id} heads-up 20 minutes", f"edit {id} heads-up 10 minutes"):
        await stage.command("member", typed)
        await bot.advance(minutes=1)
    await bot.restart(minutes=7)
    await bot.advance()
    await bot.advance(minutes=50)
    assert bodies(stage) == ["Heads-up, in 10 minutes: tick", "tock", "Heads-up, in 10 minutes: tock"]


@slack
@pytest.mark.parametrize(("down", "sent"), [(56, ["Heads-up, in 4 minutes: tick"]), (61, ["tick"])])
async def test_a_late_heads_up_tells_the_true_time_or_is_left_out(stage, bot, down, sent):
    await stage.command("member", HOURLY)
    await bot.restart(minutes=down)
    await bot.advance()
    assert bodies(stage) == sent


@slack
async def test_a_waiting_heads_up_never_turns_into_the_post(stage, bot):
    id = id_in(await stage.command("member", HOURLY))
    stage.fail_posts("429")
    await bot.advance(minutes=50)
    await stage.command("member", f'edit {id} "tock"')
    await bot.advance(minutes=1)
    assert "tock" not in bodies(stage)


@slack
async def test_a_prompt_s_heads_up_shows_no_instruction_and_costs_nothing(stage, bot, model):
    await stage.command("owner", "prompt every hour in #eng (heads-up 10 minutes; name Digest): be secretive")
    await bot.advance(minutes=50)
    assert (bodies(stage), model.requests) == (["Heads-up, in 10 minutes: Digest"], [])
    await bot.advance(minutes=10)
    assert bodies(stage)[1:] == ["All quiet."]


@slack
async def test_a_heads_up_longer_than_the_period_is_refused(stage, bot):
    assert "1 hour apart" in (await stage.command("member", HOURLY.replace("10 minutes", "1 hour"))).text


async def test_files_are_kept_through_a_question_and_sent_once_after_a_lost_answer(stage, bot):
    question = await stage.mention("member", 'remind #eng tomorrow at 7 "The chart"', files=FILES)
    await stage.click("member", question, next(iter(question.buttons)))
    stage.fail_posts("lost", 2)
    bot.now = (await bot.only()).next_slot
    for _ in range(3):
        await bot.advance()
        await bot.restart(seconds=20)
    assert (attached(stage), await bot.outcomes()) == ([FILES], ["succeeded"])


@slack
async def test_the_files_of_an_edit_that_is_asked_about_are_downloaded_once(stage, bot, monkeypatch):
    monkeypatch.setattr(bot.adapter, "download", download := AsyncMock(wraps=bot.adapter.download))
    id = id_in(await stage.dm("member", 'remind #eng every hour "tick"'))
    question = await stage.dm("member", f"edit {id} tomorrow at 7", files={"new.txt": b"new"})
    await stage.click("member", question, next(iter(question.buttons)))
    assert ([one.name for one in (await bot.only()).extras.files], download.await_count) == (["new.txt"], 1)


@slack
async def test_files_can_be_changed_and_are_swept_once_nothing_carries_them(stage, bot):
    id = id_in(await stage.dm("member", 'remind #eng every hour "tick"', files=FILES))
    await stage.dm("member", f"edit {id}", files={"new.txt": b"new"})
    await prune(bot.database, timedelta(days=90), bot.now + timedelta(days=3))
    assert await bot.database.read(files.size_stored_by, stage.ids["member"]) == 3
    await bot.advance(hours=1)
    await stage.dm("member", f"edit {id} no files")
    await bot.advance(hours=1)
    assert (attached(stage), bodies(stage)) == ([{"new.txt": b"new"}], ["tick", "tick"])


@slack
@pytest.mark.parametrize(
    ("typed", "size", "cause"),
    [
        ("remind me in 1 hour to look", 8_000_001, "8 MB"),
        ("remind me in 1 hour to look", 2_000, "for each person"),
        ("prompt in 1 hour: look", 1, "Only a message"),
    ],
)
async def test_files_that_cannot_be_kept_are_refused(stage, bot, monkeypatch, typed, size, cause):
    monkeypatch.setattr("whenbot.schedules.limits.STORED_BYTES", 1_000)
    person = "owner" if typed.startswith("prompt") else "member"
    assert cause in (await stage.dm(person, typed, files={"a.bin": b"x" * size})).text
    assert await bot.stored() == []


async def test_a_post_replaces_all_of_the_last_one_but_only_once_it_has_arrived(stage, bot):
    id = id_in(await stage.dm("member", 'remind me every hour "old"', files={"a.txt": b"a"}))
    await bot.advance(hours=1)
    for typed in (f"edit {id} replace previous", f'edit {id} "new"'):
        await stage.dm("member", typed)
    stage.fail_posts("429")
    await bot.advance(hours=1)
    assert bodies(stage, "@member") == ["old"]
    await bot.advance(seconds=1)
    assert (bodies(stage, "@member"), len(attached(stage, "@member"))) == (["new"], 1)


async def test_a_long_result_is_replaced_with_its_thread(stage, bot, model):
    await stage.command("owner", "prompt every hour in #eng (replace previous): report")
    model.script += ["Long. " * 3_000, "Short."]
    for _ in range(2):
        await bot.advance(hours=1)
    assert (len(stage.posts("eng")) > 2, bodies(stage)) == (True, ["Short."])


async def test_only_the_owner_s_line_above_a_result_pings(stage, bot, model):
    team = stage.tag("team")
    await stage.command("owner", f'prompt every hour in #eng (above "{team} the digest"): report')
    model.script.append(f"@everyone {stage.tag('member')} hello")
    await bot.advance(hours=1)
    (post,) = stage.posts("eng")
    assert (post.pinged, post.text.index("the digest") < post.text.index("hello")) == ({"team"}, True)


@on("discord")
async def test_a_forum_gets_a_thread_for_each_post(stage, bot):
    await stage.command("member", 'post in #ideas every hour (name "Show and tell") "What did you make?"')
    for _ in range(2):
        await bot.advance(hours=1)
    assert bodies(stage, "ideas") == ["What did you make?"] * 2


async def test_a_channel_that_was_imported_by_name_is_found_when_its_post_is_due(stage, bot):
    rule = read_phrase("in 1 hour", Viewpoint(bot.now, None))
    for name in ("support", "nowhere"):
        proposal = Proposal(Kind.MESSAGE, rule, "tick", [f"{stage.platform}:#{name}"], bot.now)
        await bot.operations.create(OPERATOR, proposal, bot.now)
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    await bot.deliver()
    assert (bodies(stage, "support"), await bot.outcomes()) == (["tick"], ["succeeded", "failed"])
    assert "#nowhere" in (await stage.post("@owner")).text


@slack
async def test_there_is_no_heads_up_while_the_budget_is_spent(stage, bot):
    await stage.command("owner", "prompt every hour in #eng (budget $0.001; heads-up 10 minutes): report")
    for minutes in (50, 10, 50, 10):
        await bot.advance(minutes=minutes)
    assert len(bodies(stage)) == 1


@slack
async def test_a_heads_up_is_replaced_too_and_a_removal_that_fails_is_told_once(stage, bot, monkeypatch):
    await stage.command("member", HOURLY.replace("minutes)", "minutes; replace previous)"))
    for minutes in (50, 10, 50, 10):
        await bot.advance(minutes=minutes)
    assert bodies(stage) == ["tick"]
    stage.server.spoil("chat.delete", "cant_delete_message", 9)
    for _ in range(2):
        await bot.advance(hours=1)
        for _ in range(5):
            await bot.advance(seconds=20)
    assert len(stage.posts("@member", "couldn't remove")) == 1


@slack
async def test_the_files_of_ended_schedules_make_room_for_new_ones(stage, bot, monkeypatch):
    monkeypatch.setattr("whenbot.schedules.limits.STORED_BYTES", 1_000)
    for letter in (b"a", b"b"):
        card = await stage.dm("member", "remind me in 1 hour to look", files={"a.bin": letter * 900})
        await bot.advance(days=1)
    assert "Scheduled" in card.text


@slack
@pytest.mark.parametrize(
    ("typed", "warning"),
    [
        ('remind #eng at 5pm "@raiders doors open"', "@raiders is only text"),
        ('remind #eng on the last working day of the month at 4pm "Expenses"', "holidays are not left out"),
    ],
)
async def test_a_card_says_what_will_not_work_as_one_might_think(stage, bot, typed, warning):
    assert warning in (await stage.command("member", typed)).text
