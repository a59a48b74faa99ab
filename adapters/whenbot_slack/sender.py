"""Sends the outbox's posts, and finds them again."""

import asyncio
import logging
from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from whenbot.platforms.posts import TOO_LONG_TO_UPDATE, Address, Fault, PlatformError, Post, Receipt
from whenbot_slack.api import Api, Json, deadline_in
from whenbot_slack.directory import is_dm
from whenbot_slack.faults import Refusal
from whenbot_slack.installation import Installation
from whenbot_slack.messages import Message, count_parts, post_message, thread_of
from whenbot_slack.names import Names

log = logging.getLogger(__name__)

EVENT_TYPE = "whenbot_delivery"  # with a dot in it, Slack would drop the metadata and still post
_CLOCK_SKEW = 120  # seconds by which this machine's clock may be ahead of Slack's
_NO_THREAD = {
    "cannot_reply_to_message",
    "restricted_action_non_threadable_channel",
    "restricted_action_thread_locked",
    "thread_not_found",
}


class Sender:
    def __init__(self, api: Api, installation: Installation, names: Names) -> None:
        self._api = api
        self._installation = installation
        self._names = names
        self._dms: dict[str, str] = {}
        self._joined: dict[str, float] = {}
        # Opening and joining are allowed 50 times a minute, so a burst to one place shares one call.
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def send(self, address: Address, post: Post, key: str, part: int, first: str = "") -> Receipt:
        deadline = deadline_in()
        message, more = await post_message(post, part, self._names)
        channel = await self.dm(address.id, deadline) if address.is_person else address.id
        where: Json = {"channel": channel, "metadata": _mark(key, part)}
        if address.thread:
            # Given a thread that has been deleted, chat.postMessage posts to the channel itself.
            thread = {"channel": channel, "ts": address.thread, "limit": 1}
            await self._as_member("conversations.replies", channel, deadline, http_verb="GET", params=thread)
            where["thread_ts"] = address.thread
        elif _continues_in_thread(address, post, part, first):
            try:
                return await self._post(message, where | {"thread_ts": first}, more, deadline)
            except Refusal as error:
                if error.code not in _NO_THREAD:
                    raise
        return await self._post(message, where, more, deadline)

    async def update(self, address: Address, id: str, post: Post) -> None:
        deadline = deadline_in()
        message, more = await post_message(replace(post, pings=()), 0, self._names)
        if more:
            raise PlatformError(Fault.PAYLOAD, TOO_LONG_TO_UPDATE)
        channel = await self.dm(address.id, deadline) if address.is_person else address.id
        # Unlike a new post's, an update's `parse` is not "none" by default. Its metadata stays if none is given.
        where = {"channel": channel, "ts": id, "parse": "none"}
        try:
            text = message.formatted()["text"]
            await self._api.call("chat.update", deadline, json=where | {"text": text, "blocks": message.blocks})
        except Refusal as error:
            if error.fault is not Fault.PAYLOAD and error.code != "block_mismatch":
                raise
            log.warning("Slack refused an update's formatting (%s), so it goes as plain text.", error.code)
            await self._api.call("chat.update", deadline, json=where | {"text": message.plain()["text"], "blocks": []})

    async def find(
        self, address: Address, post: Post, key: str, part: int, since: datetime, first: str = ""
    ) -> Receipt | None:
        channel = await self.dm(address.id) if address.is_person else address.id
        mark, found = _mark(key, part), None
        if _continues_in_thread(address, post, part, first):
            try:
                found = await self._marked(mark, channel, first, since)
            except Refusal as error:
                if error.code != "thread_not_found":
                    raise
        found = found or await self._marked(mark, channel, address.thread, since)
        return self._receipt(channel, found, part + 1 < count_parts(post)) if found else None

    async def dm(self, person: str, deadline: float | None = None) -> str:
        """The id of a person's DM with the bot. A post to the person's own id may land in their Slackbot DM."""
        if person not in self._dms:
            async with self._turns[person]:
                if person not in self._dms:
                    await self.open_dm(person, deadline)
        return self._dms[person]

    async def open_dm(self, person: str, deadline: float | None = None) -> None:
        answer = await self._api.call("conversations.open", deadline, json={"users": person})
        self._dms[person] = answer["channel"]["id"]

    async def _post(self, message: Message, where: Json, more: bool, deadline: float) -> Receipt:
        channel = where["channel"]
        try:
            answer = await self._as_member("chat.postMessage", channel, deadline, json=message.formatted() | where)
        except Refusal as error:
            if error.fault is not Fault.PAYLOAD:
                raise
            log.warning("Slack refused a post's formatting (%s), so it goes as plain text.", error.code)
            answer = await self._as_member("chat.postMessage", channel, deadline, json=message.plain() | where)
        return self._receipt(channel, {**answer.get("message", where), "ts": answer["ts"]}, more)

    async def _marked(self, mark: Json, channel: str, thread: str, since: datetime) -> Json | None:
        query = {"channel": channel, "oldest": f"{since.timestamp() - _CLOCK_SKEW:.6f}", "include_all_metadata": "true"}
        if thread:
            pages = self._api.pages("conversations.replies", "messages", ts=thread, **query)
        else:
            pages = self._api.pages("conversations.history", "messages", **query)
        try:
            async for messages, _ in pages:
                for message in messages:
                    payload = message.get("metadata", {}).get("event_payload")
                    if payload == mark["event_payload"] and self._installation.wrote(message):
                        return dict(message)
        except Refusal as error:
            if error.code == "missing_scope":
                raise PlatformError(Fault.TARGET, str(error)) from None
            raise
        return None

    def _receipt(self, channel: str, message: Json, more: bool) -> Receipt:
        return Receipt(message["ts"], self._installation.link(channel, message["ts"], thread_of(message)), more)

    async def _as_member(self, method: str, channel: str, deadline: float, **request: object) -> AsyncSlackResponse:
        began = asyncio.get_running_loop().time()
        try:
            return await self._api.call(method, deadline, **request)
        except Refusal as error:
            if error.code != "not_in_channel":
                raise
        async with self._turns[channel]:
            if self._joined.get(channel, -1) < began:
                await self._api.call("conversations.join", deadline, json={"channel": channel})
                self._joined[channel] = asyncio.get_running_loop().time()
        return await self._api.call(method, deadline, **request)


def _continues_in_thread(address: Address, post: Post, part: int, first: str) -> bool:
    return bool(post.markdown and part and first) and not (address.is_person or address.thread or is_dm(address.id))


def _mark(key: str, part: int) -> Json:
    return {"event_type": EVENT_TYPE, "event_payload": {"delivery": f"{key}-{part}"}}
