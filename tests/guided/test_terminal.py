"""The real process, at a terminal and under a shell's completion."""

import asyncio
import json
import os
import select
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.cli import whenbot
from tests.guided.person import saved
from tests.stages.slack.server import BOT_TOKEN

WHENBOT = Path(sysconfig.get_path("scripts")) / "whenbot"


def converse(keys):
    """Types each answer once its question shows. Gives the exit code and all that showed."""
    screen, terminal = os.openpty()
    # A shell's background job ignores Ctrl-C, and so would its children.
    command = ["env", "--default-signal=INT", "setsid", "--ctty", "--wait", WHENBOT, "init"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown, answered = "", 0
        try:
            while select.select([screen], [], [], 45)[0]:
                shown += os.read(screen, 65536).decode(errors="replace")
                if keys and keys[0][0] in shown[answered:] and shown.endswith(": "):
                    answered = len(shown)
                    os.write(screen, keys.pop(0)[1].encode())
        except OSError:
            process.wait()  # it has closed its terminal
        finally:
            os.close(screen)
    return process.returncode, shown


@pytest.mark.skipif(not Path("/usr/bin/setsid").exists(), reason="needs util-linux")
async def test_a_token_is_not_echoed_and_ctrl_c_ends_quietly():
    keys = [("Choose", "\n"), ("Slash command", "\n"), ("Bot token (", f"{BOT_TOKEN}\n"), ("App-level token (", "\x03")]
    code, shown = await asyncio.to_thread(converse, keys)
    assert (code, BOT_TOKEN in shown, "Traceback" in shown) == (130, False, False)
    assert saved() == {"SLACK_BOT_TOKEN": BOT_TOKEN}


@pytest.fixture
def complete(monkeypatch):
    def offers(line):
        with monkeypatch.context() as shell:
            shell.setenv("_WHENBOT_COMPLETE", "complete_bash")
            shell.setenv("COMP_WORDS", line)
            shell.setenv("COMP_CWORD", str(line.count(" ")))
            return set(subprocess.run([WHENBOT], capture_output=True, text=True, check=True).stdout.split())

    return offers


@pytest.mark.thorough
def test_live_schedules_are_completed_and_ended_ones_when_no_other_matches(complete):
    for name in ("standup", "retro"):
        whenbot("add", "--name", name, "remind me in 1 hour to go")
    whenbot("cancel", "retro")
    (live,) = [one["id"] for one in json.loads(whenbot("list", "--json").out) if one["name"] == "standup"]
    assert complete("whenbot pause ") == {"standup", live}
    assert complete("whenbot history retr") == {"retro"}
    assert complete("whenbot audit stan") == complete("whenbot transfer stan") == {"standup"}


def test_completion_with_no_database_offers_nothing_and_creates_nothing(complete):
    assert (complete("whenbot show "), list(Path().iterdir())) == (set(), [])
