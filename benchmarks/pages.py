"""How much longer each page and API list takes with many schedules than with 100, through a real `whenbot web`."""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from aiohttp import web
from pydantic import SecretStr

from benchmarks import stock
from benchmarks.running import WHENBOT
from benchmarks.sink import TOKENS, Sink
from tests.postgres import Cluster
from tests.processes import free_address
from whenbot.config.settings import Settings
from whenbot.platforms.directory import Role
from whenbot.schedules.actors import OPERATOR, Actor
from whenbot.schedules.passes import Passes
from whenbot.store.database import Database
from whenbot.web.site import COOKIE

FEW = 100
ADMIN = "U0ADMIN"
PEOPLE = {
    "operator": OPERATOR,
    "admin": Actor("slack", stock.SLACK.workspace, ADMIN, "admin", Role.ADMIN),
    "member": Actor("slack", stock.SLACK.workspace, stock.SLACK.member, "member", Role.MEMBER),
}
FOR_ALL = (
    *(f"/scheduler{query}" for query in ("", "?status=all", "?status=paused", "?kind=prompt", "?search=standup")),
    *("/scheduler?search=nothing", f"/scheduler/{stock.BUSY}", "/runs/{run}", "/scheduler/new", "/report"),
    *("/api/schedules", "/api/runs", f"/api/schedules/{stock.BUSY}/runs", f"/api/schedules/{stock.BUSY}/status"),
)
FOR_OWNERS = ("/heartbeat", "/tasks", "/api/tasks", "/metrics", "/healthz")


class Slack(Sink):
    """It also says who people are."""

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path != "/api/users.info":
            return await super()._answer(request)
        id = request.query["user"]
        user = {"id": id, "name": "someone", "team_id": stock.SLACK.workspace, "is_admin": id == ADMIN, "tz": "UTC"}
        return web.json_response({"ok": True, "user": user})


@dataclass(frozen=True)
class Served:
    clients: dict[str, aiohttp.ClientSession]
    run: str

    async def seconds(self, who: str, path: str) -> float:
        began = time.perf_counter()
        async with self.clients[who].get(path.format(run=self.run), allow_redirects=False) as answer:
            body = await answer.text()
        # With no engine running, health soon turns red.
        if answer.status != 200 and (path, answer.status) != ("/healthz", 503):
            sys.exit(f"{path} gave the {who} {answer.status}: {body[:500]}")
        return time.perf_counter() - began


async def prepare(settings: Settings, schedules: int) -> dict[str, dict[str, str]]:
    """Fills the database, and gives the headers with which each person is signed in."""
    await stock.fill(settings.database, schedules)
    with closing(Database(settings.database)) as database:
        passes, now, headers = Passes(database, settings, {}), database.now(), {}
        for who, actor in PEOPLE.items():
            session = await passes.sign_in((await passes.link(actor, now)).rpartition("/")[2], now)
            token = await passes.new_token(actor, "benchmark", now)
            headers[who] = {"Cookie": f"{COOKIE}={session}", "Authorization": f"Bearer {token}"}
        return headers


@asynccontextmanager
async def served(slack: Slack, cluster: Cluster | None, schedules: int) -> AsyncIterator[Served]:
    async with AsyncExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        address = free_address()
        url = cluster.new_database() if cluster else None
        # Nothing of the caller's but PATH, so that no real token, proxy or database is used.
        env = {"PATH": os.environ["PATH"], "WHENBOT_HOME": home, "WHENBOT_WEB": address, "SLACK_API_URL": slack.url}
        env |= (
            TOKENS | {"WHENBOT_OWNERS": f"slack:{stock.SLACK.owner}"} | ({"WHENBOT_DATABASE_URL": url} if url else {})
        )
        secret = SecretStr(url) if url else None
        headers = await prepare(Settings.model_construct(home=Path(home), web=address, database_url=secret), schedules)
        process = await asyncio.create_subprocess_exec(
            WHENBOT, "web", env=env, cwd=home, stderr=asyncio.subprocess.DEVNULL
        )
        stack.push_async_callback(process.wait)
        stack.callback(process.terminate)
        clients = {
            who: await stack.enter_async_context(aiohttp.ClientSession(f"http://{address}", headers=theirs))
            for who, theirs in headers.items()
        }
        yield Served(clients, await _a_run(clients["member"]))


async def _a_run(member: aiohttp.ClientSession) -> str:
    """Once the process is listening, and connected."""
    for _ in range(300):
        with suppress(aiohttp.ClientError):
            async with member.get(f"/api/schedules/{stock.BUSY}/runs", raise_for_status=True) as answer:
                return str((await answer.json())["runs"][0]["id"])
        await asyncio.sleep(0.2)
    sys.exit("`whenbot web` did not answer within a minute.")


async def compare(few: Served, many: Served, who: str, path: str, rounds: int) -> str:
    pairs: list[tuple[float, float]] = []
    while len(pairs) <= rounds and (len(pairs) < 4 or sum(map(sum, pairs)) < 2):
        pairs.append((await few.seconds(who, path), await many.seconds(who, path)))
    small, large = (statistics.median(each) for each in zip(*pairs[1:], strict=True))
    return f"{small * 1000:6.0f} {large * 1000:5.0f} {large / small:5.1f}×"


async def main(schedules: int, rounds: int, postgres: bool) -> None:
    async with AsyncExitStack() as stack:
        cluster = stack.enter_context(Cluster()) if postgres else None
        slack = await stack.enter_async_context(Slack())
        many, few = [await stack.enter_async_context(served(slack, cluster, size)) for size in (schedules, FEW)]
        print(f"Median ms with {FEW} schedules, with {schedules:,}, and the ratio. Each has {stock.RUNS_EACH} runs.")
        print(f"{'':34}" + "".join(f"{who:>19}" for who in PEOPLE))
        for path in (*FOR_ALL, *FOR_OWNERS):
            people = PEOPLE if path in FOR_ALL else ["operator"]
            print(f"{path:34}" + "".join([await compare(few, many, who, path, rounds) for who in people]), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schedules", nargs="?", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15, help="at most; a slow page gets fewer")
    parser.add_argument("--postgres", action="store_true", help="store in a PostgreSQL server that this starts")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.schedules, arguments.rounds, arguments.postgres))
