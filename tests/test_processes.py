"""The real `whenbot chat` and `whenbot serve`, on the real clock."""

import json
import signal

import pytest

from tests.processes import finished, printed_until, running
from tests.stages.discord import DiscordStage
from tests.stages.model import Call
from tests.stages.slack import SlackStage


@pytest.fixture
async def both():
    async with SlackStage() as slack, DiscordStage() as discord:
        owners = f"{slack.env['WHENBOT_OWNERS']},{discord.env['WHENBOT_OWNERS']}"
        yield slack, discord, slack.env | discord.env | {"WHENBOT_OWNERS": owners}


async def test_chat_sends_on_time_and_after_a_kill_sends_what_fell_due():
    async with running("chat") as chat:
        chat.stdin.write(b"remind me in 1 second to stretch\n")
        assert "│ stretch" in await printed_until(chat, "[1] Run now")
        assert "\nstretch\n" in await printed_until(chat, "Scheduled by you")
        chat.stdin.write(b"remind me in 1 second to walk\n")
        assert "late" not in await printed_until(chat, "] Run now")
    async with running("chat") as chat:
        assert "\nwalk\n" in await printed_until(chat, "Scheduled by you")


async def test_piped_chat_finishes_what_it_was_asked_to_run_before_it_exits(model):
    code, printed = await finished("chat", typed="prompt every day at 9am: say hello\n1\n")
    assert code == 0
    assert "All quiet." in printed


@pytest.mark.thorough
async def test_piped_chat_holds_a_conversation_and_the_command_line_shows_what_came_of_it(model):
    job = {"kind": "prompt", "when": "every day at 9am", "instructions": "note the weather", "name": "weather"}
    model.script += [
        Call("schedule_job", job),
        "Please confirm.",
        Call("save_to_memory", {"text": "It rains."}),
        "Wet.",
    ]
    code, printed = await finished("chat", typed="keep an eye on the sky for me\n1\nrun weather\n")
    assert (code, "Please confirm." in printed, "Wet." in printed) == (0, True, True)
    assert await finished("result", "weather") == (0, "Wet.\n")
    assert "It rains." in (await finished("memory", "raining"))[1]
    assert "of $5 this month" in (await finished("set", "weather", "budget $5"))[1]
    (run,) = json.loads((await finished("history", "--json"))[1])
    assert (run["cost"], run["cost_assumed"], run["steps"][0]["tool"]) == (0.0012, True, "save_to_memory")
    assert await finished("memory", "--forget", run["schedule"]) == (0, "Forgot 1 note.\n")


async def test_one_process_serves_both_platforms_and_outlives_an_outage(both, tmp_path):
    slack, discord, env = both
    async with running("serve", **env) as serve:
        for stage in (slack, discord):
            await stage.connected()
            await stage.command("member", 'remind #eng in 1 second "from chat"')
        assert [(await stage.post("eng")).body for stage in (slack, discord)] == ["from chat"] * 2

        await slack.server.stop()
        rows = [f"in 1 second,{stage.platform}:{stage.ids['support']},imported" for stage in (slack, discord)]
        (tmp_path / "rows.csv").write_text("\n".join(["when,to,text", *rows]))
        code, said = await finished("import", "rows.csv")
        assert (code, said.splitlines()[0]) == (0, "Imported 2 schedules: 2 added, 0 changed, 0 unchanged.")
        assert (await discord.post("support")).body == "imported"

        serve.send_signal(signal.SIGTERM)
        assert await serve.wait() == 0
        log = (await serve.stdout.read()).decode()
    assert not any(secret in log for secret in ("Traceback", "xoxb-", "xapp-", discord.token, "from chat"))
    outcomes = [run["outcome"] for run in json.loads((await finished("history", "--json"))[1])]
    assert sorted(outcomes, key=str) == [None, "succeeded", "succeeded", "succeeded"]


@pytest.mark.thorough
async def test_a_platform_that_is_down_at_the_start_does_not_keep_the_other_waiting(both):
    slack, discord, env = both
    await slack.server.stop()
    async with running("serve", **env):
        await discord.connected()
        assert "Scheduled" in (await discord.dm("guest", "remind me in 1 hour to stretch")).text


@pytest.mark.parametrize(("name", "value"), [("SLACK_APP_TOKEN", "xapp-wrong"), ("DISCORD_TOKEN", "wrong.token.here")])
async def test_a_bad_token_stops_serve_with_one_line(both, name, value):
    code, printed = await finished("serve", **both[2] | {name: value})
    assert code == 2
    assert name in printed.splitlines()[-1]
    assert "Traceback" not in printed
    assert value not in printed
