"""Sets up and checks a Slack app, through the Web API alone."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from whenbot.config.settings import Settings
from whenbot.platforms.guide import Candidate, Finding, Token, Verdict, manifest
from whenbot_slack import guide_people, guide_tokens
from whenbot_slack.api import Api, Json
from whenbot_slack.installation import SCOPES

_ADD_SCOPES = (
    "At https://api.slack.com/apps open the app's OAuth & Permissions page, add what is missing under "
    "Bot Token Scopes, and choose Reinstall."
)


class SlackGuide:
    platform = "slack"
    tokens = (guide_tokens.BOT, guide_tokens.APP)
    finding_an_id = "In Slack, open your profile and choose ⋮, then Copy member ID."

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._bot_token = settings.slack_bot_token.get_secret_value().strip() if settings.slack_bot_token else ""
        self._app_token = settings.slack_app_token.get_secret_value().strip() if settings.slack_app_token else ""
        self._users: list[Json] = []

    def first_step(self) -> str:
        app = manifest(self.platform)
        app["features"]["slash_commands"][0]["command"] = f"/{self._settings.command}"
        written = quote(json.dumps(app, separators=(",", ":")), safe="")
        return (
            "Open this link, pick your workspace, and choose Next, then Create. It holds all of the app's settings.\n\n"
            f"https://api.slack.com/apps?new_app=1&manifest_json={written}"
        )

    async def try_token(self, token: Token) -> str:
        async with self._api() as api:
            if token == guide_tokens.BOT:
                return await guide_tokens.try_bot_token(api, self._bot_token)
            return await guide_tokens.try_app_token(api, self._app_token)

    async def check(self) -> list[Finding]:
        async with self._api() as api:
            header = (await api.call("auth.test")).headers.get("x-oauth-scopes")
        wanted = set(manifest(self.platform)["oauth_config"]["scopes"]["bot"])
        missing = wanted - {scope.strip() for scope in (header or "").split(",")}
        lacks = f"The app lacks {', '.join(sorted(missing))}"
        if header is None:
            verdict, text = Verdict.WARNING, "Slack's answer did not list them. Let any proxy pass x-oauth-scopes."
        elif missing & SCOPES:
            verdict, text = Verdict.PROBLEM, f"{lacks}, so the bot will not start. {_ADD_SCOPES}"
        elif missing:
            verdict, text = Verdict.WARNING, f"{lacks}, which some features need. {_ADD_SCOPES}"
        else:
            verdict, text = Verdict.FINE, f"All {len(wanted)} are granted."
        return [Finding(verdict, "Slack scopes", text)]

    async def clock(self) -> datetime | None:
        async with self._api() as api:
            date = (await api.call("auth.test")).headers.get("date")
        return parsedate_to_datetime(date) if date else None

    async def creator(self) -> Candidate | None:
        """A bot token does not say who installed the app."""
        return None

    async def person(self, id: str) -> Candidate | None:
        async with self._api() as api:
            return await guide_people.person(api, id)

    async def search(self, text: str) -> list[Candidate]:
        if guide_people.ID.fullmatch(text) and (found := await self.person(text)):
            return [found]
        # users.list allows 20 calls a minute, so a second try at a name uses the first one's list.
        if not self._users:
            async with self._api() as api:
                self._users = [user async for page, _ in api.pages("users.list", "members") for user in page]
        return guide_people.named(self._users, text)

    async def send(self, person: str, text: str) -> None:
        async with self._api() as api:
            dm = (await api.call("conversations.open", json={"users": person}))["channel"]["id"]
            await api.call("chat.postMessage", json={"channel": dm, "text": text})

    @asynccontextmanager
    async def _api(self) -> AsyncIterator[Api]:
        api = Api(self._bot_token, self._settings.slack_api_url)
        async with api:
            yield api
