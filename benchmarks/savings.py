"""Counts the model turns that a gate and a flow save. The whole bot runs, on a clock that is moved by hand."""

import asyncio
import json
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tests.bot import Bot
from tests.stages.model import Call, ModelServer
from tests.stages.services import Services
from tests.stages.terminal import TerminalStage

SLOTS = 7 * 24 * 12
CHANGES = {300: "The database is slow", 1_100: "The database is down", 1_101: "All systems go again"}


@asynccontextmanager
async def running() -> AsyncIterator[tuple[Bot, ModelServer, Services]]:
    async with TerminalStage() as stage, ModelServer() as model, Services() as site:
        with tempfile.TemporaryDirectory() as home:
            # Nothing of the caller's but PATH, so that no real database or model is used.
            for name in os.environ.keys() - {"PATH"}:
                del os.environ[name]
            os.environ.update(WHENBOT_HOME=home, WHENBOT_MODEL="scripted", WHENBOT_MODEL_URL=f"{model.url}/v1")
            async with Bot(stage) as bot:
                await bot.configure(site.web)
                yield bot, model, site


async def week(gated: bool) -> str:
    async with running() as (bot, model, site):
        site.pages["/status"] = "<p>All systems go</p>"
        gate = f"when {site.url}/status changes" * gated
        await bot.stage.command("owner", f"prompt every 5 minutes in #incidents {gate}: explain {site.url}/status")
        for slot in range(SLOTS):
            if slot in CHANGES:
                site.pages["/status"] = f"<p>{CHANGES[slot]}</p>"
            await bot.advance(minutes=5)
        slots, posts = sum(bool(past.run.slot) for past in await bot.runs()), len(bot.stage.posts("incidents"))
        return f"{slots:,} slots, {len(model.requests):,} turns, {posts:,} posts"


async def distilled() -> str:
    async with running() as (bot, model, site):
        site.pages |= {"/index": json.dumps({"latest": f"{site.url}/release-7731"}), "/release-7731": "<p>Notes</p>"}
        model.script += [Call("fetch", {"url": f"{site.url}/{path}"}) for path in ("index", "release-7731")]
        await bot.stage.command("owner", f"prompt in 1 hour in #dev (named news): what is new at {site.url}/index?")
        await bot.advance(hours=1)
        calls, requests = list(site.fetched), len(model.requests)
        offer = await bot.stage.click("owner", await bot.stage.post("dev"), "Save as flow")
        await bot.stage.click("owner", offer, "Save flow")
        await bot.stage.command("owner", "flow in 1 hour in #dev: news")
        await bot.advance(hours=1)
        ran = f"the run fetched {calls} in {requests} model requests"
        return f"{ran}; its flow, {site.fetched[len(calls) :]} in {len(model.requests) - requests}"


async def main() -> None:
    print(f"A week with {len(CHANGES)} changes, with a gate: {await week(gated=True)}", flush=True)
    print(f"The same with no gate: {await week(gated=False)}", flush=True)
    print(f"Distilled: {await distilled()}")


if __name__ == "__main__":
    asyncio.run(main())
