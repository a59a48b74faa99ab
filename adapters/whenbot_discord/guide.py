"""Sets up and checks a Discord application, without the gateway."""

import asyncio
import re
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from email.utils import parsedate_to_datetime

import aiohttp
import discord
from discord.http import HTTPClient, Route

from whenbot.config.errors import SettingError
from whenbot.config.settings import Settings
from whenbot.platforms.guide import Candidate, Finding, Token
from whenbot_discord import guide_findings, guide_people
from whenbot_discord.calls import Calls
from whenbot_discord.faults import BAD_TOKEN

_TOKEN = Token(
    "DISCORD_TOKEN",
    "Bot token",
    "On the application's Bot page, switch on Message Content Intent if prompts are to read channels, and save. "
    "Then choose Reset Token, and copy it.",
)
_MISTAKES = {
    r"\d+": "the Application ID",
    r"[0-9a-f]{64}": "the Public Key",
    r"(xox.|xapp)[.-].*": "one of Slack's tokens",
    r"[\w-]{32}": "the Client Secret",
}


class DiscordGuide:
    platform = "discord"
    tokens = (_TOKEN,)
    finding_an_id = (
        "In Discord's settings, switch on Developer Mode under Advanced. Then right-click your name, and choose "
        "Copy User ID."
    )

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._token = settings.discord_token.get_secret_value().strip() if settings.discord_token else ""
        self._date: str | None = None

    def first_step(self) -> str:
        return (
            "Open this link, choose New Application, and name it as the bot is to be called.\n\n"
            "https://discord.com/developers/applications"
        )

    async def try_token(self, token: Token) -> str:
        for pattern, what in _MISTAKES.items():
            if re.fullmatch(pattern, self._token):
                raise SettingError(f"{token.setting} looks like {what}. The token is on the Bot page: Reset Token.")
        async with self._http() as http:
            return f"It is for the application {(await http.application_info())['name']}."

    async def check(self) -> list[Finding]:
        async with self._http() as http:
            application, servers = await http.application_info(), await guide_people.servers(http)
            _, _, sessions = await http.get_bot_gateway()
            return list(guide_findings.findings(application, servers, sessions))

    async def clock(self) -> datetime | None:
        async with self._http():
            return parsedate_to_datetime(self._date) if self._date else None

    async def creator(self) -> Candidate | None:
        async with self._http() as http:
            return await guide_people.creator(http)

    async def person(self, id: str) -> Candidate | None:
        async with self._http() as http:
            return await guide_people.person(http, id)

    async def search(self, text: str) -> list[Candidate]:
        async with self._http() as http:
            found = await guide_people.person(http, text)
            return [found] if found else await guide_people.named(http, text)

    async def send(self, person: str, text: str) -> None:
        async with self._http() as http:
            dm = await http.start_private_message(int(person))
            # discord.py repeats a request after a 5xx, and the nonce makes that safe.
            with discord.http.handle_message_parameters(text, nonce=uuid.uuid4().hex[:25]) as message:
                await http.send_message(dm["id"], params=message)

    @asynccontextmanager
    async def _http(self) -> AsyncIterator[HTTPClient]:
        if not re.fullmatch(r"[!-~]+", self._token):
            raise SettingError(f"{_TOKEN.setting} must be one word. Copy it again from the application's Bot page.")
        if self._settings.discord_api_url:
            Route.BASE = self._settings.discord_api_url.rstrip("/")
        calls = Calls(lambda: True)
        calls.trace.on_request_end.append(self._note_date)
        http = HTTPClient(asyncio.get_running_loop(), http_trace=calls.trace)
        refused = False
        try:
            async with calls.guarded():
                try:
                    await http.static_login(self._token)
                except discord.LoginFailure:
                    refused = True
                else:
                    yield http
        finally:
            await http.close()
        if refused:
            raise SettingError(BAD_TOKEN)

    async def _note_date(self, _session: object, _context: object, params: aiohttp.TraceRequestEndParams) -> None:
        self._date = params.response.headers.get("Date")
