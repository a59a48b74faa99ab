"""Reads what was said in a channel and its threads."""

import re
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from whenbot.platforms.directory import BOT_NAME, Channel, Said, Transcript
from whenbot.platforms.mentions import Mentioned, mentions_in, pieces
from whenbot_slack.api import Api, Json
from whenbot_slack.contents import mrkdwn_of, texts_in
from whenbot_slack.faults import Refusal
from whenbot_slack.installation import Installation
from whenbot_slack.markup import decode, in_words
from whenbot_slack.messages import thread_of
from whenbot_slack.names import Names
from whenbot_slack.sender import EVENT_TYPE

# History lists a thread only at its first message, so new replies are found by looking back for older ones.
LOOK_BACK = timedelta(days=30)
# History and replies each allow 50 calls a minute, which looking for posts needs too.
MOST_PAGES = 10
MOST_THREADS = 40

_HOUSEKEEPING = {"channel_join", "channel_leave", "group_join", "group_leave", "tombstone"}
_LABELLED_CHANNEL = re.compile(r"<#(\w+)\|([^<>]+)>")


@dataclass
class _Reading:
    after: float
    own_posts: bool
    messages: dict[str, Json] = field(default_factory=dict)  # by ts; a reply sent to the channel too comes twice
    cut_short: bool = False

    @property
    def options(self) -> dict[str, str]:
        return {"include_all_metadata": "true"} if self.own_posts else {}

    def is_new(self, ts: str) -> bool:
        return float(ts) > self.after


class Reader:
    def __init__(self, api: Api, installation: Installation, names: Names) -> None:
        self._api = api
        self._installation = installation
        self._names = names

    async def read(self, channel: Channel, since: datetime, limit: int, own_posts: bool = False) -> Transcript:
        """The bot's own posts are usually left out, or each summary would sum up the one before."""
        reading = _Reading(since.timestamp(), own_posts)
        try:
            threads = [channel.thread] if channel.thread else await self._history(channel.id, reading, limit)
            reading.cut_short |= len(threads) > MOST_THREADS
            for thread in threads[:MOST_THREADS]:
                await self._thread(channel.id, thread, reading)
        except Refusal as error:
            if error.code != "ratelimited" or not reading.messages:
                raise
            reading.cut_short = True

        new = sorted(self._new(reading), key=lambda message: float(message["ts"]))
        kept = new[max(len(new) - limit, 0) :]
        parents = [reading.messages[ts] for ts in {m.get("thread_ts") for m in kept} if ts in reading.messages]
        names = await self._names_in(kept + parents)
        said = tuple(self._said(channel.id, message, reading, names) for message in kept)
        return Transcript(said, reading.cut_short or len(kept) < len(new))

    async def _history(self, channel: str, reading: _Reading, limit: int) -> list[str]:
        """Reads the top level, and gives the threads that have new replies, the liveliest first."""
        oldest = f"{max(reading.after - LOOK_BACK.total_seconds(), 0):.6f}"
        pages = self._api.pages("conversations.history", "messages", channel=channel, oldest=oldest, **reading.options)
        await self._gather(pages, reading, enough=limit + 1)
        lively = [message for message in reading.messages.values() if reading.is_new(message.get("latest_reply", "0"))]
        return [message["ts"] for message in sorted(lively, key=lambda m: float(m["latest_reply"]), reverse=True)]

    async def _thread(self, channel: str, thread: str, reading: _Reading) -> None:
        oldest = f"{max(reading.after, 0):.6f}"
        pages = self._api.pages(
            "conversations.replies", "messages", channel=channel, ts=thread, oldest=oldest, **reading.options
        )
        try:
            await self._gather(pages, reading)
        except Refusal as error:
            # It may have been deleted since the history was read.
            if error.code != "thread_not_found" or thread not in reading.messages:
                raise

    async def _gather(
        self, pages: AsyncIterator[tuple[list[Json], bool]], reading: _Reading, enough: int | None = None
    ) -> None:
        count = 0
        async for messages, more in pages:
            for message in messages:
                reading.messages[message["ts"]] = _as_own(message) if self._installation.wrote(message) else message
            count += 1
            if more and (count == MOST_PAGES or (enough and len(self._new(reading)) >= enough)):
                reading.cut_short = True
                return

    def _new(self, reading: _Reading) -> list[Json]:
        return [
            message
            for ts, message in reading.messages.items()
            if reading.is_new(ts)
            and message.get("subtype") not in _HOUSEKEEPING
            and (not self._installation.wrote(message) or (reading.own_posts and _is_post(message)))
        ]

    async def _names_in(self, messages: list[Json]) -> Mapping[str, str]:
        people = {message["user"] for message in messages if "user" in message and not _bot_name(message)}
        channels: set[str] = set()
        names: dict[str, str] = {}
        for mrkdwn in map(mrkdwn_of, messages):
            names.update(_LABELLED_CHANNEL.findall(mrkdwn))
            mentions = mentions_in(decode(mrkdwn))
            people.update(mention.id for mention in mentions if mention.kind is Mentioned.PERSON)
            channels.update(mention.id for mention in mentions if mention.kind is Mentioned.CHANNEL)
        for channel in sorted(channels - names.keys())[:10]:
            names[channel] = await self._channel_name(channel)
        return {**names, **await self._names.of(people, patience=30)}

    async def _channel_name(self, channel: str) -> str:
        try:
            info = (await self._api.look_up("conversations.info", channel=channel))["channel"]
        except Refusal as error:
            return "private-channel" if error.code == "channel_not_found" else channel
        # Slack hides a private channel's name from those outside it, and some who read the result will be.
        return "private-channel" if info.get("is_private") else str(info.get("name", channel))

    def _said(self, channel: str, message: Json, reading: _Reading, names: Mapping[str, str]) -> Said:
        thread = thread_of(message)
        opening = _readable(reading.messages.get(thread, {}), names).split() if thread else []
        user = message.get("user", "")
        return Said(
            author=_bot_name(message) or names.get(user) or user or "a bot",
            at=datetime.fromtimestamp(float(message["ts"]), UTC),
            text=_readable(message, names),
            link=self._installation.link(channel, message["ts"], thread),
            thread=" ".join(opening[:8])[:80] or ("a thread" if thread else ""),
        )


def _is_post(message: Json) -> bool:
    """A card has no metadata."""
    return bool(message.get("metadata", {}).get("event_type") == EVENT_TYPE)


def _as_own(message: Json) -> Json:
    """A message of the bot's with its words once, whole, and without the footer. Its `text` may have been cut."""
    blocks = [block for block in message.get("blocks", []) if block.get("type") != "context"]
    text = "\n".join(texts_in(blocks)) or message.get("text", "")
    return {**message, "username": BOT_NAME, "text": text, "blocks": []}


def _bot_name(message: Json) -> str:
    return str(message.get("username") or message.get("bot_profile", {}).get("name", ""))


def _readable(message: Json, names: Mapping[str, str]) -> str:
    text = decode(mrkdwn_of(message))
    return "".join(piece if isinstance(piece, str) else in_words(piece, names) for piece in pieces(text))
