"""`whenbot doctor`."""

import asyncio
import os
import socket
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import update

from tests.cli import whenbot
from tests.guided.person import doctor, install, lines, tokens, toml
from tests.stages.slack.server import APP_TOKEN, BOT_TOKEN
from whenbot.config.settings import Settings
from whenbot.store.database import Database
from whenbot.store.tables import schedule


@pytest.fixture
def sqlite(monkeypatch):
    monkeypatch.delenv("WHENBOT_DATABASE_URL", raising=False)
    return Settings().sqlite_file


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def everything():
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in Path().rglob("*") if file.is_file()}


async def test_a_sound_installation_passes_and_is_left_as_it_was(slack, discord, model, services):
    install(slack, discord, WHENBOT_MODEL="tiny", WHENBOT_MODEL_URL=f"{model.url}/v1")
    toml(f"{services.mcp}{services.push}[agents.twin]\n")
    await asyncio.to_thread(whenbot, "add", "remind me in 1 hour to go")
    before = everything()
    result = await doctor()
    assert (result.code, result.out.splitlines()[-1]) == (0, "All is well.")
    for subject in ("token", "scopes", "intents", "owners", "Clock", "Database", "Schedules", "Model", "MCP tickets"):
        assert subject in lines(result, "fine")
    assert everything() == before
    assert (slack.server.connections, slack.seen, services.pushed, len(model.requests)) == (0, [], [], 1)
    assert {method for method, _, _ in discord.rest.requests} == {"GET"}


async def test_with_nothing_set_up_it_points_to_init_and_creates_nothing():
    result = await doctor()
    assert (result.code, "whenbot init" in lines(result, "problem"), list(Path().iterdir())) == (1, True, [])


async def test_many_faults_are_all_told_at_once(slack, discord, closed_port, monkeypatch):
    install(slack, discord, WHENBOT_HISTORY_DAYS="0", WHENBOT_MODEL="anthropic:any", DISCORD_TOKEN="a.stale.one")
    monkeypatch.setenv("WHENBOT_TIMEZONE", "Atlantis")
    monkeypatch.setenv("WHENBOT_DATABASE_URL", f"postgresql://me:the-password@127.0.0.1:{closed_port}/db")
    toml("[limits\n")
    result = await doctor()
    for mend in ("HISTORY_DAYS", "Atlantis", "not valid TOML", "Reset Token", "DATABASE_URL", "ANTHROPIC_API_KEY"):
        assert mend in lines(result, "problem")
    assert "Slack scopes" in lines(result, "fine")
    assert not any(secret in result.out for secret in ("the-password", "a.stale.one", *tokens(slack).values()))


async def test_an_env_file_that_cannot_be_read_does_not_stop_the_rest():
    Path(".env").write_text("WHENBOT_COMMAND=later", "utf-16")
    result = await doctor()
    assert ("UTF-8" in lines(result, "problem"), "Database" in lines(result, "fine")) == (True, True)


async def test_doubts_about_the_env_file_are_warnings(slack, monkeypatch):
    install(slack, WHENBOT_COMMAND="later")
    Path(".env").write_text(Path(".env").read_text() + "\nno sign here\n")
    Path(".env").chmod(0o644)
    monkeypatch.setenv("WHENBOT_COMMAND", "other")
    result = await doctor()
    assert result.code == 0
    assert all(mend in lines(result, "warning") for mend in ("chmod 600", "Line 6 ", "unset WHENBOT_COMMAND"))


async def test_a_platform_whose_address_is_wrong_is_not_tried(slack, monkeypatch):
    install(slack)
    monkeypatch.setenv("SLACK_API_URL", "127.0.0.1")
    monkeypatch.setattr("slack_sdk.web.async_client.AsyncWebClient.BASE_URL", slack.env["SLACK_API_URL"])
    assert "Not checked until SLACK_API_URL" in (await doctor()).out
    assert slack.server.calls == []


async def test_a_platform_that_is_down_is_not_taken_for_a_bad_token(stage, closed_port, monkeypatch):
    install(stage)
    monkeypatch.setenv(f"{stage.platform.upper()}_API_URL", f"http://127.0.0.1:{closed_port}/")
    problems = lines(await doctor(), "problem")
    assert ("Check the network" in problems, "refused" in problems) == (True, False)


async def test_a_check_that_hangs_is_cut_off(slack, model, monkeypatch):
    install(slack, WHENBOT_MODEL="tiny", WHENBOT_MODEL_URL=f"{model.url}/v1")
    monkeypatch.setattr("whenbot.cli.checks.models.SECONDS", 0.2)
    model.otherwise = asyncio.Event()
    result = await doctor()
    assert ("no answer" in lines(result, "problem"), "MCP" in lines(result, "fine")) == (True, True)


async def test_swapped_slack_tokens_are_named(slack):
    install(slack, SLACK_BOT_TOKEN=APP_TOKEN, SLACK_APP_TOKEN=BOT_TOKEN)
    assert lines(await doctor(), "problem").count("swapped") == 2


@pytest.mark.parametrize(("app", "code"), [("A0STAGE", 0), ("A0OTHER", 1)])
async def test_both_slack_tokens_must_be_from_one_app(slack, app, code):
    slack.server.tokens["app"] = f"xapp-1-{app}-1-abc"
    install(slack, SLACK_APP_TOKEN=slack.server.tokens["app"])
    assert (await doctor()).code == code


@pytest.mark.parametrize(("scope", "verdict"), [("im:history", "problem"), ("usergroups:read", "warning")])
async def test_a_missing_scope_is_named(slack, scope, verdict):
    install(slack)
    slack.methods.scopes.remove(scope)
    result = await doctor()
    assert (scope in lines(result, verdict), "Slack owners" in lines(result, "fine")) == (True, True)


async def test_discords_settings_are_judged(discord):
    install(discord)
    discord.content_intent = False
    discord.world.roles[discord.ids["bot"]]["permissions"] = "0"
    discord.application = {"interactions_endpoint_url": "https://example.com/old"}
    discord.rest.identifies_left = 3
    result = await doctor()
    assert all(one in lines(result, "warning") for one in ("Message Content is off", "Embed Links"))
    assert all(one in lines(result, "problem") for one in ("Interactions Endpoint URL", "Only 3"))
    assert f"guild_id={discord.workspace}" in result.out


async def test_an_owner_who_is_not_there_is_a_problem(stage):
    gone = {"slack": "U0NOBODY", "discord": "12345"}[stage.platform]
    install(stage, WHENBOT_OWNERS=f"{stage.env['WHENBOT_OWNERS']},{stage.platform}:{gone}")
    result = await doctor()
    assert (gone in lines(result, "problem"), stage.ids["owner"] in lines(result, "fine")) == (True, True)


@pytest.mark.parametrize(("seconds", "verdict", "word"), [(600, "problem", "behind"), (-30, "warning", "ahead of")])
async def test_the_clock_is_compared_with_the_platforms(stage, seconds, verdict, word):
    install(stage)
    stage.clock.ahead = timedelta(seconds=seconds)
    assert f"seconds {word} {stage.platform.title()}'s" in lines(await doctor(), verdict)


async def test_the_clock_is_compared_with_postgresqls(postgres):
    assert "agrees with PostgreSQL's" in lines(await doctor(), "fine")


async def test_an_overdue_schedule_is_a_problem(slack):
    install(slack)
    await asyncio.to_thread(whenbot, "add", "--to", "slack:C0ENG", "remind me in 1 hour to go")
    with closing(Database(Settings().database)) as database:
        overdue = update(schedule).values(next_slot=database.now() - timedelta(hours=1))
        await database.write(lambda connection: connection.execute(overdue))
    assert "Slack (1): Overdue" in lines(await doctor(), "problem")


@pytest.mark.parametrize(("revision", "verdict", "mend"), [("0001", "warning", "Restart"), ("x", "problem", "Upgrade")])
async def test_another_versions_database_is_reported_and_not_migrated(sqlite, revision, verdict, mend):
    Database(sqlite).close()
    with closing(sqlite3.connect(sqlite)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [revision])
    before = everything()
    assert mend in lines(await doctor(), verdict)
    assert everything() == before


async def test_it_does_not_wait_for_a_bot_that_is_writing(sqlite):
    Database(sqlite).close()
    with closing(sqlite3.connect(sqlite)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert "Nothing is overdue" in (await doctor()).out


async def test_a_damaged_database_is_a_problem(sqlite):
    sqlite.parent.mkdir()
    sqlite.write_text("not a database " * 100)
    assert "backup" in lines(await doctor(), "problem")


async def test_a_home_that_cannot_be_made_is_a_problem(sqlite, monkeypatch):
    monkeypatch.setenv("WHENBOT_HOME", f"{os.devnull}/home")
    assert "cannot be written to" in lines(await doctor(), "problem")


async def test_a_model_that_ignores_tools_is_a_warning(slack, model):
    install(slack, WHENBOT_MODEL="tiny", WHENBOT_MODEL_URL=f"{model.url}/v1")
    model.otherwise = "I am ready."
    assert "did not call the tool" in lines(await doctor(), "warning")


async def test_each_agent_and_mcp_server_is_judged_alone(services):
    toml(f'{services.mcp}[mcp.lost]\ncommand = "no-such-program"\n[agents.bare]\nmodel = "openai:any"\n')
    result = await doctor()
    assert all(one in lines(result, "problem") for one in ("no-such-program", "OPENAI_API_KEY"))
    assert "2 tools" in lines(result, "fine")


async def test_a_platform_with_an_owner_or_schedules_but_no_token_is_told(slack, sqlite):
    install(slack, WHENBOT_OWNERS=f"{slack.env['WHENBOT_OWNERS']},discord:123")
    for to in ("discord:4567", "slack:C1", "terminal:me"):
        await asyncio.to_thread(whenbot, "add", "--to", to, "remind me in 1 hour to go")
    result = await doctor()
    assert "Discord" in lines(result, "warning")
    assert "Discord (1): They are active, but there is no token" in lines(result, "problem")
    assert result.out.endswith("1 problem and 1 warning.\n")


async def test_misspelt_settings_are_told_and_other_programs_variables_are_not(slack):
    meant = {
        "WHENBOT_TIMEZON": "WHENBOT_TIMEZONE",
        "WHENBOT_MODLE": "WHENBOT_MODEL",
        "DISCORD_BOT_TOKEN": "DISCORD_TOKEN",
    }
    others = ("WHENBOT_COLOUR", "POSTGRES_PASSWORD", "OPENAI_API_KEY", "SLACK_MCP_TOKEN")
    install(slack, **dict.fromkeys([*meant, *others], "hunter2"))
    toml("# ${SLACK_MCP_TOKEN} is for a server.")
    result = await doctor()
    for wrong, right in meant.items():
        assert f"{wrong} in .env is not a setting, so it is ignored. Did you mean {right}?" in result.out
    assert [name for name in others if name in result.out] == ["WHENBOT_COLOUR"]


async def test_a_model_with_nothing_to_spend_is_a_warning(slack, model):
    install(slack, WHENBOT_MODEL="tiny", WHENBOT_MODEL_URL=f"{model.url}/v1")
    toml("[limits]\nday = 0\n")
    assert "$0 a day" in lines(await doctor(), "warning")


async def test_a_dashboard_whose_port_is_taken_or_whose_link_is_plain_http_is_warned_of(closed_port, monkeypatch):
    monkeypatch.setenv("WHENBOT_WEB", f"127.0.0.1:{closed_port}")
    monkeypatch.setenv("WHENBOT_WEB_URL", "http://whenbot.example.com")
    warnings = lines(await doctor(), "warning")
    assert ("Cannot listen on" in warnings, "behind HTTPS" in warnings) == (True, True)
