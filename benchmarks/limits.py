"""A burst under Slack's limits, with time sped up: a post a second in a channel, and 300 a minute in all."""

import asyncio
import json
import math
import tempfile
import time
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

from aiohttp import web

from benchmarks.burst import CHANNELS
from benchmarks.running import WHENBOT, environment, load, started
from benchmarks.sink import TOKENS, Sink

SPEED = 3
SECOND, MINUTE, A_MINUTE = 1 / SPEED, 60 / SPEED, 300


class Limited(Sink):
    def __init__(self) -> None:
        super().__init__()
        self.refused = 0
        self._latest: deque[float] = deque([0.0] * A_MINUTE, A_MINUTE)
        self._in_channel: dict[str, float] = {}

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == "/api/chat.postMessage":
            channel, now = (await request.json())["channel"], time.time()
            if (wait := max(self._latest[0] + MINUTE, self._in_channel.get(channel, 0) + SECOND) - now) > 0:
                self.refused += 1
                # Slack counts it in whole seconds.
                headers = {"Retry-After": f"{math.ceil(wait / SECOND) * SECOND:.2f}"}
                return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)
            self._latest.append(now)
            self._in_channel[channel] = now
        return await super()._answer(request)


async def send(what: str, posts: list[tuple[int, int]], least: float) -> dict[str, float]:
    """Each post is its channel, and the real seconds by which it follows the first. Gives each channel's end."""
    async with Limited() as sink:
        with tempfile.TemporaryDirectory() as folder:
            env, due = environment(Path(folder), SLACK_API_URL=sink.url, **TOKENS), math.ceil(time.time() + 8)
            times = [datetime.fromtimestamp(due + after, UTC).isoformat() for _, after in posts]
            await load(env, ((times[n], f"slack:C{channel:06}", str(n)) for n, (channel, _) in enumerate(posts)))
            all_in = sink.expect(len(posts))
            async with started([WHENBOT, "serve"], env):
                await asyncio.wait_for(all_in.wait(), 30 + 3 * least)
    took = sink.arrivals[-1][0] - due
    print(f"{what}: {took / least:.2f}× the least time, with {sink.refused:,} refusals for {len(posts):,} posts")
    return {json.loads(body)["channel"]: at - due for at, body in sink.arrivals}


async def main() -> None:
    size = 1_200
    await send(f"Over {CHANNELS:,} channels", [(n % CHANNELS, 0) for n in range(size)], (size / A_MINUTE - 1) * MINUTE)
    arrivals = await send("In one channel", [(0, 0)] * 60 + [(1, 5)], 59 * SECOND)
    print(f"A post in a quiet channel meanwhile: {(arrivals['C000001'] - 5) * 1e3:.0f} ms late, in real time")


if __name__ == "__main__":
    asyncio.run(main())
