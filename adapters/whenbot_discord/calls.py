"""Puts a deadline on each call, and keeps discord.py from waiting or retrying where the outbox should decide."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import aiohttp

from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import faults
from whenbot_discord.pace import Pace

DEADLINE = 10.0


@dataclass
class Call:
    for_outbox: bool = False
    posting: bool = False  # its requests from here on may create a message
    in_doubt: bool = False  # such a request has left, and has not been refused


_current: ContextVar[Call | None] = ContextVar("discord_call", default=None)


class Calls:
    """discord.py has no setting for its retries, so they are forestalled from aiohttp's tracing hooks."""

    def __init__(self, connected: Callable[[], bool]) -> None:
        self._connected = connected
        self._held_until = 0.0
        self._pace = Pace()
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(self._on_start)
        self.trace.on_request_headers_sent.append(self._on_sent)
        self.trace.on_request_end.append(self._on_answer)

    @asynccontextmanager
    async def guarded(self, seconds: float | None = None, for_outbox: bool = False) -> AsyncIterator[Call]:
        if not self._connected():
            raise PlatformError(Fault.RETRY, "I am not connected to Discord at the moment.")
        if (wait := self._held_until - time.monotonic()) > 0:
            raise faults.rate_limited(wait)
        call = Call(for_outbox)
        outer = _current.set(call)
        try:
            async with asyncio.timeout(seconds or DEADLINE):
                yield call
        except PlatformError:
            raise
        except Exception as error:
            raise faults.sort(error, call.in_doubt) from error
        finally:
            _current.reset(outer)

    async def _on_start(self, _session: object, _context: object, params: aiohttp.TraceRequestStartParams) -> None:
        call = _current.get()
        if call and call.in_doubt:
            # The SDK is trying again after a reset connection, and a forum's post has no nonce to make that safe.
            raise PlatformError(Fault.UNKNOWN, faults.NO_CONNECTION)
        # Answers to interactions do not count towards the limit.
        if not {"interactions", "webhooks"}.intersection(params.url.parts):
            await self._pace.turn(for_outbox=call is not None and call.for_outbox)

    async def _on_sent(self, _session: object, _context: object, _params: object) -> None:
        if (call := _current.get()) and call.posting:
            call.in_doubt = True

    async def _on_answer(self, _session: object, _context: object, params: aiohttp.TraceRequestEndParams) -> None:
        call, response = _current.get(), params.response
        if call is None:
            return
        if 400 <= response.status < 500:
            call.in_doubt = False
        if response.status == 429:
            wait, everywhere = await _rate_limit(response)
            # A deadline that fell while discord.py slept on a global limit would leave its lock shut for good.
            if everywhere:
                self._held_until = time.monotonic() + wait
            if everywhere or call.posting:
                raise faults.rate_limited(wait)
        elif response.status >= 500 and call.posting:
            response.release()
            raise faults.server_error(response.status, in_doubt=True)


async def _rate_limit(response: aiohttp.ClientResponse) -> tuple[float, bool]:
    """How long to wait, and whether that holds for every request."""
    try:
        body = await response.json(content_type=None)
        return float(body["retry_after"]), bool(body.get("global"))
    except (ValueError, KeyError, TypeError):
        # Cloudflare's own page, which bars the whole address.
        header = response.headers.get("Retry-After", "")
        return float(header) if header.isdecimal() else 60.0, True
