"""Slack's Web API, with one session, one deadline and one kind of error."""

import asyncio
import io
import logging
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from pydantic_core import to_json
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from whenbot.platforms.posts import Fault
from whenbot_slack.faults import Refusal, refusal, sort

Json = dict[str, Any]

DEADLINE = 10.0
_SHORT_WAIT = 5.0  # the longest Retry-After that a look-up sits out, since someone may be waiting for it
_CONNECTIONS = 150  # the outbox's 100 posts at once, and room for replies to pass them
_POSTING = ("chat.post", "files.completeUploadExternal")

# Below ERROR the SDKs log people's messages and reply URLs, and Bolt warns of a token that it is right to ignore.
sdk_log = logging.getLogger("whenbot_slack.sdk")
sdk_log.setLevel(logging.ERROR)


def deadline_in(seconds: float | None = None) -> float:
    return asyncio.get_running_loop().time() + (seconds or DEADLINE)


class Api:
    """Usable inside `async with`. Every call raises only `Refusal`."""

    def __init__(self, token: str, url: str | None) -> None:
        # The SDK's default retry handler posts a second time after a dropped connection.
        self.client = AsyncWebClient(token, url or AsyncWebClient.BASE_URL, retry_handlers=[], logger=sdk_log)

    async def __aenter__(self) -> None:
        self.client.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=_CONNECTIONS),
            json_serialize_bytes=to_json,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),  # each call has its own deadline
        )

    async def __aexit__(self, *_: object) -> None:
        session = self.session()
        self.client.session = None
        await session.close()

    async def call(self, method: str, deadline: float | None = None, **request: Any) -> AsyncSlackResponse:
        self.session()
        try:
            async with asyncio.timeout_at(deadline or deadline_in()):
                return await self.client.api_call(method, **request)
        except Exception as error:
            # Without the cause, which can quote the request's headers.
            raise sort(error, posting=method.startswith(_POSTING)) from None

    async def look_up(self, method: str, **params: str | int) -> AsyncSlackResponse:
        for _ in range(2):
            try:
                return await self.call(method, http_verb="GET", params=params)
            except Refusal as error:
                if error.retry_after is None or error.retry_after > _SHORT_WAIT:
                    raise
                await asyncio.sleep(error.retry_after)
        return await self.call(method, http_verb="GET", params=params)

    async def repeating(self, method: str, **request: Any) -> AsyncSlackResponse:
        """For a call that is safe to repeat, and that no outbox will try again."""
        try:
            return await self.call(method, **request)
        except Refusal as error:
            if error.fault is not Fault.RETRY or (error.retry_after or 0) > _SHORT_WAIT:
                raise
            await asyncio.sleep(error.retry_after or 0)
        return await self.call(method, **request)

    async def pages(self, method: str, field: str, **params: str | int) -> AsyncIterator[tuple[list[Any], bool]]:
        """Each page's items, and whether another follows. Slack may give fewer than asked for, even none."""
        params["limit"] = 999
        while True:
            page = await self.look_up(method, **params)
            params["cursor"] = (page.get("response_metadata") or {}).get("next_cursor", "")
            yield page[field], bool(params["cursor"])
            if not params["cursor"]:
                return

    async def respond(self, url: str, message: Json) -> None:
        """Posts to a `response_url`. Bolt's own `respond` opens a session for each call, and retries."""
        session = self.session()
        try:
            async with asyncio.timeout(DEADLINE), session.post(url, json=message, proxy=self.client.proxy) as response:
                answer = await response.text()
        except Exception as error:
            raise sort(error, posting=True) from None
        # Blocks that it cannot use get a 400 or a bare 500, as well as the Web API's own code.
        if response.status in (400, 500) or "invalid_blocks" in answer:
            raise refusal("invalid_blocks")
        if response.status != 200 or '"ok":false' in answer.replace(" ", ""):
            raise Refusal("", Fault.TARGET, f"Slack no longer takes a reply there (HTTP {response.status}).")

    async def upload(self, url: str, content: bytes, deadline: float) -> None:
        """Posts to an `upload_url`, which needs no token."""
        session = self.session()
        try:
            async with (
                asyncio.timeout_at(deadline),
                session.post(url, data=io.BytesIO(content), allow_redirects=False, proxy=self.client.proxy) as response,
            ):
                await response.read()
        except Exception as error:
            raise sort(error, posting=False) from None
        if response.status != 200:
            fault = Fault.RETRY if response.status in (408, 429) or response.status >= 500 else Fault.PAYLOAD
            raise Refusal("", fault, f"Slack didn't take a file (HTTP {response.status}).")

    def session(self) -> aiohttp.ClientSession:
        if self.client.session is None:
            raise Refusal("", Fault.RETRY, "I'm not connected to Slack yet.")
        return self.client.session
