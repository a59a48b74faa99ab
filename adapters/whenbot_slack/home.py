"""Publishes a person's App Home."""

import asyncio
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

from whenbot.platforms.cards import Card, Line, Span
from whenbot.platforms.events import Handler, HomeOpened, Interaction
from whenbot.platforms.mentions import Mention
from whenbot.platforms.splitting import split_text
from whenbot_slack import fallback
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import Refusal
from whenbot_slack.fields import clip
from whenbot_slack.messages import card_blocks
from whenbot_slack.names import Names

log = logging.getLogger(__name__)

_BLOCKS = 100
_BYTES = 240_000  # of Slack's 250 kB, since it adds ids of its own
_QUOTE = 500
_ROOMS = (3000, 1500, 700, 300, 100)  # characters in a card's lines, tried in turn until the view fits


class Home:
    def __init__(self, api: Api, names: Names, handle: Handler) -> None:
        self._api = api
        self._names = names
        self._handle = handle
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def refresh(self, after: Interaction, note: Card | None = None) -> bool:
        """With the note on top. False if Slack would not show it."""
        who = {"platform": after.platform, "workspace": after.workspace, "person": after.person}
        opened = HomeOpened(id=f"{after.id}:home", channel="", by_bot=after.by_bot, **who)
        # In turn, or an older home could be published over a newer one.
        async with self._turns.setdefault(after.person, asyncio.Lock()):
            reply = await self._handle(opened)
            blocks = await self._blocks(note, reply.home or (reply.card,) if reply else ())
            if not blocks:
                return True
            try:
                await fallback.show(
                    lambda view: self._api.repeating("views.publish", json={"user_id": after.person, "view": view}),
                    {"type": "home", "blocks": blocks},
                )
            except Refusal as error:
                log.warning("The App Home of %s could not be published (%s).", after.person, error.reason)
                return False
        return True

    async def _blocks(self, note: Card | None, cards: Sequence[Card]) -> list[Json]:
        top = await card_blocks(note, self._names) if note else []
        # Or each card that names a person would ask for the name.
        spans = (span for card in cards for line in card.lines for span in line)
        await self._names.in_mentions(span for span in spans if isinstance(span, Mention))
        for room in _ROOMS:
            groups = await asyncio.gather(*(card_blocks(_abridged(card, room), self._names) for card in cards))
            if _fits(blocks := _joined([top, *groups])):
                return blocks
        while groups and not _fits(blocks):
            groups.pop()
            blocks = _joined([top, *groups])
        return blocks


def _joined(groups: Sequence[list[Json]]) -> list[Json]:
    """With a line between cards, as far as there are blocks to spare."""
    spare = _BLOCKS - sum(map(len, groups))
    blocks: list[Json] = []
    for index, group in enumerate(filter(None, groups)):
        blocks += [{"type": "divider"}, *group] if 0 < index <= spare else group
    return blocks


def _fits(blocks: list[Json]) -> bool:
    return len(blocks) <= _BLOCKS and len(json.dumps(blocks, separators=(",", ":"))) <= _BYTES


def _abridged(card: Card, room: int) -> Card:
    quote, *rest = split_text(card.quote, min(room, _QUOTE))
    return Card(
        clip(card.title, room), quote + "…" * bool(rest), _cut(card.lines, room), clip(card.typed, room), card.buttons
    )


def _cut(lines: Sequence[Line], room: int) -> tuple[Line, ...]:
    kept: list[Line] = []
    for line in lines:
        for index, span in enumerate(line):
            size = 1 if isinstance(span, Mention) else len(span if isinstance(span, str) else span.text)
            if size > room:
                return (*kept, (*line[:index], _start(span, room), "…"))
            room -= size
        kept.append(line)
    return tuple(kept)


def _start(span: Span, room: int) -> Span:
    if isinstance(span, str):
        return span[:room]
    return replace(span, text=span.text[:room]) if room and not isinstance(span, Mention) else ""
