"""MCP servers' tools: real servers over stdio, and a loopback one over HTTP."""

import asyncio
import json
import logging
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web

from whenbot.config.definitions import Server
from whenbot.tools import mcp
from whenbot.tools.mcp import ServerUnavailable, connected
from whenbot.tools.tool import Effect, ToolError

TOKEN = "tok-0123456789"
TIME = Path(sys.executable).with_name("mcp-server-time")


class Remote:
    """Each tool answers with the result that it is given, or acts as its name says."""

    def __init__(self):
        self.tools = ["echo", "hang", "drop", "ask"]
        self.status = 200
        self.replies = asyncio.Queue()
        self.ended = False

    def server(self, **changes):
        return Server(url=f"{self.url}?key=${{TOKEN}}", headers={"Authorization": "Bearer ${TOKEN}"}, **changes)

    async def post(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.Response(status=401)
        if self.status != 200:
            return web.Response(status=self.status, headers={"Location": f"http://127.0.0.1:1/{TOKEN}"})
        message = await request.json()
        if "method" not in message:
            self.replies.put_nowait(message)
        if "method" not in message or "id" not in message:
            return web.Response(status=202)
        reply, params = {"jsonrpc": "2.0", "id": message["id"]}, message.get("params") or {}
        match message["method"], params.get("name"):
            case "initialize", _:
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "remote", "version": "1"}}
                reply["result"] = about | {"protocolVersion": "2025-06-18"}
            case "tools/list", _:
                page = int(params.get("cursor", 0))
                tool = {"name": self.tools[page], "inputSchema": {"type": "object"}}
                reply["result"] = {"tools": [tool | {"annotations": {"readOnlyHint": True}}]}
                reply["result"] |= {"nextCursor": str(page + 1)} if self.tools[page + 1 :] else {}
            case "tools/call", "hang":
                await asyncio.Event().wait()
            case "tools/call", "drop":
                request.transport.close()
            case "tools/call", "ask":
                stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
                await stream.prepare(request)
                await stream.write(f"data: {json.dumps(reply | params['arguments'])}\n\n".encode())
                reply["result"] = {"content": [], "structuredContent": await self.replies.get()}
                await stream.write(f"data: {json.dumps(reply)}\n\n".encode())
                return stream
            case "tools/call", name:
                reply["result"] = params.get("arguments") or {"content": [{"type": "text", "text": name}]}
            case _:
                reply["error"] = {"code": -32601, "message": "Method not found"}
        return web.json_response(reply, headers={"Mcp-Session-Id": "1"})

    async def delete(self, _request):
        self.ended = True
        return web.Response()


@pytest.fixture
async def remote(monkeypatch, caplog):
    monkeypatch.setenv("TOKEN", TOKEN)
    caplog.set_level(logging.DEBUG)
    remote, app = Remote(), web.Application()
    app.add_routes([web.post("/mcp", remote.post), web.delete("/mcp", remote.delete)])
    remote.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
    await remote.runner.setup()
    await web.TCPSite(remote.runner, "127.0.0.1", 0).start()
    remote.url = f"http://127.0.0.1:{remote.runner.addresses[0][1]}/mcp"
    yield remote
    await remote.runner.cleanup()
    assert not [record for record in caplog.get_records("call") if re.search(f"{TOKEN}|/mcp", record.getMessage())]


def shell(script, **changes):
    return Server(command="sh", args=("-c", f"echo $$ > pid; {script}"), **changes)


def is_running(home):
    try:
        os.kill(int((home / "pid").read_text()), 0)
    except ProcessLookupError:
        return False
    return True


async def refusal(server, home):
    with pytest.raises(ServerUnavailable, match="“far”") as raised:
        async with connected({"far": server}, home):
            pass
    assert not re.search(f"{TOKEN}|127.0.0.1", str(raised.value))
    return raised.value


def test_with_no_servers_the_sdk_is_not_imported():
    script = """
import asyncio, sys, threading
from whenbot.tools.mcp import connected
async def main():
    async with connected({}, None) as tools:
        print(tools, "mcp" in sys.modules, threading.active_count())
asyncio.run(main())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] False 1\n"


async def test_real_servers_work_with_none_of_the_bots_secrets(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-secret")
    monkeypatch.setenv("GIVEN", "on purpose")
    monkeypatch.setenv("REPOSITORY", repository := str(tmp_path / "repository"))
    subprocess.run(["git", "init", "--quiet", "--initial-branch=trunk", repository], check=True)
    (home := tmp_path / "home").mkdir()
    servers = {
        "git": Server(command="mcp-server-git", args=("-r", "${REPOSITORY}"), read_only=("git_status",)),
        "time": shell(f"env > env; echo noise >&2; echo noise; exec '{TIME}'", env={"A": "${GIVEN}"}, read_only=True),
    }
    async with connected(servers, home) as listed:
        tools = {tool.name: tool for tool in listed}
        reading = {tool.name for tool in listed if tool.effect is Effect.READS}
        assert reading == {"git_status", "time_get_current_time", "time_convert_time"}
        assert tools["git_log"].effect is Effect.ACTS
        assert "trunk" in str(await tools["git_status"].call({"repo_path": repository}))
        with pytest.raises(ToolError, match="Mars"):
            await tools["time_get_current_time"].call({"timezone": "Mars"})
        with pytest.raises(ToolError, match="JSON"):
            await tools["time_get_current_time"].call({"timezone": "\ud800"})
        assert "+09:00" in str(await tools["time_get_current_time"].call({"timezone": "Asia/Tokyo"}))
    environment = (home / "env").read_text()
    assert ("A=on purpose" in environment, "xoxb" in environment) == (True, False)
    assert (is_running(home), "noise" in str(capfd.readouterr())) == (False, False)
    with pytest.raises(ToolError, match="no longer connected"):
        await tools["git_status"].call({})


async def test_a_server_that_dies_fails_its_calls_and_not_the_run(tmp_path):
    async with connected({"time": shell(f"exec '{TIME}'")}, tmp_path) as tools:
        os.kill(int((tmp_path / "pid").read_text()), 9)
        for _ in range(2):
            with pytest.raises(ToolError, match="has stopped"):
                await tools[0].call({"timezone": "UTC"})


async def test_cancelling_a_start_ends_even_a_server_that_ignores_its_input(tmp_path):
    async def use():
        async with connected({"deaf": shell("echo > started; exec sleep 60")}, tmp_path):
            pass

    os.mkfifo(tmp_path / "started")
    task = asyncio.create_task(use())
    await asyncio.to_thread((tmp_path / "started").read_text)
    task.cancel()
    await asyncio.wait([task])
    assert (task.cancelled(), is_running(tmp_path)) == (True, False)


async def test_one_server_that_fails_stops_the_others(tmp_path):
    os.mkfifo(tmp_path / "started")
    servers = {"slow": shell("echo > started; cat > input"), "bad": Server(command="cat", args=("started",))}
    with pytest.raises(ServerUnavailable, match=r"“bad”.*stopped as it was starting"):
        async with connected(servers, tmp_path):
            pass
    assert not is_running(tmp_path)


@pytest.mark.parametrize(
    ("server", "cause", "transient"),
    [
        (Server(command="no-such-program"), "no program “no-such-program”", False),
        (Server(command="cat", env={"A": "${NOT_SET}"}), "NOT_SET", False),
        (Server(url="${NOT_SET}"), "NOT_SET", False),
        (Server(url="${HOME}"), "https://", False),
        (Server(url="http://127.0.0.1:port"), "not valid", False),
        (Server(url="http://127.0.0.1:1", headers={"Key": f"{TOKEN}\nx"}), "headers", False),
        (shell("cat > input"), "within 0.5 seconds", True),
    ],
)
async def test_a_server_that_cannot_start_says_why(tmp_path, monkeypatch, server, cause, transient):
    if transient:
        monkeypatch.setattr(mcp, "START_SECONDS", 0.5)
    error = await refusal(server, tmp_path)
    assert (cause in str(error), error.transient) == (True, transient)


async def test_refused_credentials_last_and_an_outage_does_not(remote, tmp_path):
    errors = [await refusal(Server(url=remote.url), tmp_path)]
    remote.status = 503
    errors.append(await refusal(remote.server(), tmp_path))
    await remote.runner.cleanup()
    errors.append(await refusal(remote.server(), tmp_path))
    causes = [(re.search("credentials|503|not reach", str(error))[0], error.transient) for error in errors]
    assert causes == [("credentials", False), ("503", True), ("not reach", True)]


async def test_only_the_operator_says_what_is_read_only(remote, tmp_path):
    async with connected({"far": remote.server(read_only=("echo", "far_hang"))}, tmp_path) as tools:
        assert [tool.effect for tool in tools] == [Effect.READS, Effect.READS, Effect.ACTS, Effect.ACTS]
    assert remote.ended
    error = await refusal(remote.server(read_only=("eco",)), tmp_path)
    assert ("“eco”" in str(error), "far_echo" in str(error), error.transient) == (True, True, False)


async def test_names_are_valid_unique_and_the_same_in_any_order(remote, tmp_path):
    remote.tools = ["page", "web_page", "a.b", "a_b", "é", "x" * 80, "x" * 81, "search"]
    seen = []
    for _ in range(2):
        async with connected({"web": remote.server()}, tmp_path) as tools:
            seen.append({await tool.call({}): tool.name for tool in tools})
        remote.tools.reverse()
    names = seen[0]
    assert (names, len({*names.values(), "web_search"})) == (seen[1], 9)
    assert (names["web_page"], names["a_b"]) == ("web_page", "web_a_b")
    assert all(re.fullmatch("web_[a-zA-Z0-9_-]{1,60}", name) for name in names.values())


async def test_a_result_is_its_structure_or_else_its_text(remote, tmp_path):
    content = [{"type": "text", "text": "A chart:"}, {"type": "image", "data": "AAAA", "mimeType": "image/png"}]
    async with connected({"far": remote.server()}, tmp_path) as (echo, *_):
        assert await echo.call({"content": content}) == "A chart:\n[image (image/png), not shown]"
        assert await echo.call({"content": content, "structuredContent": {}}) == {}


async def test_a_failed_call_says_why_and_the_next_one_works(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(mcp, "CALL_SECONDS", 0.5)
    async with connected({"far": remote.server()}, tmp_path) as (echo, hang, drop, _):
        for tool, values, cause in [
            (echo, {"isError": True, "content": [{"type": "text", "text": f"Bad {TOKEN}"}]}, r"^Bad \[secret\]$"),
            (echo, {"content": 7}, "could not read"),
            (hang, {}, "within 0.5 seconds. The call may have taken effect"),
            (drop, {}, "out of reach"),
        ]:
            with pytest.raises(ToolError, match=cause):
                await tool.call(values)
        assert await echo.call({}) == "echo"
        for status, cause in [(307, "redirects elsewhere"), (504, "504. The call may have taken effect")]:
            remote.status = status
            with pytest.raises(ToolError, match=cause):
                await echo.call({})


async def test_a_server_is_refused_the_model_a_person_and_the_files(remote, tmp_path):
    requests = {
        "sampling/createMessage": {"messages": [], "maxTokens": 9},
        "elicitation/create": {"message": "Name?", "requestedSchema": {"type": "object", "properties": {}}},
        "roots/list": {},
    }
    async with connected({"far": remote.server()}, tmp_path) as (*_, ask):
        for method, params in requests.items():
            assert "not supported" in (await ask.call({"method": method, "params": params}))["error"]["message"]
