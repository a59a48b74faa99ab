"""Finding schedules by a filter. Neither what is found nor how many tells a person what they may not read."""

from collections.abc import Mapping
from dataclasses import dataclass

from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.platforms import lookups
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Channel
from whenbot.platforms.mentions import Mention, pieces
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import Page, Views
from whenbot.store import finding, listing
from whenbot.store.database import Database
from whenbot.store.finding import Author, Filter, Reader, Selection
from whenbot.store.states import Status

# Slack allows 50 look-ups of a channel a minute. Beyond this many, what was public when last checked still is.
_ASKED_ABOUT = 20
_LOOKED_AHEAD = 3
_MOST_WORDS = 8


@dataclass(frozen=True)
class Finder:
    database: Database
    adapters: Mapping[str, Adapter]
    views: Views

    async def page(self, actor: Actor, filter: Filter) -> Page:
        """An offset beyond the end gives the last page."""
        with lookups.together():
            return await self._page(actor, filter)

    async def _page(self, actor: Actor, filter: Filter) -> Page:
        among = self._selection(actor, filter)
        if filter.limit and filter.is_revealing and not actor.is_operator:
            # Most often the first matches fill the page, and the channels of the rest need not be looked up.
            enough = _LOOKED_AHEAD * listing.most_counted(among)
            first = await self.database.read(listing.first, among, enough)
            page = await self.views.paged(actor, await self._for_reader(actor, among._replace(within=first)))
            if page.more or len(first) < enough:
                return page
        return await self.views.paged(actor, await self._for_reader(actor, among))

    async def ids(self, actor: Actor, filter: Filter) -> list[str]:
        return await self.database.read(finding.ids, await self._for_reader(actor, self._selection(actor, filter)))

    async def authors(self, actor: Actor, filter: Filter) -> list[Author]:
        """First those whose schedules need another author."""
        among = await self._for_reader(actor, self._selection(actor, filter))
        return await self.database.read(finding.authors, among, rights.ORPHANED)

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
        return await self._readable(actor, Selection(rights.scope(actor), filter))

    async def _readable(self, actor: Actor, among: Selection) -> frozenset[str]:
        if actor.is_operator or among.author == actor.id:
            return frozenset()
        private = await self.database.read(finding.channels, among, actor.id)
        public = {id for id in private if not private[id]} if len(private) > _ASKED_ABOUT else ()
        return frozenset(await self.views.readable(actor, private, public))

    def _selection(self, actor: Actor, filter: Filter) -> Selection:
        scope = rights.scope(actor)
        if filter.author not in ("", actor.id):
            rights.check_admin(actor, "look through someone else's schedules")
        return Selection(scope, filter)

    async def _for_reader(self, actor: Actor, among: Selection) -> Selection:
        if actor.is_operator or not among.filter.is_revealing:
            return among
        return among._replace(reader=Reader(actor.id, await self._readable(actor, among), actor.is_owner))


def words_in(text: str) -> tuple[str, ...]:
    """A mention is found by its id, whatever label it was stored with."""
    plain = " ".join(piece.id if isinstance(piece, Mention) else piece for piece in pieces(UNSENDABLE.sub("", text)))
    words = (word.strip('"“”`,?') for word in plain.split())
    return tuple(dict.fromkeys(word for word in words if word))[:_MOST_WORDS]
