"""Finding schedules by a filter. Neither what is found nor how many tells a person what they may not read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from whenbot.config.errors import BadInput
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Channel, Role
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import Page, Views
from whenbot.store import finding
from whenbot.store.database import Database
from whenbot.store.finding import Author, Filter, Reader, Selection
from whenbot.store.states import Status

# Slack allows 50 look-ups of a channel a minute.
_ASKED_ABOUT = 20


@dataclass(frozen=True)
class Finder:
    database: Database
    adapters: Mapping[str, Adapter]
    views: Views

    async def page(self, actor: Actor, filter: Filter) -> Page:
        """An offset beyond the end gives the last page."""
        among = await self._selection(actor, filter)
        total, size = await self.database.read(finding.count, among), filter.limit
        pages = max(1, -(-total // size)) if size else 1
        number = min(filter.offset // size + 1, pages) if size else 1
        if size and filter.offset >= total:
            among = among._replace(filter=replace(filter, offset=(number - 1) * size))
        views = await self.views.of(actor, await self.database.read(finding.listed, among))
        return Page(tuple(view for view in views if view.readable or not filter.is_revealing), number, pages, total)

    async def ids(self, actor: Actor, filter: Filter) -> list[str]:
        return await self.database.read(finding.ids, await self._selection(actor, filter))

    async def authors(self, actor: Actor, filter: Filter) -> list[Author]:
        """First those whose schedules need another author."""
        return await self.database.read(finding.authors, await self._selection(actor, filter), rights.ORPHANED)

    async def called(self, actor: Actor, name: str) -> list[Author]:
        """The authors with this name, or else with this word in their name."""
        wanted, everyone = name.casefold(), await self.authors(actor, Filter(statuses=tuple(Status)))
        exactly = [one for one in everyone if wanted in (one.name.casefold(), one.id.casefold())]
        return exactly or [one for one in everyone if wanted in one.name.casefold().split()]

    async def channel(self, actor: Actor, reference: str) -> Channel:
        """By id or #name. One that the actor cannot read looks the same as none."""
        adapter = self.adapters[actor.platform]
        channel = await adapter.channel(actor.workspace, reference)
        if channel is None or channel.dm_with or not (await adapter.access(channel, actor.id)).reads:
            raise BadInput("I can't find that channel. If it is private, you and I must both be in it.")
        return channel

    async def readable(self, actor: Actor, filter: Filter) -> frozenset[str]:
        """The channels that the actor can read, of those in other people's schedules that meet the filter."""
        if actor.is_operator:
            return frozenset()
        private = await self.database.read(finding.channels, Selection(rights.scope(actor), filter), actor.id)
        trusting = len(private) > _ASKED_ABOUT and actor.standing >= Role.MEMBER
        public = {id for id in private if trusting and not private[id]}
        return frozenset(public | await self.views.readable(actor, private.keys() - public))

    async def _selection(self, actor: Actor, filter: Filter) -> Selection:
        scope = rights.scope(actor)
        if filter.author not in ("", actor.id):
            rights.check_admin(actor, "look through someone else's schedules")
        if actor.is_operator or not filter.is_revealing:
            return Selection(scope, filter)
        return Selection(scope, filter, Reader(actor.id, await self.readable(actor, filter), actor.is_owner))
