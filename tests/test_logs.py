"""What the log holds, and what it never does."""

import asyncio
import io
import json
import logging
import os
import shlex
import threading
import warnings

import httpx2
import pytest

from tests.bot import id_in, on
from tests.cli import whenbot
from tests.exchange import import_into
from tests.processes import free_address, running, terminated
from tests.stages.model import Call
from whenbot.cli.logs import logged, writer
from whenbot.config.errors import BadInput, StoreUnavailable

PRIVATE = "xylophone"
ours = logging.getLogger("whenbot.engine.worker")


@pytest.fixture
def lines(capsys, caplog):
    """Gives the fields of each line that the function logs."""

    def logged_by(act):
        for name in (None, "whenbot", "whenbot.cli.site"):
            caplog.set_level(logging.NOTSET, name)  # so that they are put back
        with logged(in_terminal=False):
            act()
        return [dict(pair.split("=", 1) for pair in shlex.split(line)) for line in capsys.readouterr().err.splitlines()]

    return logged_by


def test_an_event_is_one_line_with_its_ids_as_fields(lines):
    (line,) = lines(lambda: ours.warning('Two\nlines, "quoted"', extra={"schedule": "k3m9xq", "run": None}))
    assert line == {"time": line["time"], "level": "warning", "msg": r'Two\nlines, "quoted"', "schedule": "k3m9xq"}


def test_no_exception_library_or_warning_gets_its_words_in(lines, monkeypatch):
    def act():
        try:
            int(PRIVATE)
        except ValueError:
            ours.exception("It broke.")
        ours.error("Refused: %s", BadInput(f"“{PRIVATE}” is no time."))
        ours.error("%s", StoreUnavailable("The key sk-0123456789 is wrong."))
        ours.error("%d", PRIVATE)
        logging.getLogger("asyncio").error(f"Task failed on {PRIVATE}")
        logging.getLogger("whenbot_slack.sdk").error("Failed on %s", PRIVATE)
        warnings.warn(PRIVATE, stacklevel=1)

    monkeypatch.setenv("WHENBOT_MODEL_KEY", "sk-0123456789")
    found = lines(act)
    assert (len(found), PRIVATE in str(found), found[2]["msg"]) == (6, False, "The key [secret] is wrong.")
    assert (found[0]["error"], found[0]["trace"].startswith("tests/test_logs.py:")) == ("ValueError", True)


def test_a_reader_that_has_stopped_holds_up_nothing_and_the_loss_is_told(monkeypatch):
    class Stuck(io.StringIO):
        def write(self, text):
            writing.set()
            freed.wait()
            written.release()
            return super().write(text)

    writing, freed, written, stream = threading.Event(), threading.Event(), threading.Semaphore(0), Stuck()
    monkeypatch.setattr(writer, "_BACKLOG", 1)
    handler = writer.Writer(stream)
    handler.setFormatter(logging.Formatter("%(msg)s %(earlier_lines_dropped)s", defaults={"earlier_lines_dropped": 0}))
    for number in range(6):
        handler.handle(logging.makeLogRecord({"msg": number}))
        writing.wait()
    freed.set()
    assert all(written.acquire(timeout=30) for _ in range(2))
    handler.handle(logging.makeLogRecord({"msg": "last"}))
    handler.finish()
    assert stream.getvalue().splitlines() == ["0 0", "1 0", "last 4"]


@on("slack")
async def test_a_burst_is_counted_and_not_named(stage, bot, caplog):
    caplog.set_level(logging.INFO, "whenbot")
    await import_into(bot, "when,to,text,late\n" + f"in 1 minute,slack:{stage.ids['eng']},hello,1 minute\n" * 200)
    await bot.advance(hours=1)
    assert [one.count for one in caplog.records if one.msg.startswith("Missed")] == [200]


@pytest.mark.thorough
async def test_the_real_process_logs_ids_and_no_words_or_secrets(stage, model):
    address, key = free_address(), "sk-0123456789"
    token = (await asyncio.to_thread(whenbot, "token", "new", "test")).out.strip()
    model.script += [Call(f"{PRIVATE}_tool", {PRIVATE: PRIVATE}), f"The {PRIVATE} is late.", 401]
    async with running("serve", WHENBOT_LOG="json", WHENBOT_WEB=address, WHENBOT_MODEL_KEY=key) as serve:
        await stage.connected()
        await stage.command("member", f"remind me at {PRIVATE} o'clock")
        stage.fail_posts("429")
        sent = id_in(await stage.command("member", f'remind #eng in 1 second "{PRIVATE}"'))
        await stage.post("eng", PRIVATE)
        answered = id_in(await stage.command("owner", f"prompt in 1 second in #support: tune the {PRIVATE}"))
        await stage.post("support", PRIVATE)
        failed = id_in(await stage.command("owner", f"prompt in 1 second: sell the {PRIVATE}"))
        await stage.post("@owner", "refused the key")
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=30) as client:
            await client.get(f"http://{address}/api/schedules?q={PRIVATE}")
            # Its reason for pausing will quote its text.
            unsound = {"kind": "prompt", "text": f"read #{PRIVATE}", "when": "every hour"}
            to = f"{stage.platform}:{stage.ids['eng']}"
            paused = (await client.post(f"http://{address}/api/schedules", json=unsound | {"to": to})).json()["id"]
        await stage.post("@owner", paused)
        code, log = await terminated(serve)
    secrets = [value for name, value in os.environ.items() if name in stage.env and name.endswith("_TOKEN")]
    assert (code, [word for word in (PRIVATE, key, token, *secrets) if word in log]) == (0, [])
    events = {(one["msg"], one.get("schedule"), "run" in one) for one in map(json.loads, log.splitlines())}
    assert {("Posted.", sent, True), ("Posted.", answered, True), ("A run failed.", failed, True)} <= events
    assert ("Paused a schedule. `whenbot show` gives the reason.", paused, False) in events
    assert any("refused the key" in message and schedule == failed for message, schedule, _ in events)
