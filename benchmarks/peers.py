"""What Whenbot is measured against. Each sends a file of payloads at one instant, through slack_sdk, 100 at once.

Usage: python -m benchmarks.peers PEER URL equal|different DUE, in the folder of payloads.jsonl
"""

import asyncio
import gc
import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp
from apscheduler.jobstores.base import BaseJobStore
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from slack_sdk.web.async_client import AsyncWebClient
from sqlalchemy import create_engine, event

from benchmarks.sink import TOKENS

AT_ONCE = 100
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
Payload = dict[str, Any]

# APScheduler stores a job as the name of a function, so the function finds these here.
client = AsyncWebClient(TOKENS["SLACK_BOT_TOKEN"], retry_handlers=[])
places = asyncio.Semaphore(AT_ONCE)


class Repeat(NamedTuple):
    """A rule that is next due at `at`, in terms that both schedulers can take."""

    at: datetime
    days: list[str]
    end: datetime | None

    @classmethod
    def of(cls, rules: str, number: int, at: datetime) -> "Repeat":
        if rules == "equal":
            return cls(at, list(_DAYS), None)
        days = [_DAYS[(at.weekday() + n) % 7] for n in range(7) if (number % 64 * 2 + 1) >> n & 1]
        return cls(at, days, at + timedelta(days=30 + number // 64))

    @property
    def phrase(self) -> str:
        until = f" until {self.end:%Y-%m-%d}" if self.end else ""
        return f"every {', '.join(self.days)} at {self.at:%I:%M:%S%p}{until}"


async def post(payload: Payload) -> None:
    async with places:
        await client.api_call("chat.postMessage", json=payload)


async def bare(payloads: list[Payload], due: float, _rules: str) -> None:
    """No scheduler and no store: the limit for anything that sends through this SDK."""
    waiting = iter(payloads)

    async def sender() -> None:
        for payload in waiting:
            await client.api_call("chat.postMessage", json=payload)

    ready(due)
    await asyncio.sleep(due - time.time())
    await asyncio.gather(*(sender() for _ in range(AT_ONCE)))


async def in_memory(payloads: list[Payload], due: float, rules: str) -> None:
    _schedule(MemoryJobStore(), payloads, due, rules)


async def in_sqlite(payloads: list[Payload], due: float, rules: str) -> None:
    """Tuned: WAL, and no sync at each commit."""
    engine = create_engine("sqlite:///jobs.db")

    @event.listens_for(engine, "connect")
    def tune(connection: Any, _record: object) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")

    _schedule(SQLAlchemyJobStore(engine=engine), payloads, due, rules)


def _schedule(store: BaseJobStore, payloads: list[Payload], due: float, rules: str) -> None:
    """With no grace time, or it drops late jobs."""
    scheduler, at = AsyncIOScheduler(jobstores={"default": store}, timezone=UTC), datetime.fromtimestamp(due, UTC)
    for number, payload in enumerate(payloads):
        rule = Repeat.of(rules, number, at)
        when = {"day_of_week": ",".join(rule.days), "hour": at.hour, "minute": at.minute, "second": at.second}
        scheduler.add_job(post, "cron", [payload], **when, end_date=rule.end, misfire_grace_time=None)
    scheduler.start()
    ready(due)


def ready(due: float) -> None:
    # As `whenbot serve` does.
    gc.freeze()
    gc.set_threshold(20_000)
    if time.time() > due:
        sys.exit("Setting up took until after the messages were due.")


PEERS = {"bare": bare, "apscheduler-memory": in_memory, "apscheduler-sqlite": in_sqlite}


async def main(peer: str, url: str, rules: str, due: float) -> None:
    payloads = [json.loads(line) for line in Path("payloads.jsonl").read_bytes().splitlines()]
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=AT_ONCE)) as client.session:
        client.base_url = url
        await PEERS[peer](payloads, due, rules)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], sys.argv[3], float(sys.argv[4])))
