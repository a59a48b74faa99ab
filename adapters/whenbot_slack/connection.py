"""Keeps one Socket Mode connection open.

Left to itself the SDK retries a refused token, or a URL whose handshake failed, for ever. So each of its clients is
used for one connection only, and reconnecting is done here, with a new URL each time.
"""

import asyncio
import logging
import time
from collections.abc import Callable

from slack_bolt.adapter.socket_mode.async_internals import run_async_bolt_app, send_async_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from whenbot.platforms.posts import Fault, PlatformError
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import Refusal
from whenbot_slack.tokens import APP_TOKEN

log = logging.getLogger(__name__)

FIRST_WAIT = 0.5
HANDSHAKE = 10.0
PING_INTERVAL = 5.0
_LONGEST_WAIT = 60.0
_STEADY = 30.0  # a connection that lasted this long ended in one of Slack's routine refreshes, not in an outage

# The client's errors quote the connection's URL, whose ticket is a credential. They are reported below without it.
_silent = logging.Logger("whenbot_slack.socket", logging.CRITICAL)


class Backoff:
    def __init__(self) -> None:
        self._next = FIRST_WAIT

    async def wait(self, problem: str, at_least: float | None = None) -> None:
        seconds = max(self._next, at_least or 0)
        log.warning("%s Trying again in %.1f s.", problem, seconds)
        self._next = min(self._next * 2, _LONGEST_WAIT)
        await asyncio.sleep(seconds)


async def stay_connected(
    api: Api, token: str, app: AsyncApp, ready: Callable[[], None], listening: asyncio.Event
) -> None:
    """Raises `SettingError` if the token is refused before it has ever worked. Later, that is one more outage."""
    backoff, accepted, first = Backoff(), False, True
    while True:
        url, problem = "", PlatformError(Fault.RETRY, "The connection to Slack ended.")
        try:
            url = (await api.call("apps.connections.open", params={"token": token}))["url"]
            accepted = True
        except Refusal as error:
            problem = error
            if error.fault is not Fault.RETRY:
                if not accepted:
                    raise APP_TOKEN.refused(error.code) from None
                problem = PlatformError(error.fault, str(APP_TOKEN.refused(error.code)))
        if first:
            # Posts need no socket, so they do not wait for one.
            first = False
            ready()
        if url:
            began = time.monotonic()
            if not await _Socket(api, token, app).serve(url, listening):
                problem = PlatformError(Fault.RETRY, "Slack's Socket Mode handshake failed.")
            elif time.monotonic() - began > _STEADY:
                backoff = Backoff()
                continue
        await backoff.wait(str(problem), problem.retry_after)


class _Socket(SocketModeClient):
    def __init__(self, api: Api, token: str, app: AsyncApp) -> None:
        super().__init__(token, logger=_silent, web_client=api.client, ping_interval=PING_INTERVAL)
        self._app = app
        self._lost = asyncio.Event()
        self.socket_mode_request_listeners.append(self._dispatch)

    async def serve(self, url: str, listening: asyncio.Event) -> bool:
        """Until the connection is lost. False if it was never made."""
        self.wss_uri = url
        try:
            async with asyncio.timeout(HANDSHAKE):
                await self.connect()  # type: ignore[no-untyped-call]
            log.info("Connected to Slack.")
            listening.set()
            await self._lost.wait()
        except TimeoutError:
            return False
        finally:
            listening.clear()
            await self._shut()
        return True

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """The SDK calls this on a disconnect frame, a closed socket or missing pongs."""
        self._lost.set()

    async def run_message_listeners(self, message: Json, raw_message: str) -> None:
        if message.get("type") == "hello" and message.get("num_connections", 1) > 1:
            log.warning(
                "This Slack app has %s connections, and each gets only some of its events. "
                "Stop any copy of the bot that does not share this one's database.",
                message["num_connections"],
            )
        elif message.get("reason") == "link_disabled":
            log.error("Socket Mode was switched off. Switch it on again in the Slack app's settings.")
        await super().run_message_listeners(message, raw_message)

    async def _dispatch(self, client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        began = time.time()
        try:
            await send_async_response(client, request, await run_async_bolt_app(self._app, request), began)
        except Exception as error:
            log.warning("A Slack %s envelope was not acknowledged (%s).", request.type, type(error).__name__)

    async def _shut(self) -> None:
        # The SDK's close() begins by waiting for the other end's goodbye, which a dead connection never gives.
        self.closed = True
        for task in (self.message_processor, self.current_session_monitor, self.message_receiver):
            if task:
                task.cancel()
        try:
            async with asyncio.timeout(1):
                await self.disconnect()  # type: ignore[no-untyped-call]
        except (TimeoutError, OSError):
            log.debug("Slack did not answer the closing of its connection.")
        finally:
            await self.aiohttp_client_session.close()
