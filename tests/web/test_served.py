"""The site as the real `serve`, `chat` and `web` serve it."""

import asyncio
import socket
import sysconfig
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT

import httpx2
import pytest

from tests.bot import on
from tests.cli import whenbot
from tests.processes import finished, free_address, printed_until, running, terminated
from tests.site import Web

SCHEMATHESIS = Path(sysconfig.get_path("scripts")) / "schemathesis"


@pytest.fixture
def address(monkeypatch):
    monkeypatch.setenv("WHENBOT_WEB", address := free_address())
    return address


@pytest.fixture
def taken(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as held:
        monkeypatch.setenv("WHENBOT_WEB", f"127.0.0.1:{held.getsockname()[1]}")
        yield


@asynccontextmanager
async def site_of(command, address):
    async with running(command) as process, httpx2.AsyncClient(base_url=f"http://{address}", timeout=30) as client:
        process.stdin.write(b"remind me in 1 hour to stretch\n")
        await printed_until(process, "Scheduled" if command == "chat" else "The dashboard is at")
        yield process, client


async def printed_by(*arguments):
    return (await asyncio.to_thread(whenbot, *arguments)).out.strip()


@on("slack")
@pytest.mark.thorough
async def test_a_port_in_use_is_a_warning_and_serve_goes_on(stage, taken):
    async with running("serve") as serve:
        await printed_until(serve, 'level=warning msg="Cannot listen on 127.0.0.1:')
        await stage.connected()
        assert "Scheduled" in (await stage.dm("member", "remind me in 1 hour to stretch")).text
        assert (await terminated(serve))[0] == 0


@pytest.mark.thorough
async def test_a_port_in_use_is_a_warning_in_chat_and_the_end_of_web(taken):
    code, printed = await finished("chat", typed="remind me in 1 hour to stretch\n")
    assert (code, "Cannot listen on" in printed, "Scheduled" in printed) == (0, True, True)
    code, printed = await finished("web")
    assert (code, "Set WHENBOT_WEB to another port" in printed) == (2, True)


async def test_a_piped_chat_does_not_load_the_web_libraries_and_nor_does_list(address):
    for arguments in (["chat"], ["list", "--json"]):
        code, imports = await finished(*arguments, typed="help\n", PYTHONPROFILEIMPORTTIME="1")
        assert (code, "sqlalchemy" in imports, "fastapi" in imports) == (0, True, False)


@pytest.mark.thorough
async def test_the_command_line_gives_a_link_and_tokens_for_what_chat_serves(address):
    async with site_of("chat", address) as (chat, client):
        link, token = await printed_by("dashboard"), await printed_by("token", "new", "deploys")
        assert [(await client.post(link)).status_code for _ in range(2)] == [303, 401]
        client.headers["Authorization"] = f"Bearer {token}"
        await client.post("/api/schedules", json={"text": "from afar", "when": "in 1 second", "to": "me"})
        await printed_until(chat, "from afar")
        listed = await printed_by("token", "list")
        assert await printed_by("token", "revoke", listed.split()[0]) == "Revoked “deploys”."
        assert (await client.get("/api/schedules")).status_code == 401
        assert (await terminated(chat))[0] == 0


async def test_serve_becomes_healthy_and_doctor_finds_it(stage, address):
    async with site_of("serve", address) as (serve, client):
        while (await client.get("/healthz")).json()["status"] == "starting":
            await stage.dm("member", "list")
        assert (await client.get("/healthz")).json() == {"status": "ok", "failing": []}
        assert f"It is up at http://{address}" in await printed_by("doctor")
        code, log = await terminated(serve)
    assert (code, "level=error" in log) == (0, False)


@pytest.mark.thorough
async def test_web_alone_checks_rights_and_leaves_every_event_to_the_bot(stage, bot, address):
    standup = {"text": "Standup", "when": "in 1 hour", "to": "#eng"}
    guest, member = [(await Web(bot).program(name)).headers for name in ("guest", "member")]
    async with site_of("web", address) as (web, client):
        while (answer := await client.post("/api/schedules", json=standup, headers=guest)).status_code == 503:
            pass  # until it has signed in to the platform
        assert answer.status_code == 403
        assert (await client.post("/api/schedules", json=standup, headers=member)).status_code == 201
        for _ in range(3):
            assert "Standup" in (await stage.command("member", "list")).text
        await stage.remove("member")
        assert (await client.get("/api/schedules", headers=member)).status_code == 403
        assert (await terminated(web))[0] == 0
    assert len(stage.seen) == 3


@pytest.mark.parametrize(
    ("phases", "examples"),
    [("examples,fuzzing", 5), pytest.param("examples,coverage,fuzzing,stateful", 50, marks=pytest.mark.faults)],
)
@pytest.mark.thorough
@pytest.mark.timeout(600)
async def test_schemathesis_finds_no_fault(address, phases, examples):
    await printed_by("add", "remind me every day at 9am to stand up", "--name", "standup")
    token = await printed_by("token", "new", "fuzzing")
    async with site_of("web", address) as (web, _):
        fuzzer = await asyncio.create_subprocess_exec(
            *(SCHEMATHESIS, "run", f"http://{address}/api/openapi.json", f"--header=Authorization: Bearer {token}"),
            # A schema cannot say which strings are times, so a request that meets it may still be refused.
            *("--exclude-checks=positive_data_acceptance", "--suppress-health-check=all", "--no-color"),
            *(f"--phases={phases}", f"--max-examples={examples}", "--seed=1"),
            stdout=PIPE,
            stderr=STDOUT,
        )
        report = (await fuzzer.communicate())[0].decode()
        assert fuzzer.returncode == 0, report
        assert "level=error" not in (await terminated(web))[1]
