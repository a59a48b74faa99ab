"""Administration from the command line."""

import asyncio
import io
import json
from pathlib import Path

import pytest

from tests.bot import on
from tests.cli import whenbot


def listed(field):
    return {one["text"]: one[field] for one in json.loads(whenbot("list", "--json").out)}


@pytest.fixture(autouse=True)
def _three_schedules(_own_home):
    rows = ("every hour,slack:C1,a,slack:U1", "every hour,slack:C2,b,slack:U1", "every hour,slack:U1,c,slack:U1")
    Path("some.csv").write_text("\n".join(["when,to,text,author", *rows]))
    assert whenbot("import", "some.csv").code == 0


def test_many_are_paused_and_resumed_only_once_that_is_confirmed(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert (whenbot("pause-all").code, set(listed("status").values())) == (1, {"active"})
    assert "Paused 1 schedule" in whenbot("pause-all", "--to", "slack:C1", "--until", "next Monday 9am", "--yes").out
    assert listed("status") == {"a": "paused", "b": "active", "c": "active"}
    whenbot("resume-all", "--author", "slack:U1", "--yes")
    assert set(listed("status").values()) == {"active"}


def test_a_transfer_leaves_their_own_reminders_and_an_erasure_takes_those():
    assert "on Slack too" in whenbot("transfer", "slack:U1", "--to", "discord:2", "--yes").err
    whenbot("transfer", "slack:U1", "--to", "slack:U2", "--yes")
    assert listed("author") == {"a": "slack:U2", "b": "slack:U2", "c": "slack:U1"}
    assert "from @U1 to @U2" in whenbot("audit", "slack:U2").out
    whenbot("erase", "slack:U1", "--yes")
    assert (set(listed("author")), "U1" in whenbot("audit", "--json").out) == ({"a", "b"}, False)


def test_a_grant_can_be_revoked_once():
    assert [whenbot(word, "discord:4567").code for word in ("grant", "revoke", "revoke")] == [0, 0, 1]
    assert [one["deed"] for one in json.loads(whenbot("audit", "discord:4567", "--json").out)] == ["set", "set"]
    assert "is not a person" in whenbot("grant", "slack:C1").err


@on("slack")
async def test_a_channel_s_name_finds_its_schedules_on_that_platform_whether_or_not_they_are_checked(stage, bot):
    def act():
        assert [one["text"] for one in json.loads(whenbot("list", "--to", "slack:#Eng", "--json").out)] == ["checked"]
        Path("more.csv").write_text("when,to,text\nevery hour,slack:#eng,unchecked\nevery hour,discord:#eng,abroad")
        whenbot("import", "more.csv")
        assert "Paused 2 schedules" in whenbot("pause-all", "--to", "slack:#eng", "--yes").out
        assert {text for text, status in listed("status").items() if status == "paused"} == {"checked", "unchecked"}
        assert "nothing to resume" in whenbot("resume-all", "--to", "slack:#absent", "--yes").out
        assert "Resumed 2 schedules" in whenbot("resume-all", "--to", "slack:#eng", "--yes").out

    await stage.command("member", 'remind #eng every hour "checked"')
    await asyncio.to_thread(act)


@pytest.mark.parametrize("until", ["for 2 days", "until 6 Jan", "6 Jan"])
def test_the_end_of_a_pause_may_be_a_length_or_a_time(until):
    assert whenbot("pause", listed("id")["a"], "--until", until).code == 0
    assert "Paused 1 schedule" in whenbot("pause-all", "--to", "slack:C2", "--until", until, "--yes").out
    assert whenbot("list").out.count("paused until") == 2


def test_an_import_reads_as_a_sentence_in_the_trail():
    assert "the operator imported schedules: 3 added" in whenbot("audit").out
