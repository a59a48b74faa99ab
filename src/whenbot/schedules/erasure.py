"""Erasing a person's data. Each step can be repeated, so an erasure that was cut short is mended by another."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.platforms.directory import Role, personal_workspace
from whenbot.platforms.posts import Post
from whenbot.schedules import pauses, rights, trail, waiting
from whenbot.schedules.actors import Actor
from whenbot.schedules.people import People
from whenbot.schedules.tally import FEW, MANY, in_batches
from whenbot.store import deliveries, erasing, finding, schedules
from whenbot.store.database import Database
from whenbot.store.erasing import NOBODY
from whenbot.store.records import Place, Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import LIVE, Deed

_NOBODYS_ID = "erased"


@dataclass(frozen=True)
class Extent:
    whose: Scope
    schedules: int
    everywhere: bool  # so their profile goes too


@dataclass(frozen=True)
class Erasure:
    database: Database
    people: People

    async def extent(self, actor: Actor, platform: str, id: str) -> Extent:
        """Changes nothing. An admin erases within their workspace; an owner, and the person themselves, in all."""
        if themselves := (platform, id) == (actor.platform, actor.id):
            rights.check_erasing_oneself(actor)
            if not actor.is_owner and await self._is_an_admin_anywhere(actor):
                rights.check_owner(actor, "erase an admin")
        else:
            rights.check_in_person(actor)
            rights.check_over(actor, await self.people.known(platform, actor.workspace, id), "erase")
        whose = Scope(platform, None if themselves or actor.is_owner else actor.workspace, id)
        # Only on Discord is one person in several workspaces, whose admins are strangers to each other.
        everywhere = whose.workspace is None or platform != "discord"
        return Extent(whose, await self.database.read(schedules.count, whose, True), everywhere)

    async def erase(self, actor: Actor, platform: str, id: str, now: datetime) -> Extent:
        extent, database = await self.extent(actor, platform, id), self.database
        whose, by = extent.whose, replace(actor, id="", name=NOBODY) if actor.id == id else actor
        theirs = await database.change(erasing.stop_schedules, whose)
        # Before the runs, which say in which workspace a conversation was.
        await database.write(erasing.remove_remarks, whose, extent.everywhere, now)
        for ids in in_batches(await database.read(erasing.naming, whose), FEW):
            await database.change(_take_off, by, ids, whose, now)
        for ids in in_batches((await database.read(erasing.runs_of, whose)), MANY):
            await database.change(erasing.remove_runs, ids, now)
        posts = await database.read(erasing.deliveries_to, whose)
        for ids in in_batches(posts + await database.read(erasing.notices_about, whose, theirs), MANY):
            await database.write(erasing.remove_deliveries, ids, now)
        for ids in in_batches(theirs, MANY):
            await database.write(erasing.remove_schedules, ids, now)
        await database.write(erasing.remove_the_rest, whose, extent.everywhere, now)
        await database.write(trail.note, by, Deed.ERASED, replace(actor, platform=platform), now)
        return extent

    async def _is_an_admin_anywhere(self, actor: Actor) -> bool:
        """Their own erasure reaches every workspace, and on Discord they can ask from a DM or another server."""
        known_in = await self.database.read(erasing.workspaces_of, actor.platform, actor.id)
        others = set(known_in) - {"", actor.workspace, personal_workspace(actor.id)}
        elsewhere = [await self.people.known(actor.platform, workspace, actor.id) for workspace in others]
        return any(one.role >= Role.ADMIN for one in (actor, *elsewhere))


def _take_off(connection: Connection, by: Actor, ids: list[str], whose: Scope, now: datetime) -> None:
    """Another's schedule goes on without them. If it was for them alone, it is cancelled and cannot be restored."""
    nobody = Place(platform=whose.platform or "", id=_NOBODYS_ID, is_person=True, name=NOBODY)
    for found in finding.in_order(connection, ids):
        one = waiting.unclaimed(connection, found.id)
        rest = {
            role: tuple(to for to in getattr(one, role) if (to.platform, to.id) != (whose.platform, whose.author))
            for role in ("targets", "sources", "recipients", "each")
        }
        if emptied := [role for role in ("targets", "each") if getattr(one, role) and not rest[role]]:
            one = _cancelled(connection, by, one, now).but(declined=(*one.declined, _NOBODYS_ID))
        schedules.save(connection, one.but(version=one.version + 1, **rest | dict.fromkeys(emptied, (nobody,))))


def _cancelled(connection: Connection, by: Actor, one: Schedule, now: datetime) -> Schedule:
    if one.status not in LIVE:
        return one
    if one.author:
        notice = Post(f"I cancelled {one.id}, because the data of the person that it was for has been erased.")
        deliveries.tell(connection, one.platform, one.workspace, one.author, notice, now)
    return pauses.cancel(connection, by, one.id, now)
