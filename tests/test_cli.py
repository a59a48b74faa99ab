"""The subcommands that work on the database, and the settings that they all read."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.cli import whenbot


def listed():
    return json.loads(whenbot("list", "--json").out)


def test_a_schedule_is_added_shown_and_managed_by_name():
    added = whenbot("add", "--to", "slack:C0123", "--name", "standup", 'every weekday at 9:25am "Standup"')
    assert "every weekday at 9:25am (America/New_York)" in added.out
    assert "Standup" in whenbot("show", "standup").out
    assert "standup" in whenbot("list").out
    statuses = [(whenbot(act, "standup").code, listed()[0]["status"]) for act in ("pause", "resume", "run", "cancel")]
    assert statuses == [(0, "paused"), (0, "active"), (0, "active"), (0, "cancelled")]
    (run,) = json.loads(whenbot("history", "--json").out)
    assert (run["schedule"], run["outcome"]) == (listed()[0]["id"], "cancelled")
    assert "cancelled" in whenbot("history", "standup").out
    assert "standup" not in whenbot("list").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "remind me tomorrow at 7 to go"], "7am"),
        (["add", "every Friday at 3pm summarise #bugs"], "message or a prompt"),
        (["add", "prompt every Friday at 3pm: say hello"], "WHENBOT_MODEL"),
        (["add", "--to", "slack:eng", "remind me in 1 hour to go"], "slack:C0123"),
        (["add", "--to", "slack:C0123", "remind #eng in 1 hour to go"], "Keep one"),
        (["add", "--tz", "Atlantis", "remind me in 1 hour to go"], "Atlantis"),
        (["pause", "nothing"], "nothing"),
        (["serve"], "DISCORD_TOKEN"),
    ],
)
def test_bad_input_fails_with_the_cause_and_saves_nothing(arguments, cause):
    result = whenbot(*arguments)
    assert result.code != 0
    assert cause in result.err
    assert listed() == []


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("WHENBOT_OWNERS", "U0123", "slack:U0123"),
        ("WHENBOT_TIMEZONE", "Atlantis", "Atlantis"),
        ("WHENBOT_MODEL", "some-model", "WHENBOT_MODEL_URL"),
        ("WHENBOT_MODEL", "anthropic:some-model", "ANTHROPIC_API_KEY"),
        ("WHENBOT_MODEL_URL", "localhost:8080", "http://"),
        ("WHENBOT_COMMAND", "My Command", "lower-case"),
        ("WHENBOT_HOME", "/dev/null/home", "Cannot open"),
        ("WHENBOT_DATABASE_URL", "mysql://me:secret@localhost/db", "postgresql://"),
        ("WHENBOT_HISTORY_DAYS", "0", "1"),
        ("SLACK_API_URL", "slack.example", "https://"),
    ],
)
def test_a_bad_setting_stops_the_bot_with_a_line_that_names_the_fix(monkeypatch, name, value, fix):
    monkeypatch.setenv("DISCORD_TOKEN", "never.used.here")
    monkeypatch.setenv("DISCORD_API_URL", "http://127.0.0.1:9/api/v10")
    monkeypatch.delenv("WHENBOT_DATABASE_URL", raising=False)
    monkeypatch.setenv(name, value)
    result = whenbot("serve")
    (line,) = result.err.splitlines()
    assert (result.code, name in line, fix in line) == (2, True, True)


def test_settings_are_read_from_a_dot_env_file_as_windows_saves_it(monkeypatch):
    monkeypatch.delenv("WHENBOT_TIMEZONE")
    Path(".env").write_bytes('WHENBOT_TIMEZONE="Asia/Tokyo"\r\n# a comment\r\n'.encode("utf-8-sig"))
    assert "Asia/Tokyo" in whenbot("add", "remind me tomorrow at 9am to go").out


def test_times_are_shown_in_the_operator_s_zone_and_say_so():
    added = whenbot("add", "--to", "slack:C0123", 'January 5 2097 at 3pm Berlin time "Hello"')
    assert ("3pm (Europe/Berlin)" in added.out, "9am EST" in whenbot("list").out) == (True, True)


def test_the_version_is_shown():
    assert whenbot("--version").out == f"whenbot {version('whenbot')}\n"


def test_printed_text_cannot_drive_the_terminal():
    assert "\x1b" not in whenbot("add", 'remind me in 1 hour "\x1b[2Jgone"').out


@pytest.mark.parametrize("arguments", [["--help"], ["when", "tomorrow at 9am"]])
def test_quick_commands_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-c", "from whenbot.cli.app import main; main()", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"slack_sdk", "discord", "pydantic_ai", "sqlalchemy", "aiohttp"}


def test_a_flow_runs_where_the_time_zone_is_set_as_a_city(monkeypatch):
    monkeypatch.setenv("WHENBOT_TIMEZONE", "Berlin")
    Path("hello.yaml").write_text("name: hello\nsteps:\n  - id: a\n    tool: search_memory\noutput: Hello\n")
    assert whenbot("flow", "import", "hello.yaml").code == 0
    assert whenbot("flow", "run", "hello") == (0, "Hello\n", "")
