"""What a row does to the schedule that it stands for."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from tests.bot import id_in, on
from tests.exchange import carried_out, export_from, import_into
from whenbot.config.errors import BadInput
from whenbot.schedules.exchange import saving
from whenbot.store import schedules
from whenbot.store.pruning import prune
from whenbot.store.states import Deed
from whenbot.store.tables import entry

ADDED, CHANGED, UNCHANGED = (1, 0, 0), (0, 1, 0), (0, 0, 1)
pytestmark = on("slack")


def row(**fields):
    fields = {"name": "it", "when": "every hour", "to": "slack:#eng", "text": "hello"} | fields
    return "- " + "  ".join(f"{key}: '{value}'\n" for key, value in fields.items())


async def again(bot, **fields):
    return await import_into(bot, row(**fields), "yaml")


async def imports_in_the_trail(bot):
    query = select(entry.c.platform, entry.c.detail).filter_by(deed=Deed.IMPORTED).order_by(entry.c.id)
    return await bot.database.read(lambda connection: list(map(tuple, connection.execute(query))))


async def test_a_changed_row_keeps_its_id_and_history(stage, bot):
    await again(bot)
    await bot.advance(hours=1)
    before = await bot.only()
    assert (await again(bot), await bot.only()) == (UNCHANGED, before)
    assert await again(bot, text="goodbye") == CHANGED
    await bot.advance(hours=1)
    assert [post.body for post in stage.posts("eng")] == ["hello", "goodbye"]
    assert ((await bot.only()).id, await bot.outcomes()) == (before.id, ["succeeded"] * 2)
    assert await imports_in_the_trail(bot) == [("slack", "1 added, 0 changed"), ("slack", "0 added, 1 changed")]


@pytest.mark.parametrize("when", ["every 90 minutes", "every other Friday at 3pm", "daily at 9am 50 times", "weekly"])
async def test_an_unchanged_rule_keeps_its_anchor(stage, bot, when):
    await again(bot)
    bot.now += timedelta(minutes=7)
    assert await again(bot, when=when) == CHANGED
    rule = (await bot.only()).rule
    for text in ("one", "two"):
        bot.now += timedelta(days=8, minutes=7)
        assert (await again(bot, when=when, text=text), await again(bot, when=when, text=text)) == (CHANGED, UNCHANGED)
    assert (await bot.only()).rule == rule


@pytest.mark.parametrize(("name", "when"), [("it", "in 1 hour"), ("it", "2/11/2026 20:00"), ("", "2026-02-11 20:00")])
async def test_a_one_off_that_has_been_sent_is_not_sent_again(stage, bot, name, when):
    text = row(name=name, when=when) + row(name="other", when="12/31/2099 9:00")
    await import_into(bot, text, "yaml")
    await bot.advance(hours=1)
    assert await import_into(bot, text, "yaml") == (0, 0, 2)
    await bot.advance(hours=1)
    assert len(stage.posts("eng")) == 1
    assert await again(bot, name=name, when="in 2 hours") == ADDED


async def months_later(bot):
    bot.now += timedelta(days=95)
    await prune(bot.database, timedelta(days=90), bot.now)


@pytest.mark.parametrize("when", ["every day at 9am 2 times", "Feb 12 at 9am", "2026-02-12 09:00"])
async def test_a_named_row_that_has_ended_stays_so_once_its_history_and_words_are_gone(stage, bot, when):
    await again(bot, when=when, description="why")
    for _ in range(3):
        await bot.advance(days=1)
    await months_later(bot)
    one = await bot.only()
    assert (await again(bot, when=when), one.text, one.extras_json, await bot.outcomes()) == (UNCHANGED, "", "", [])


@pytest.mark.parametrize("kind", ["message", "prompt", "flow"])
async def test_only_the_last_of_a_name_outlives_its_history_and_it_cannot_be_started(stage, bot, model, kind):
    flow = {"text": "rain city=Oslo"} if kind == "flow" else {}
    source = (Path(__file__).parents[1] / "examples/flows/rain.yaml").read_text("utf-8")
    for _ in range(2):
        await import_into(bot, row(kind=kind, **flow) + (f"  flow: {json.dumps(source)}" if flow else ""), "yaml")
        await bot.advance(seconds=1)
        await stage.command("owner", "cancel it")
    last = max(await bot.stored(), key=lambda one: one.created_at)
    await months_later(bot)
    assert (await bot.only()).id == last.id
    assert last.id in (await stage.command("owner", f"show {last.id}")).text
    assert "no longer have its words" in (await stage.command("owner", f"undo {last.id}")).text


@pytest.mark.parametrize("name", ["standup", ""])
async def test_the_summary_names_what_is_brought_back(stage, bot, name):
    await again(bot, name=name)
    await bot.advance()
    await stage.command("owner", f"cancel {(id := (await bot.only()).id)}")
    plan = await carried_out(bot, row(name=name) + row(name="new"), "yaml", "Asia/Tokyo" if name else "UTC")
    assert plan.details() == [
        f"Cancelled before, and brought back by this file: {name or id}.",
        f"New rows with no zone were read in {'Asia/Tokyo' if name else 'UTC'}.",
    ]
    assert (await carried_out(bot, row(name=name), "yaml")).details() == []


async def test_the_summary_names_a_take_over_that_it_reverts(stage, bot):
    text = row(name="standup", author=f"slack:{stage.ids['member']}")
    await import_into(bot, text, "yaml")
    await bot.advance()
    await stage.click("admin", await stage.command("admin", "take over standup"), "Take over")
    change = f"from {(await bot.only()).author_name} to {stage.ids['member']}"
    assert f"Given to another author: standup ({change})." in (await carried_out(bot, text, "yaml")).details()


@pytest.mark.parametrize(("format", "paused"), [("csv", False), ("yaml", True)])
async def test_skipped_times_move_with_a_schedule(stage, bot, format, paused):
    await again(bot, when="daily at 9am", zone="Asia/Tokyo")
    await bot.advance()
    for _ in range(2):
        await stage.command("owner", "skip it")
    old = await bot.only()
    if paused:
        await stage.command("owner", "pause it")
    exported = await export_from(bot, format)
    assert await import_into(bot, exported, format) == UNCHANGED
    await stage.command("owner", "cancel it")
    assert (await import_into(bot, exported, format), await export_from(bot, format)) == (ADDED, exported)
    await bot.advance()
    await stage.command("owner", "resume it")
    assert [one.next_slot for one in await bot.stored() if one.id != old.id] == [old.next_slot]


async def test_only_next_times_can_be_skipped_and_past_ones_are_passed_over(stage, bot):
    with pytest.raises(BadInput, match="not its next time"):
        await again(bot, when="daily at 9am", skipped="2026-03-01 09:00")
    with pytest.raises(BadInput, match="Every time"):
        await again(bot, when="2026-03-01 09:00", skipped="2026-03-01 09:00")
    await again(bot, when="daily at 9am", skipped="2026-02-11 09:00; 2026-02-12 09:00")
    assert (await bot.only()).next_slot.day == 13


async def test_only_a_row_that_says_so_restarts_a_paused_schedule(stage, bot):
    await again(bot)
    exported = await export_from(bot, "yaml")
    await bot.advance()
    await stage.command("owner", "pause it")
    assert await import_into(bot, exported, "yaml") == UNCHANGED
    assert await again(bot, when="every 2 hours") == CHANGED
    assert (await bot.only()).status == "paused"
    assert await again(bot, when="every 2 hours", status="active") == CHANGED
    await bot.advance(hours=2)
    assert len(stage.posts("eng")) == 1


async def test_a_pause_with_an_end_is_over_once_that_has_passed(stage, bot):
    paused = {"status": "paused", "paused-until": "2026-02-11 22:00"}
    assert (await again(bot), await again(bot, **paused), await again(bot, **paused)) == (ADDED, CHANGED, UNCHANGED)
    await bot.advance(hours=2)
    assert stage.posts("eng") == []
    await bot.advance(hours=1)
    assert (await again(bot, **paused), (await bot.only()).status) == (UNCHANGED, "active")


async def test_an_active_status_is_no_agreement_to_an_exposure(stage, bot, model):
    prompt = {"kind": "prompt", "text": "summarise #secret", "status": "active"}
    for _ in range(2):
        await again(bot, **prompt)
        await bot.advance(hours=1)
    assert (model.requests, (await bot.only()).status) == ([], "paused")


async def test_what_a_recipient_stopped_is_not_brought_back(stage, bot):
    fields = {"to": f"slack:{stage.ids['member']}", "author": f"slack:{stage.ids['other']}"}
    await again(bot, **fields)
    await bot.advance(hours=1)
    await stage.click("member", await stage.post("@member"), "Stop")
    assert await again(bot, **fields, when="every 2 hours") == UNCHANGED


async def test_unnamed_rows_are_matched_one_for_one(stage, bot):
    assert await import_into(bot, row(name="") * 2, "yaml") == (2, 0, 0)
    await bot.advance(minutes=10)
    assert await import_into(bot, await export_from(bot)) == (0, 0, 2)
    assert await import_into(bot, row(name="") * 3 + row(name="", late="never"), "yaml") == (2, 0, 2)


@pytest.mark.parametrize("text", [" hello", "hello\u3000", "two\r\nlines"])
async def test_an_unnamed_row_is_matched_though_a_spreadsheet_tidies_its_text(stage, bot, text):
    await again(bot, name="")
    await bot.database.write(schedules.set_columns, [(await bot.only()).id], text=text)
    assert await import_into(bot, await export_from(bot)) == UNCHANGED


async def test_a_column_that_a_file_lacks_is_left_as_it_is(stage, bot):
    await again(bot, description="why", zone="Asia/Tokyo", late="never")
    assert await import_into(bot, "name,when,to,text,late\nit,every hour,slack:#eng,new,") == CHANGED
    one = await bot.only()
    assert (one.text, one.extras.description, one.rule.zone_name, one.late_limit) == ("new", "why", "Asia/Tokyo", None)


async def test_a_failure_while_saving_leaves_everything_as_it_was(stage, bot):
    await again(bot)
    with pytest.raises(BadInput, match="empty"):
        await import_into(bot, row(text="new") + row(name="b") + "  files: [{name: a, base64: ''}]", "yaml")
    assert ((await bot.only()).text, len(await imports_in_the_trail(bot))) == ("hello", 1)


async def test_many_changes_at_once_have_the_same_effect_as_a_few(stage, bot):
    def rows(**fields):
        return "".join(row(name=n, **fields | {"text": f"{fields['text']} {n}"}) for n in range(120))

    await import_into(bot, rows(text="old"), "yaml")
    await bot.advance()
    await stage.command("owner", "skip 7")
    before = {one.id for one in await bot.stored()}
    new = {"text": f"{stage.tag('member')} new", "when": "daily at 9am", "to": "slack:#support", "heads-up": "1 hour"}
    assert await import_into(bot, rows(**new), "yaml") == (0, 120, 0)
    after = await bot.stored()
    assert {(one.version, one.next_slot.hour, one.heads_up_at.hour, one.targets[0].id) for one in after} == {
        (2, 9, 8, "#support")
    }
    assert ({one.id for one in after}, {one.text.split()[-1] == one.name for one in after}) == (before, {True})
    assert (await bot.outcomes(), await import_into(bot, rows(**new), "yaml")) == ([], (0, 0, 120))


@pytest.mark.parametrize(("most", "deeds"), [(2, ["created", "created", "imported"]), (1, ["imported"])])
async def test_each_of_the_operator_s_rows_is_in_the_trail_unless_there_are_very_many(
    bot, stage, monkeypatch, most, deeds
):
    monkeypatch.setattr(saving, "_MOST_NOTED", most)
    await import_into(bot, row(name="a") + row(name="b"), "yaml")
    query = select(entry.c.deed).order_by(entry.c.id)
    assert await bot.database.read(lambda connection: list(connection.scalars(query))) == deeds


async def test_what_was_made_in_chat_is_the_same_after_a_move(stage, bot):
    asked = await stage.command("owner", "prompt every hour to me: summarise this channel", channel="secret")
    id = id_in(await stage.click("owner", asked, "Yes, schedule it"))
    exported = await export_from(bot, "yaml")
    await stage.command("owner", f"cancel {id}")
    assert await import_into(bot, exported, "yaml") == ADDED
    await bot.advance()
    new, old = await bot.stored()
    assert (new.status, new.sources, new.confirmed) == ("active", old.sources, old.confirmed)
    assert await export_from(bot, "yaml") == exported


async def test_a_name_that_two_servers_use_is_told_apart(stage, bot):
    both = row(to="discord:11", workspace="discord:1") + row(to="discord:22", workspace="discord:2")
    assert await import_into(bot, both, "yaml") == (2, 0, 0)
    assert (await export_from(bot, "yaml")).count("workspace: discord:") == 2
    assert await again(bot, to="discord:22", text="new") == CHANGED
    assert {one.workspace: one.text for one in await bot.stored()} == {"1": "hello", "2": "new"}
    with pytest.raises(BadInput, match="Several workspaces"):
        await again(bot, to="discord:33")


async def test_an_id_that_is_drawn_twice_is_drawn_again(stage, bot):
    await again(bot)
    first = await bot.only()
    await bot.database.write(schedules.add, [first, first])
    assert len({one.id for one in await bot.stored()}) == 3


async def test_an_id_that_is_taken_after_its_row_was_packed_is_drawn_again(stage, bot):
    await again(bot)
    new = [(await bot.only()).but(id="bbbbbb", name="")]
    packed = schedules.pack(new)
    added = [await bot.database.write(schedules.add, new, packed) for _ in range(2)]
    assert [one.id == "bbbbbb" for (one,) in added] == [True, False]
    assert len(await bot.stored()) == 3
