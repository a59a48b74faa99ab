"""CSV import and export."""

import csv
import io
import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bot import on
from tests.cli import whenbot
from tests.exchange import import_into
from whenbot.schedules.exchange import Format
from whenbot.schedules.exchange.rows import Row

CLEAN = """\
when,to,text,name,zone,author
every weekday at 9:25am,slack:C0123,"Standup, in ""5"" 🚀
second line",standup,Europe/Berlin,slack:U0123
every 90 minutes,discord:@4567,=SUM(A1),,,
2099-03-11 09:00,slack:C0123/1712345.000678,'quoted',,,
"""
ZONE = "New rows with no zone were read in America/New_York.\n"


def imported(content, *options):
    Path("in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return whenbot("import", "in.csv", *options)


def stored(*fields):
    rows = json.loads(whenbot("list", "--json").out)
    return sorted(tuple(row[field] or "" for field in fields) for row in rows)


def rewritten(**dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        rewritten(delimiter=";"),
        rewritten(delimiter="\t"),
        "Team reminders,,\n\n" + CLEAN.replace("when,to,text", " When, TO ,Text") + ",,,,,\n\n",
    ],
    ids=["clean", "windows", "semicolons", "tabs", "title and blank rows"],
)
def test_a_file_gives_the_same_schedules_however_it_was_saved(content):
    assert imported(content).out == "Imported 3 schedules: 3 added, 0 changed, 0 unchanged.\n" + ZONE
    assert stored("to", "text", "zone", "author") == [
        ("discord:@4567", "=SUM(A1)", "America/New_York", ""),
        ("slack:C0123", 'Standup, in "5" 🚀\nsecond line', "Europe/Berlin", "slack:U0123"),
        ("slack:C0123/1712345.000678", "'quoted'", "America/New_York", ""),
    ]


def test_an_export_holds_no_formula_and_imports_as_the_same_schedules(monkeypatch, tmp_path):
    imported(CLEAN)
    whenbot("pause", "standup")
    fields = ("to", "text", "name", "zone", "author", "status")
    before, slots = stored(*fields), stored("next")
    whenbot("export", "out.csv")
    assert Path("out.csv").read_text("utf-8-sig").splitlines() == whenbot("export").out.splitlines()
    assert ",=" not in Path("out.csv").read_text("utf-8")
    monkeypatch.setenv("WHENBOT_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.delenv("WHENBOT_DATABASE_URL", raising=False)
    assert whenbot("import", "out.csv").code == 0
    assert stored(*fields) == before
    assert [slot[:19] for (slot,) in stored("next")] == [slot[:19] for (slot,) in slots]
    assert "every weekday at 9:25am" in whenbot("show", "standup").out


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("someday,slack:C1,hi", "someday"),
        ("03/04/2099 9am,slack:C1,hi", "Mar"),
        ("2001-01-01 09:00,slack:C1,hi", "passed"),
        ("every hour,#eng,hi", "slack:#eng"),
        ("every hour,slack:C1,", "no text"),
        (",slack:C1,hi", "when"),
        ("every hour,,hi", "to"),
        ("every hour,1.23457E+17,hi", "not a place"),
        ("3/4/2099 9:00,slack:C1,hi", "--date-order"),
        ("2/30/2099 9:00,slack:C1,hi", "no such date"),
        ("72748.38,slack:C1,hi", "rounded"),
        ("every hour,slack:C1,#NAME?", "spreadsheet's error"),
        ("#REF!,slack:C1,hi", "spreadsheet's error"),
        ("every hour,slack:C1,hi,poem", "poem"),
        ("every hour,slack:C1,hi,prompt", "WHENBOT_MODEL"),
        ("every hour,slack:C1,hi,message,discord:4567", "author"),
        ("every hour,slack:C1,hi,message,,one cell too many", "more cells"),
        ('every hour,slack:C1,"never closed\nevery hour,slack:C1,swallowed', "quote"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(row, cause):
    result = imported(f"when,to,text,kind,author\nevery hour,slack:C1,fine\n{row}\n")
    assert (result.code, "Row 3" in result.err, cause in result.err, stored("id")) == (1, True, True, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("when,text", "header"),
        ("When,Time,To,Text\n2030-03-14,15:30,slack:C1,hi", "“time” looks like"),
        ("When,Uhrzeit,To,Text\n2030-03-14,15:30,slack:C1,hi", "“uhrzeit” looks like"),
        ("when,to,text,Time Zone (IANA)\ndaily,slack:C1,hi,Tokyo", "under “zone”"),
        ("when,to,text,name\ndaily,slack:C1,Hello, team", "Row 2: “Hello, team” would be cut"),
        ('when,to,text,owner\ndaily,slack:C1,"é\n🚀",a\ndaily,slack:C1,Hello, team', "Row 3: “Hello, team”"),
        ("```csv\nwhen,to,text\n```", "Markdown"),
        ("when,to,text,timzone\nevery hour,slack:C1,hi,Tokyo", "timzone"),
        ("when,to,text\nevery hour,slack:C1,café".encode("cp1252"), "UTF-8"),
        ("when,to,text,name\nevery hour,slack:C1,a,same\nevery hour,slack:C1,b,same", "same"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(content, cause):
    assert cause in imported(content).err
    assert stored("id") == []


def test_a_column_of_the_user_s_own_is_named_and_passed_over():
    result = imported("when,to,text,Time zone,Remarks\nevery day at 9am,slack:C1,hi,Tokyo,ask first")
    assert ("remarks" in result.out, stored("text", "zone")) == (True, [("hi", "Asia/Tokyo")])


@pytest.mark.parametrize(
    "content",
    [
        "when,to,text,name\ndaily, slack:C1, Hello, team",
        'when,to,text,name\ndaily,slack:C1,"Hello", team',
        "when,to,text,name,time\ndaily,slack:C1,Hello,team,",
        "when,to,text,name,Date added,note: time,#REF!\ndaily,slack:C1,Hello,team,2026-01-05,15:30,#REF!",
    ],
)
def test_a_sound_file_is_not_taken_for_a_misread(content):
    assert (imported(content).code, stored("text", "name")) == (0, [("Hello", "team")])


@given(st.lists(st.sampled_from([*"a;\t\n\r'\" =-@,", "#REF!"]), max_size=8).map("".join))
def test_a_text_is_no_formula_wherever_it_is_split_and_comes_back_whole(text):
    written = Format.CSV.write([Row(when="daily", to="slack:C1", text=text)], as_file=False)
    assert not re.search(r'[;\t\r\n][ "]*[=@-]', written.decode())
    sheet = Format.CSV.read(written)
    assert [row.text for _, row in sheet.rows] == [sheet.as_read(text)]


def test_a_paused_row_may_name_a_time_that_has_passed():
    assert imported("when,to,text,status\n2025-03-11 09:00,slack:C1,hi,paused").code == 0
    assert imported("when,to,text,status\nyesterday,slack:C1,hi,paused").code == 1
    assert "2025" in whenbot("export").out


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["2099-03-04 09:00:00"], []),
        (["2099/3/4 9:00"], []),
        (["04.03.2099 09:00"], []),
        (["3/4/2099 9:00"], ["--date-order", "mdy"]),
        (["4/3/99 9:00"], ["--date-order", "dmy"]),
        (["3/4/2099 9:00:00\u202fAM", "3/14/2099 12:00:00 AM"], []),
        (["04/03/2099 09:00", "14/03/2099 21:00"], []),
        (["72748.375"], []),
        (["72748,3750000001"], []),
        (["2099-03-04"], []),
    ],
    ids=str,
)
def test_a_spreadsheet_s_date_is_read_as_it_was_meant(cells, options):
    assert imported("\n".join(["when;to;text", *(f"{cell};slack:C1;hi" for cell in cells)]), *options).code == 0
    assert stored("next")[0][0].startswith("2099-03-04T14:00:00")


def test_midnight_and_noon_are_told_apart():
    imported("when,to,text\n3/14/2099 12:30 AM,slack:C1,a\n3/14/2099 12:30 PM,slack:C1,b\n3/14/2099 0:30,slack:C1,c")
    assert [line[11:16] for line in whenbot("export").out.splitlines()[1:]] == ["00:30", "12:30", "00:30"]


@pytest.mark.parametrize(("others", "options"), [(["13/4", "4/13"], []), (["13/4"], ["--date-order", "mdy"])])
def test_an_ambiguous_date_is_refused_where_the_evidence_conflicts(others, options):
    rows = [f"{day}/2099 9:00,slack:C1,hi" for day in ("3/4", *others)]
    assert "Row 2: “3/4/2099 9:00” could be" in imported("\n".join(["when,to,text", *rows]), *options).err


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@x", "'=1", "＝1"])
def test_no_exported_cell_is_a_formula(text):
    Path("in.yaml").write_text(json.dumps([{"when": "daily at 9am", "to": "slack:C1", "text": text, "name": text}]))
    whenbot("import", "in.yaml")
    exported = whenbot("export").out
    assert list(csv.reader(io.StringIO(exported)))[1].count(f"'{text}") == 2
    assert "1 unchanged" in imported(exported).out


@pytest.mark.parametrize(
    ("row", "token", "place"),
    [
        ("discord:#📣│Ankündigungen,", "", "discord:#📣│ankündigungen"),
        ("#eng,slack:U1", "DISCORD_TOKEN", "slack:#eng"),
        ("#eng,", "DISCORD_TOKEN", "discord:#eng"),
        ("slack:#DEV #ops,", "", "slack:#dev,slack:#ops"),
    ],
)
def test_a_channel_may_be_named_where_its_platform_is_plain(monkeypatch, row, token, place):
    if token:
        monkeypatch.setenv(token, "token")
    imported(f"when,text,to,author\nevery hour,hi,{row}")
    assert stored("to") == [(place,)]


async def offline(bot, rows):
    await import_into(bot, "\n".join(["when,to,text,author,kind", *rows]))


async def test_imported_rows_are_sent_in_order_without_waiting_for_their_check(stage, bot):
    await offline(bot, [f"in 1 hour,{stage.platform}:{stage.ids['eng']},row {n}" for n in range(5)])
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    await bot.deliver()
    assert [post.body for post in stage.posts("eng")] == [f"row {n}" for n in range(5)]


async def test_imported_rows_are_checked_once_connected(stage, bot):
    eng, nowhere = f"{stage.platform}:{stage.ids['eng']}", "slack:C404" if stage.platform == "slack" else "discord:404"
    guest, member = (f"{stage.platform}:@{stage.ids[name]}" for name in ("guest", "member"))
    rows = [f"{eng},fine,{member}", f"{guest},by DM,{guest}", f"{nowhere},lost", f"{eng},not allowed,{guest}"]
    await offline(bot, [f"every hour,{row}" for row in rows])
    await bot.advance()
    statuses = {schedule.text: schedule.status for schedule in await bot.stored()}
    assert statuses == {"fine": "active", "by DM": "active", "lost": "paused", "not allowed": "paused"}
    assert "lost" in (await stage.post("@owner", "I paused")).text
    assert "fine" in (await stage.command("member", "list")).text
    assert "by DM" in (await stage.dm("guest", "list")).text


@on("slack")
async def test_checking_an_import_keeps_within_slack_s_limit_on_look_ups(stage, bot):
    await offline(bot, [f"every hour,slack:C{n},hello,slack:{stage.ids['member']}" for n in range(50)])
    await offline(bot, [f"every hour,slack:{stage.ids['eng']},hello,slack:{stage.ids['member']}"] * 50)
    for _ in range(4):
        await bot.advance(seconds=30)
        assert len(stage.server.called("conversations.info")) <= 15
        stage.server.calls.clear()
    assert all(schedule.checked_at for schedule in await bot.stored())


@on("slack")
async def test_an_imported_prompt_that_exposes_a_private_source_waits_for_an_owner(stage, bot, model):
    await offline(bot, [f"every hour,slack:{stage.ids['eng']},summarise #secret,,prompt"])
    await bot.advance()
    notice = await stage.post("@owner", "private")
    assert (await bot.only()).status == "paused"
    await stage.click("owner", notice, "Resume")
    await bot.advance(hours=1)
    assert len(stage.posts("eng")) == 1


@on("slack")
async def test_resuming_is_no_agreement_to_an_exposure_that_was_never_shown(stage, bot, model):
    row = f"every hour,slack:{stage.ids['eng']},summarise #secret,prompt,paused"
    await import_into(bot, f"when,to,text,kind,status\n{row}")
    await bot.advance()
    await stage.command("owner", f"resume {(await bot.only()).id}")
    await bot.advance(hours=1)
    assert (model.requests, (await bot.only()).status) == ([], "paused")
    assert len(stage.posts("@owner", "private")) == 1


def test_a_prompt_s_settings_and_places_survive_export_and_import(monkeypatch):
    monkeypatch.setenv("WHENBOT_MODEL", "ollama:small")
    settings = """budget $5; hold; may message slack:U0123, slack:C0456; context memory "open; bugs"; route memory"""
    whenbot("add", "--to", "slack:C0123,discord:4567", f"prompt every day at 9am ({settings}): say hello")
    whenbot("add", "--to", "discord:@12", "prompt every day at 9am (for each of discord:@&77, discord:@34): quiz")
    before, exported = stored("to", "settings"), whenbot("export").out
    assert [to for to, _ in before] == ["discord:@12", "slack:C0123,discord:4567"]
    for (id,) in stored("id"):
        whenbot("cancel", id)
    assert imported(exported).code == 0
    assert stored("to", "settings") == sorted(before * 2)
    assert "discord:@&77" in before[0][1]
    assert all(part in before[1][1] for part in ("$5", "hold", "slack:C0456", "open; bugs", "route memory"))
