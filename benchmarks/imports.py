"""How long `whenbot import` and `export` take for a large file, and how long another writer is kept waiting."""

import argparse
import asyncio
import random
import resource
import tempfile
import time
from contextlib import closing, nullcontext
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.running import WHENBOT, environment
from tests.postgres import Cluster
from whenbot.schedules.exchange import Format
from whenbot.schedules.exchange.rows import Row
from whenbot.store.database import Database

DAYS = ("every day", "every weekday", "every Monday", "every other Friday", "every month on the 1st")


def one_off(n: int) -> str:
    return f"{datetime(2090, 1, 1) + timedelta(minutes=7 * n):%Y-%m-%d %H:%M}"


def mixed(n: int) -> str:
    hour, minute = random.randrange(24), random.randrange(0, 60, 15)
    repeats = (f"every {minute + 15} minutes", f"{minute} {hour} * * 1-5", f"{DAYS[n % 5]} at {hour:02}:{minute:02}")
    return random.choices((one_off(n), *repeats), (4, 1, 1, 4))[0]


def repeat(n: int) -> str:
    return f"{DAYS[n // 86_400]} at {n // 3_600 % 24:02}:{n // 60 % 60:02}:{n % 60:02}"


RULES = {"mixed": mixed, "one-offs": one_off, "repeats": repeat}


async def measure(label: str, folder: Path, url: str, *arguments: str) -> None:
    env = environment(folder, WHENBOT_TIMEZONE="Europe/Berlin", WHENBOT_DATABASE_URL=url)
    with closing(Database(url or folder / "whenbot.db")) as database:
        before, began, wait = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic(), 0.0
        process = await asyncio.create_subprocess_exec(
            WHENBOT, *arguments, env=env, cwd=folder, stdout=asyncio.subprocess.DEVNULL
        )
        while process.returncode is None:
            asked = time.monotonic()
            await database.write(lambda connection: None)
            wait = max(wait, time.monotonic() - asked)
            await asyncio.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"whenbot {arguments[0]} failed")
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{label:<28}{time.monotonic() - began:6.1f} s {cpu:6.1f} s of CPU {wait:6.1f} s of lock", flush=True)


async def main(size: int, rules: str, cluster: Cluster | None) -> None:
    random.seed(1)
    rows = [Row(f"r{n}", when=RULES[rules](n), to=f"slack:C{n % 500}", text=f"Reminder {n}") for n in range(size)]
    for format in Format:
        with tempfile.TemporaryDirectory() as name:
            folder, url, file = Path(name), cluster.new_database() if cluster else "", f"rows.{format}"
            (folder / file).write_bytes(format.write(rows))
            await measure(f"{format}: import", folder, url, "import", file)
            await measure(f"{format}: export", folder, url, "export", f"out.{format}")
            if format is Format.YAML:
                await measure("again, unchanged", folder, url, "import", file)
                (folder / file).write_bytes(format.write([row._replace(text=f"{row.text}!") for row in rows]))
                await measure("again, every text changed", folder, url, "import", file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=100_000)
    parser.add_argument("--rules", choices=RULES, default="mixed")
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    with Cluster() if arguments.postgres else nullcontext() as started:
        asyncio.run(main(arguments.size, arguments.rules, started))
