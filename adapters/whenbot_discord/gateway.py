"""Logs in, and keeps the gateway connection up through outages.

`Client.connect` is not used: it fails outright if its first attempt does, reconnects with no pause when the gateway
keeps hanging up, and can identify often enough for Discord to reset the token.
"""

import asyncio
import logging
import random
import re
import time
from contextlib import suppress
from typing import Any

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from discord.http import Route

from whenbot.config.errors import SettingError
from whenbot.config.settings import Settings
from whenbot_discord.faults import BAD_TOKEN

log = logging.getLogger(__name__)

FIRST_PAUSE = 1.0
LONGEST_PAUSE = 60.0
# Discord allows one identify in 5 s, and resets the token at 1,000 in a day, which is one in 87 s.
FIRST_IDENTIFY_GAP = 5.0
LONGEST_IDENTIFY_GAP = 120.0
SPARE_IDENTIFIES = 10
_PATIENCE = 30.0
_STEADY = 60.0
_RESUME_ATTEMPTS = 5
# The session is invalid, out of step or timed out. The SDK takes these closes for ones that can be resumed.
_SESSION_OVER = {4003, 4007, 4009}

_DEFAULT_API, _DEFAULT_GATEWAY = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
_REFUSED_INTENTS = (
    "Discord refused the bot's intents. At https://discord.com/developers/applications open your application, "
    "choose Bot, switch on Message Content Intent, and start Whenbot again."
)
_FATAL_CLOSES = {
    4004: BAD_TOKEN,
    4011: "Discord wants this bot sharded, which Whenbot cannot do. Use a bot that is in under 2,500 servers.",
    4013: _REFUSED_INTENTS,
    4014: _REFUSED_INTENTS,
}


async def stay_connected(client: discord.Client, settings: Settings) -> None:
    # Both are process-wide, so an earlier adapter's must not linger.
    Route.BASE = (settings.discord_api_url or _DEFAULT_API).rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url or _DEFAULT_GATEWAY)
    await _log_in(client, settings.discord_token.get_secret_value().strip() if settings.discord_token else "")
    await _wait_for_spare_identifies(client)
    await _listen(client)


def identify_gap(recent: int) -> float:
    """The least time between one identify and the next, after `recent` of them in the past hour."""
    return min(FIRST_IDENTIFY_GAP * 2.0 ** (recent - 1), LONGEST_IDENTIFY_GAP)


async def _log_in(client: discord.Client, token: str) -> None:
    if not re.fullmatch(r"[!-~]+", token):
        raise SettingError(BAD_TOKEN)
    failures = 0
    while True:
        try:
            async with asyncio.timeout(_PATIENCE):
                return await client.login(token)
        except discord.LoginFailure:
            raise SettingError(BAD_TOKEN) from None
        except Exception as error:
            # Each login opens a new session, and closing one closes its connector too.
            await client.http.close()
            client.http.connector = discord.utils.MISSING
            failures += 1
            await _pause(failures, error)


async def _wait_for_spare_identifies(client: discord.Client) -> None:
    """A process that is restarted in a loop remembers nothing, so Discord's own count is asked for."""
    wait = 0.0
    with suppress(discord.DiscordException, aiohttp.ClientError, OSError, KeyError, TypeError):
        async with asyncio.timeout(_PATIENCE):
            _, _, limit = await client.http.get_bot_gateway()
        if limit["remaining"] < SPARE_IDENTIFIES:
            wait = limit["reset_after"] / 1000
    if wait:
        log.error("This bot has nearly used up Discord's connections for the day. Connecting in %.0f s.", wait)
        await asyncio.sleep(wait)


async def _listen(client: discord.Client) -> None:
    session: dict[str, Any] = {}
    identified: list[float] = []
    failures = 0
    while True:
        if not session:
            identified = [at for at in identified if at > time.monotonic() - 3600]
            if identified:
                await asyncio.sleep(identified[-1] + identify_gap(len(identified)) - time.monotonic())
        began, socket = time.monotonic(), None
        try:
            async with asyncio.timeout(_PATIENCE):
                # `initial` only turns off the SDK's own pause before an identify.
                client.ws = socket = await DiscordWebSocket.from_client(client, initial=True, **session)
            if not session:
                identified.append(time.monotonic())
            while True:
                await socket.poll_event()
        except Exception as error:
            if isinstance(error, discord.ConnectionClosed) and error.code in _FATAL_CLOSES:
                raise SettingError(_FATAL_CLOSES[error.code]) from None
            # The SDK dispatches this only from its own `connect`.
            client.dispatch("disconnect")
            failures = 0 if socket and time.monotonic() - began > _STEADY else failures + 1
            if socket:
                # Any code but 1000 and 1001 leaves the session open to be resumed.
                await socket.close(code=4000)
                session = _resumable(socket)
            elif failures >= _RESUME_ATTEMPTS:
                session.pop("gateway", None)  # the session's own host may be gone for good
            # Discord asks for a reconnection every few hours, which is no outage.
            if failures or not isinstance(error, ReconnectWebSocket):
                await _pause(failures, error)


def _resumable(socket: DiscordWebSocket) -> dict[str, Any]:
    if socket.session_id is None or socket.socket.close_code in _SESSION_OVER:
        return {}
    return {"resume": True, "session": socket.session_id, "sequence": socket.sequence, "gateway": socket.gateway}


async def _pause(failures: int, error: Exception) -> None:
    pause = min(FIRST_PAUSE * 2.0 ** min(failures - 1, 16), LONGEST_PAUSE) * random.uniform(0.5, 1)
    # Never the repr: aiohttp's holds the request's headers, and so the token.
    reason = "the connection closed" if isinstance(error, ReconnectWebSocket) else " ".join(str(error).split())
    log.warning("Discord cannot be reached (%s). Trying again in %.1f s.", reason[:200] or "no answer", pause)
    await asyncio.sleep(pause)
