"""Keeps each route within the rate limit that Discord's headers announce.

The SDK's own bucket refuses every request in a long window, such as the five minutes for new threads, though some are
left. And it withholds the answer that spends a window until that ends, so a post that arrived would time out.
"""

import asyncio
from contextlib import suppress

import aiohttp
import discord
from discord.http import HTTPClient, Ratelimit

LONGEST_WAIT = 30.0  # the least that the SDK accepts


def install(http: HTTPClient) -> None:
    def bucket(key: str) -> Ratelimit:
        if key not in http._buckets:
            http._try_clear_expired_ratelimits()
            http._buckets[key] = _Bucket()
        return http._buckets[key]

    http.get_ratelimit = bucket  # type: ignore[method-assign]


class _Bucket(Ratelimit):
    """Until an answer has told of the limit, it lets one request through at a time."""

    def __init__(self) -> None:
        super().__init__(None)
        self._queue = asyncio.Lock()
        self._answered = asyncio.Event()

    async def acquire(self) -> None:
        async with self._queue:
            while True:
                self._last_request = now = self._loop.time()
                if self.expires is None or self.expires <= now:
                    self.reset()  # type: ignore[no-untyped-call]
                if self.remaining > 0:
                    break
                if self.expires and self.expires - now > LONGEST_WAIT:
                    raise discord.RateLimited(self.expires - now)
                self._answered.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(self.expires):
                        await self._answered.wait()
        self.remaining -= 1
        self.outgoing += 1

    def update(self, response: aiohttp.ClientResponse, *, use_clock: bool = False) -> None:
        counted, self.dirty = self.remaining, False
        in_window = self.expires is not None and self._loop.time() < self.expires
        super().update(response, use_clock=use_clock)
        # Discord's count may lack the requests that are still on their way, and those whose answers overtook this one.
        if in_window or self.outgoing > 1:
            self.remaining = min(self.remaining, counted)

    async def __aexit__(self, *_: object) -> None:
        self.outgoing -= 1
        self._answered.set()
