"""Runs the real `whenbot` command."""

import asyncio
import os
import signal
import socket
import sysconfig
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT

WHENBOT = Path(sysconfig.get_path("scripts")) / "whenbot"


@asynccontextmanager
async def running(*arguments, **env):
    process = await asyncio.create_subprocess_exec(
        WHENBOT, *arguments, stdin=PIPE, stdout=PIPE, stderr=STDOUT, env=os.environ | env
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def finished(*arguments, typed="", **env):
    async with running(*arguments, **env) as process:
        printed, _ = await process.communicate(typed.encode())
    return process.returncode, printed.decode()


async def printed_until(process, marker):
    return (await process.stdout.readuntil(marker.encode())).decode()


async def terminated(process):
    """Its exit code, and what it had yet to print."""
    process.send_signal(signal.SIGTERM)
    printed = await process.stdout.read()
    return await process.wait(), printed.decode()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def free_address():
    return f"127.0.0.1:{free_port()}"
