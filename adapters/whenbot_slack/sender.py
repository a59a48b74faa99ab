"""Sends the outbox's posts, finds them again, and deletes them."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from whenbot.platforms.posts import TOO_LONG_TO_UPDATE, Address, Fault, PlatformError, Post, Receipt
from whenbot_slack import files
from whenbot_slack.api import Api, Json, deadline_in
from whenbot_slack.crowding import Crowding
from whenbot_slack.directory import is_dm
from whenbot_slack.faults import Refusal
from whenbot_slack.installation import Installation
from whenbot_slack.messages import Message, post_message, text_parts, thread_of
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
        self._crowding = Crowding()
        # Opening and joining are allowed 50 times a minute, so a burst to one place shares one call.
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def send(self, address: Address, post: Post, key: str, part: int, first: str = "") -> Receipt:
        deadline = deadline_in()
        channel = await self.dm(address.id, deadline) if address.is_person else address.id
        if address.thread:
            # Given a thread that has been deleted, chat.postMessage posts to the channel itself.
            thread = {"channel": channel, "ts": address.thread, "limit": 1}
            await self._as_member("conversations.replies", channel, deadline, http_verb="GET", params=thread)
        if _holds_files(post, part):
            return await self._share(post, key, channel, address.thread, first, deadline)
        message, more = await post_message(post, part, self._names)
        more = more or bool(post.files)
        where: Json = {"channel": channel, "metadata": _mark(key, part)}
        if address.thread:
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
            log.warning("Slack refused an update's formatting (%s), so it goes as plain text.", error.reason)
            await self._api.call("chat.update", deadline, json=where | {"text": message.plain()["text"], "blocks": []})

    async def delete(self, address: Address, id: str) -> None:
        deadline = deadline_in()
        channel = await self.dm(address.id, deadline) if address.is_person else address.id
        shared = files.files_in(id)
        # The message first: a file that has been deleted no longer says where it was.
        for ts in await files.messages_with(self._api, shared[0], channel, deadline) if shared else [id]:
            try:
                await self._api.call("chat.delete", deadline, json={"channel": channel, "ts": ts})
            except Refusal as error:
                # Someone else may have shared the file there too.
                if error.code != "message_not_found" and not (shared and error.code == "cant_delete_message"):
                    raise
        for file in shared:
            await files.delete_file(self._api, file, deadline)

    async def find(
        self, address: Address, post: Post, key: str, part: int, since: datetime, first: str = ""
    ) -> Receipt | None:
        channel = await self.dm(address.id) if address.is_person else address.id
        if _holds_files(post, part):
            share = await self._own(
                lambda one: files.shares(one, post.files, key, first), channel, address.thread, since
            )
            return self._files_receipt(share["files"], channel, address.thread, first) if share else None

        def marked(message: Json) -> bool:
            return bool(message.get("metadata", {}).get("event_payload") == _mark(key, part)["event_payload"])

        found = None
        if _continues_in_thread(address, post, part, first):
            try:
                found = await self._own(marked, channel, first, since)
            except Refusal as error:
                if error.code != "thread_not_found":
                    raise
        found = found or await self._own(marked, channel, address.thread, since)
        return self._receipt(channel, found, bool(post.files) or part + 1 < text_parts(post)) if found else None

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
        channel, payload = where["channel"], message.formatted() | where
        # A burst's posts are then all built before any is sent, which keeps each step's code in the processor's cache.
        await asyncio.sleep(0)
        try:
            answer = await self._as_member("chat.postMessage", channel, deadline, json=payload)
        except Refusal as error:
            if error.retry_after is not None:
                error.everywhere = self._crowding.is_everywhere(channel, error.retry_after)
            if error.fault is not Fault.PAYLOAD:
                raise
            log.warning("Slack refused a post's formatting (%s), so it goes as plain text.", error.reason)
            answer = await self._as_member("chat.postMessage", channel, deadline, json=message.plain() | where)
        self._crowding.posted(channel)
        return self._receipt(channel, {**answer.get("message", where), "ts": answer["ts"]}, more)

    async def _share(self, post: Post, key: str, channel: str, thread: str, first: str, deadline: float) -> Receipt:
        async def share(marking: Json) -> Receipt:
            uploaded = await files.upload(self._api, post.files, deadline)
            request = files.sharing(uploaded, channel, thread) | marking
            await self._as_member("files.completeUploadExternal", channel, deadline, data=request)
            return self._files_receipt(uploaded, channel, thread, first)

        try:
            return await share(files.marking(key))
        except Refusal as error:
            if error.code != "invalid_blocks":
                raise
        return await share({})

    def _files_receipt(self, shared: list[Json], channel: str, thread: str, first: str) -> Receipt:
        return Receipt(files.part_id(shared), self._installation.link(channel, first, thread) if first else "")

    async def _own(self, is_it: Callable[[Json], bool], channel: str, thread: str, since: datetime) -> Json | None:
        query = {"channel": channel, "oldest": f"{since.timestamp() - _CLOCK_SKEW:.6f}", "include_all_metadata": "true"}
        if thread:
            pages = self._api.pages("conversations.replies", "messages", ts=thread, **query)
        else:
            pages = self._api.pages("conversations.history", "messages", **query)
        try:
            async for messages, _ in pages:
                for message in messages:
                    if self._installation.wrote(message) and is_it(message):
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


def _holds_files(post: Post, part: int) -> bool:
    return bool(post.files) and part == text_parts(post)


def _continues_in_thread(address: Address, post: Post, part: int, first: str) -> bool:
    return bool(post.markdown and part and first) and not (address.is_person or address.thread or is_dm(address.id))


def _mark(key: str, part: int) -> Json:
    return {"event_type": EVENT_TYPE, "event_payload": {"delivery": f"{key}-{part}"}}
