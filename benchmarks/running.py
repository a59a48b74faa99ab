"""Starts real `whenbot` processes, and reads what they use. It needs Linux's /proc."""

import asyncio
import os
import statistics
import sys
import sysconfig
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL

from tests.processes import free_address

WHENBOT = str(Path(sysconfig.get_path("scripts")) / "whenbot")
Env = dict[str, str]


def environment(folder: Path, **settings: str) -> Env:
    # Nothing of the caller's but PATH, so that no real token or proxy is used.
    env = {"PATH": os.environ["PATH"], "WHENBOT_HOME": str(folder), "WHENBOT_TIMEZONE": "UTC"}
    return env | {"WHENBOT_WEB": free_address()} | settings


def location(env: Env) -> Path | str:
    """Of the database."""
    return env.get("WHENBOT_DATABASE_URL") or Path(env["WHENBOT_HOME"], "whenbot.db")


async def load(env: Env, rows: Iterable[tuple[str, str, str]]) -> None:
    """Imports schedules, each as its time, place and text."""
    file = Path(env["WHENBOT_HOME"], "rows.csv")
    file.write_text("\n".join(["when,to,text", *(f'"{when}",{to},{text}' for when, to, text in rows)]))
    process = await asyncio.create_subprocess_exec(WHENBOT, "import", file, env=env, cwd=file.parent, stdout=DEVNULL)
    if await process.wait():
        sys.exit("The import failed.")


@asynccontextmanager
async def started(command: Sequence[str], env: Env, **pipes: int) -> AsyncIterator[asyncio.subprocess.Process]:
    """Its log is shown only if the measurement fails."""
    folder = Path(env["WHENBOT_HOME"])
    with (folder / "log").open("w+") as log:
        env = env | {"PYTHONPATH": str(Path(__file__).parents[1])}
        process = await asyncio.create_subprocess_exec(*command, env=env, cwd=folder, stderr=log, **pipes)
        try:
            yield process
        except BaseException:
            print((folder / "log").read_text()[-3_000:], file=sys.stderr)
            raise
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()


def megabytes(pid: int, measure: str = "VmHWM") -> float:
    """By default the most that it has ever held."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1_024


def cpu_seconds(pid: int, threads: str = "*") -> float:
    """The main thread's id is the process's."""
    found = Path(f"/proc/{pid}/task").glob(f"{threads}/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in found) / 1e9


def spread(values: Sequence[float], unit: str = "×") -> str:
    return f"{statistics.median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"
