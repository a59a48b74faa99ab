import asyncio
import logging
import subprocess
import sys

import pytest

from tests.discord_adapter.running import KEY, Script, adapter_for, running, started
from tests.stages.discord import DiscordStage
from tests.stages.discord.gateway import CONTENT
from tests.stages.discord.world import Refusal
from whenbot.config.errors import SettingError
from whenbot.platforms.posts import Address, Fault, PlatformError, Post
from whenbot_discord import commands, gateway


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(gateway, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(gateway, "FIRST_IDENTIFY_GAP", 0.01)


@pytest.fixture
def logged(stage, caplog):
    """Waits until the log has said something a number of times."""
    signal = logging.Handler()
    signal.emit = lambda _: asyncio.get_running_loop().call_soon(stage.changed)
    logging.getLogger("whenbot_discord").addHandler(signal)
    yield lambda text, times=1: stage.until(lambda: caplog.text.count(text) >= times)
    logging.getLogger("whenbot_discord").removeHandler(signal)


def test_without_a_token_there_is_no_adapter_and_no_sdk():
    check = (
        "import sys, whenbot_discord, whenbot.config.settings as s;"
        "print(whenbot_discord.create(s.Settings(DISCORD_TOKEN=None)), 'discord' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "None False\n"


@pytest.mark.parametrize("token", ["wrong", "two\nlines", "“curly”"])
async def test_a_bad_token_stops_it_with_one_line_that_names_the_fix(stage, token):
    with pytest.raises(SettingError, match=r"\A[^\n]*DISCORD_TOKEN[^\n]*Reset Token[^\n]*\Z"):
        await adapter_for(stage, DISCORD_TOKEN=token).run(Script(), pytest.fail)


@pytest.mark.parametrize(("code", "fix"), [(4004, "Reset Token"), (4014, "Message Content Intent")])
async def test_a_refused_identify_is_not_tried_again(stage, code, fix):
    stage.gateway.refuse_with = code
    with pytest.raises(SettingError, match=fix):
        await adapter_for(stage).run(Script(), pytest.fail)
    assert stage.gateway.identifies == 1


@pytest.mark.parametrize("switched_on", [True, False])
async def test_the_content_intent_is_asked_for_only_when_it_is_switched_on(switched_on):
    script = Script()
    async with DiscordStage(content_intent=switched_on) as stage, running(stage, script):
        await stage.mention("member", "list")
        assert bool(stage.gateway.live[0].intents & CONTENT) is switched_on
    assert script.events[0].text == "list"


async def test_the_command_takes_its_name_from_the_settings(stage, script):
    async with running(stage, script, command="when"):
        await stage.command("member", "list")
    assert ([command["name"] for command in stage.rest.commands], script.events[0].text) == (
        ["when", "Remind me about this"],
        "list",
    )


async def test_a_long_limit_on_registering_commands_does_not_hold_up_the_start(stage, logged, monkeypatch):
    monkeypatch.setattr(commands, "PATIENCE", 0.01)
    stage.rest.command_refusals = [Refusal(429, 0, "You are being rate limited.", retry_after=432.0)] * 10_000
    async with running(stage):
        await logged("command in 432 s")
        assert (await stage.mention("member", "list")).where == "eng"
    assert len(stage.rest.command_refusals) == 9_999


@pytest.mark.parametrize(("refusal", "registered"), [(Refusal(503, 0, "Down"), 2), (Refusal(400, 30034, "Cap"), 0)])
async def test_registering_is_tried_again_unless_it_was_refused(stage, monkeypatch, refusal, registered):
    monkeypatch.setattr(commands, "PAUSE", 0.01)
    stage.rest.command_refusals = [refusal]
    async with running(stage):
        assert len(stage.rest.commands) == registered


@pytest.mark.parametrize("part", ["rest", "gateway"])
async def test_an_outage_at_the_start_is_logged_and_outlasted(stage, logged, caplog, part):
    getattr(stage, part).down = True
    async with started(stage) as (_, _, ready):
        await logged("Trying again", 3)
        assert not ready.is_set()
        getattr(stage, part).down = False
        await ready.wait()
        assert (await stage.command("member", "list")).only_for == "member"
    assert "Traceback" not in caplog.text


async def test_through_a_gateway_outage_posts_go_out_and_no_mention_is_lost(stage, script, adapter, logged):
    stage.gateway.down = True
    await stage.gateway.hang_up()
    await logged("Trying again", 2)
    await stage.mention("member", "meanwhile", answered=False)
    await adapter.send(Address(stage.ids["eng"]), Post("on time"), KEY, 0)
    stage.gateway.down = False
    await stage.until(lambda: len(stage.seen) == 2)
    assert [event.text for event in script.events] == ["meanwhile"]
    assert (stage.gateway.identifies, stage.gateway.resumes) == (1, 1)


async def test_a_forgotten_session_is_replaced_and_ready_is_said_once(stage, script):
    readies = []
    task = asyncio.create_task(adapter_for(stage).run(script, lambda: readies.append(len(script.events))))
    await stage.connected()
    await stage.command("member", "before")
    stage.gateway.sessions.clear()
    await stage.gateway.hang_up()
    await stage.connected()
    await stage.command("member", "after")
    task.cancel()
    await asyncio.wait([task])
    assert (stage.gateway.identifies, readies) == (2, [0])


@pytest.mark.parametrize("code", [4003, 4007, 4009])
async def test_a_session_that_discord_closes_as_over_is_replaced(stage, adapter, code):
    stage.gateway.refuse_resume_with = code
    await stage.gateway.hang_up()
    await stage.connected()
    assert (await stage.command("member", "list")).only_for == "member"
    assert (stage.gateway.identifies, stage.gateway.resumes) == (2, 0)


def test_a_day_of_failed_sessions_stays_under_the_identify_cap(monkeypatch):
    monkeypatch.undo()
    times = [0.0]
    while times[-1] < 86_400:
        times.append(times[-1] + gateway.identify_gap(sum(at > times[-1] - 3600 for at in times)))
    assert len(times) < 800


async def test_a_bot_with_few_identifies_left_waits_and_says_why(stage, logged):
    stage.rest.identifies_left = 3
    async with started(stage):
        await logged("Connecting in 3600 s")
    assert stage.gateway.identifies == 0


async def test_no_answer_is_not_taken_for_an_absence(stage, adapter):
    stage.rest.down = True
    for call in (adapter.person(stage.workspace, stage.ids["member"]), adapter.channel("", stage.ids["eng"])):
        with pytest.raises(PlatformError) as raised:
            await call
        assert raised.value.fault is Fault.RETRY


async def test_an_unavailable_server_is_not_taken_for_a_loss_of_rights(stage, adapter):
    stage.gateway.dispatch("GUILD_DELETE", {"id": stage.workspace, "unavailable": True})
    await stage.dm("member", "arrives after it")
    with pytest.raises(PlatformError) as raised:
        await adapter.person(stage.workspace, stage.ids["admin"])
    assert raised.value.fault is Fault.RETRY


async def test_the_fullest_log_holds_no_token_and_nothing_about_voice(stage, logged, caplog):
    caplog.set_level(logging.DEBUG)
    stage.gateway.down = True
    async with started(stage) as (_, _, ready):
        await logged("Trying again")
        stage.gateway.down = False
        await ready.wait()
        await stage.command("member", "list")
    assert [word for word in (stage.token, "interaction-token", "voice") if word in caplog.text] == []


async def test_stopping_cancels_an_event_that_is_being_handled(stage):
    handling = asyncio.Queue()

    async def never_answers(_):
        handling.put_nowait(asyncio.current_task())
        await asyncio.Event().wait()

    async with running(stage, never_answers):
        await stage.mention("member", "list", answered=False)
        task = await handling.get()
    assert task.done()


async def test_stopping_at_once_leaves_no_task_of_the_sdks_behind(stage):
    async with running(stage):
        pass
    assert [task for task in asyncio.all_tasks() if "ConnectionState" in repr(task)] == []
