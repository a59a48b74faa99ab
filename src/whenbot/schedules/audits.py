"""Reading the audit trail, as far as a person may."""

from dataclasses import dataclass

from whenbot.platforms.mentions import Mention, Mentioned, mentions_in, pieces
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import Views
from whenbot.store import entries, schedules
from whenbot.store.database import Database
from whenbot.store.records import Entry
from whenbot.store.states import Deed


@dataclass(frozen=True)
class Inquiry:
    """With neither a schedule nor a person, it is about the whole workspace."""

    reference: str = ""
    person: str = ""
    offset: int = 0
    limit: int | None = None


@dataclass(frozen=True)
class Audit:
    entries: tuple[Entry, ...]  # the newest first, less any detail that the reader may not know
    more: bool


@dataclass(frozen=True)
class Audits:
    database: Database
    views: Views

    async def read(self, actor: Actor, inquiry: Inquiry) -> Audit:
        rights.check_in_person(actor)
        where = {} if actor.is_operator else {"platform": actor.platform, "workspace": actor.workspace}
        own = False
        if inquiry.reference:
            view, actor = await self.views.find(actor, inquiry.reference)
            where, own = {"schedule_id": view.schedule.id}, rights.is_author(actor, view.schedule)
        if not own:
            rights.check_admin(actor, "read the audit trail, other than of their own schedule")
        size, person, unreadable = inquiry.limit, inquiry.person, set[str]()
        if person not in ("", actor.id):
            # Even unnamed, a line in one person's trail would say whom that schedule writes to.
            received = set(await self.database.read(entries.received, where, person))
            unreadable = received - await self._readable(actor, received)
        found = await self.database.read(entries.listed, where, person, inquiry.offset, size and size + 1, unreadable)
        shown = found[:size] if actor.is_operator else await self._censored(actor, found[:size])
        return Audit(tuple(shown), len(found) > len(shown))

    async def _readable(self, actor: Actor, ids: set[str]) -> set[str]:
        views = await self.views.of(actor, await self.database.read(schedules.get_many, list(ids)))
        return {view.schedule.id for view in views if view.readable}

    async def _censored(self, actor: Actor, found: list[Entry]) -> list[Entry]:
        readable = await self._readable(actor, {one.schedule_id for one in found})
        edited = await self.database.read(entries.last_edits, readable)
        named = {m.id for one in found for m in mentions_in(one.detail) if m.kind is Mentioned.CHANNEL}
        hidden = named - await self.views.readable(actor, named)

        def detail(one: Entry) -> str:
            if not one.schedule_id:
                return "".join(_written(piece, hidden) for piece in pieces(one.detail))
            if one.deed is Deed.TRANSFERRED or one.detail in rights.ORPHANED:
                return one.detail
            # Whenbot's reason may name a private place that the schedule has since been moved out of.
            outdated = one.deed is Deed.PAUSED and not one.person and one.id < edited.get(one.schedule_id, "")
            return one.detail if one.schedule_id in readable and not outdated else ""

        def person(one: Entry) -> str:
            return "" if one.person_name == entries.RECIPIENT and one.schedule_id not in readable else one.person

        return [Entry.stored(vars(one) | {"detail": detail(one), "person": person(one)}) for one in found]


def _written(piece: str | Mention, hidden: set[str]) -> str:
    return piece if isinstance(piece, str) else "a private channel" if piece.id in hidden else piece.token
