"""The start-up and memory of `whenbot serve`, with both platforms and the dashboard, beside importing its libraries."""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.running import WHENBOT, Env, environment, megabytes, spread, started
from tests.processes import free_port
from tests.stages.discord import DiscordStage
from tests.stages.slack import SlackStage

ROUNDS = 7
REQUEST = 'remind me every weekday at 9:25am "Standup on port {}", with a heads-up an hour before'
LIBRARIES = (
    "slack_bolt.async_app, slack_sdk.socket_mode.aiohttp, discord, sqlmodel, sqlalchemy.dialects.sqlite, "
    "apscheduler.schedulers.asyncio, pydantic_settings, typer, markdown_it, "
    "fastapi, uvicorn, jinja2, prometheus_client, platformdirs, tzlocal, "
    # The libraries import these themselves once they are used: for an index's options, a route and a listener.
    "sqlalchemy.dialects.postgresql, pydantic.v1, uvicorn.protocols.http.h11_impl"
)


async def until_serving(env: Env) -> tuple[float, float, float]:
    """Seconds until both platforms are connected and the dashboard answers; megabytes by then; and the seconds that
    the first request then takes, which pays for whatever was put off."""
    async with SlackStage() as slack, DiscordStage() as discord:
        port, began = free_port(), time.perf_counter()
        async with started(
            [WHENBOT, "serve"], env | slack.env | discord.env | {"WHENBOT_WEB": f"127.0.0.1:{port}"}
        ) as serve:
            await asyncio.gather(slack.connected(), discord.connected())
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            await reader.readline()
            writer.close()
            started_in, held = time.perf_counter() - began, megabytes(serve.pid)
            began = time.perf_counter()
            answer = await slack.command("member", REQUEST.format(port))  # a twin would be asked about
            if "Heads-up" not in answer.text:
                sys.exit(f"The request was not scheduled: {answer.text}")
            return started_in, held, time.perf_counter() - began


async def until_imported(env: Env) -> tuple[float, float]:
    # The collector is held back, as `whenbot` holds it.
    code = f"import gc; gc.set_threshold(500_000); import {LIBRARIES}; print(flush=True); input()"
    began = time.perf_counter()
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(sys.executable, "-Wignore", "-c", code, env=env, **pipes)
    await process.stdout.readline()
    measured = time.perf_counter() - began, megabytes(process.pid)
    await process.communicate(b"\n")
    return measured


async def main(folder: Path) -> None:
    env = environment(folder)
    await until_serving(env)  # makes the database
    rounds = [(await until_serving(env), await until_imported(env)) for _ in range(ROUNDS)]
    for n, (what, unit) in enumerate((("Start-up", " s"), ("Memory", " MB"))):
        ratios = [ours[n] / theirs[n] for ours, theirs in rounds]
        print(f"{what}: {spread([ours[n] for ours, _ in rounds], unit)}, which is {spread(ratios)} the libraries'")
    print(f"First answer: {spread([ours[2] for ours, _ in rounds], ' s')}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
