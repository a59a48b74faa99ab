"""How late one message arrives from an idle `whenbot serve`, beside a bare timer and post in the same minute."""

import asyncio
import json
import math
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import aiohttp

from benchmarks import peers
from benchmarks.running import WHENBOT, environment, load, started
from benchmarks.sink import TOKENS, Sink

MESSAGES, APART = 20, 3


async def bare(url: str, first: float) -> None:
    async with aiohttp.ClientSession() as peers.client.session:
        peers.client.base_url = url
        for due in (first + n * APART for n in range(MESSAGES)):
            await asyncio.sleep(due - time.time())
            await peers.post({"channel": "bare", "text": str(due)})


async def main(folder: Path) -> None:
    async with Sink() as sink:
        env, first = environment(folder, SLACK_API_URL=sink.url, **TOKENS), math.ceil(time.time() + 10)
        dues = [first + n * APART for n in range(MESSAGES)]
        await load(env, ((datetime.fromtimestamp(due, UTC).isoformat(), "slack:C1", str(due)) for due in dues))
        all_in = sink.expect(2 * MESSAGES)
        timer = [sys.executable, "-m", "benchmarks.single", sink.url, str(first + 1)]
        async with started([WHENBOT, "serve"], env), started(timer, env):
            await asyncio.wait_for(all_in.wait(), 30 + MESSAGES * APART)
    posts = [(at, json.loads(body)) for at, body in sink.arrivals]
    for name, channel in (("bare", "bare"), ("whenbot", "C1")):
        late = [(at - float(post["text"])) * 1e3 for at, post in posts if post["channel"] == channel]
        print(f"{name:<8} {statistics.median(late):5.1f} ms late ({min(late):.1f} to {max(late):.1f})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(bare(sys.argv[1], float(sys.argv[2])) if sys.argv[1:] else main(Path(folder)))
