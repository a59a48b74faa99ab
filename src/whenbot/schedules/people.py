"""What is done to one person's rights: an owner's grant, and an admin's block."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput, NotAllowed
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Role
from whenbot.platforms.posts import Post
from whenbot.schedules import policies, rights, trail
from whenbot.schedules.actors import Actor, identify
from whenbot.schedules.bulk import pause_all
from whenbot.schedules.tally import MANY, in_batches
from whenbot.store import deliveries, people, runs, standing
from whenbot.store.database import Database
from whenbot.store.schedules import Scope
from whenbot.store.states import Deed, Outcome

_REVOKED = "An owner has ended your use of agents, so I paused your schedules that use them. `list paused` shows them."


@dataclass(frozen=True)
class People:
    database: Database
    settings: Settings
    adapters: Mapping[str, Adapter]

    async def known(self, platform: str, workspace: str, id: str) -> Actor:
        """One who has left is an outsider, and so is everyone on a platform that is not connected."""
        found = Actor(platform, workspace, id, "", Role.OUTSIDER)
        if adapter := self.adapters.get(platform):
            found = await identify(adapter, self.database, self.settings, workspace, id)
        return replace(found, is_owner=id in self.settings.owners_on(platform))

    async def has_grant(self, platform: str, id: str) -> bool:
        """Even if they have left."""
        return (await self.database.read(people.profile, platform, id)).granted

    async def grant(self, actor: Actor, platform: str, id: str, now: datetime) -> None:
        """It holds in every workspace on that platform."""
        person = await self._to_grant(actor, platform, id)
        if person.standing is Role.OUTSIDER and not actor.is_operator:
            raise BadInput("I can only grant that to a person who belongs to this workspace.")
        await self.database.write(_set_grant, actor, person, True, now)

    async def revoke(self, actor: Actor, platform: str, id: str, now: datetime) -> int:
        """Gives how many schedules that has paused."""
        await self.database.write(_set_grant, actor, await self._to_grant(actor, platform, id), False, now)
        if paused := await self._halt(actor, Scope(platform, None, id), True, rights.NO_LONGER_OWNER, now):
            await self.database.change(deliveries.tell, platform, actor.workspace, id, Post(_REVOKED), now)
        return paused

    async def block(self, actor: Actor, id: str, now: datetime) -> int:
        """Gives how many schedules that has paused."""
        await self._set_block(actor, id, True, now)
        return await self._halt(actor, Scope(actor.platform, actor.workspace, id), False, rights.AUTHOR_BLOCKED, now)

    async def unblock(self, actor: Actor, id: str, now: datetime) -> None:
        """Their schedules stay paused until someone resumes them."""
        await self._set_block(actor, id, False, now)
        whose = Scope(actor.platform, actor.workspace, id)
        await self.database.write(standing.drop_reason, whose, rights.AUTHOR_BLOCKED)

    async def _to_grant(self, actor: Actor, platform: str, id: str) -> Actor:
        rights.check_in_person(actor)
        rights.check_owner(actor, "grant or revoke the use of agents")
        if (person := await self.known(platform, "", id)).is_owner:
            raise BadInput("They are an owner, which only the setting WHENBOT_OWNERS changes.")
        return person

    async def _set_block(self, actor: Actor, id: str, blocked: bool, now: datetime) -> None:
        verb = "block" if blocked else "unblock"
        policies.check_governs(actor, f"{verb} someone")
        person = await self.known(actor.platform, actor.workspace, id)
        if blocked and person.is_owner:
            raise NotAllowed("Nobody can block an owner of this bot.")
        rights.check_over(actor, person, verb)
        await self.database.write(policies.set_listed, actor, "blocked", id, blocked, f"{verb}ed <@{id}>", now)

    async def _halt(self, by: Actor, whose: Scope, only_tools: bool, reason: str, now: datetime) -> int:
        await self.database.write(standing.keep_paused, whose, only_tools)
        active = await self.database.read(standing.active, whose, only_tools)
        paused = await pause_all(self.database, by, active, lambda _: None, now, reason)
        for ids in in_batches(await self.database.read(standing.live_runs, whose, only_tools), MANY):
            await self.database.change(_stop_runs, ids, reason, now)
        return len(paused.done)


def _set_grant(connection: Connection, by: Actor, person: Actor, granted: bool, now: datetime) -> None:
    if people.profile(connection, person.platform, person.id).granted == granted:
        raise BadInput("They can already use agents." if granted else "They have no grant to revoke.")
    people.set_profile(connection, person.platform, person.id, granted=granted)
    detail = f"let <@{person.id}> use agents" if granted else f"ended the use of agents by <@{person.id}>"
    trail.note(connection, by, Deed.SET, replace(by, platform=person.platform), now, detail)
    if granted:
        standing.drop_reason(connection, Scope(person.platform, None, person.id), rights.NO_LONGER_OWNER)


def _stop_runs(connection: Connection, ids: list[str], reason: str, now: datetime) -> None:
    deliveries.cancel(connection, ids, now)
    runs.finish(connection, ids, Outcome.CANCELLED, reason, now)
