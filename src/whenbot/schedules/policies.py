"""The rules that admins set for their workspace."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.platforms.directory import Role, personal_workspace
from whenbot.schedules import limits, rights, trail
from whenbot.schedules.actors import Actor
from whenbot.schedules.finding import Finder
from whenbot.schedules.operations import Operations
from whenbot.store import standing, workspaces
from whenbot.store.database import Database
from whenbot.store.states import Deed
from whenbot.store.workspaces import Policy
from whenbot.timing import Holidays

_GREATEST_QUOTA = 1_000_000


@dataclass(frozen=True)
class Overview:
    platform: str
    policy: Policy
    readable: frozenset[str]  # of the channels that it names
    granted: tuple[str, ...] | None  # only owners are told


@dataclass(frozen=True)
class Policies:
    database: Database
    operations: Operations
    finder: Finder

    async def overview(self, actor: Actor) -> Overview:
        check_governs(actor, "see this workspace's settings")
        policy = await self.database.read(workspaces.policy, actor.platform, actor.workspace)
        readable = await self.operations.views.readable(actor, {*policy.protected, policy.log_channel} - {""})
        granted = tuple(await self.database.read(standing.granted, actor.platform)) if actor.is_owner else None
        return Overview(actor.platform, policy, frozenset(readable), granted)

    async def allow_role(self, actor: Actor, role: str, allowed: bool, now: datetime) -> None:
        check_governs(actor, "say which roles may schedule")
        if actor.platform != "discord":
            raise BadInput(
                "Roles are for Discord. Here every full member can already schedule in channels. "
                "To narrow that, use `protect #channel` or `block @person`."
            )
        detail = f"{'allowed' if allowed else 'disallowed'} the role <@&{role}>"
        await self.database.write(set_listed, actor, "roles", role, allowed, detail, now)
        if not allowed:
            await self.operations.doubt(actor.platform, actor.workspace, "", "")

    async def protect(self, actor: Actor, reference: str, protected: bool, now: datetime) -> str:
        """Gives the channel's id."""
        check_governs(actor, "protect a channel")
        id = reference
        # One that has been deleted can still be taken off the list.
        if protected or reference not in actor.policy.protected:
            channel = await self.finder.channel(actor, reference)
            if channel.protected:
                raise BadInput("That is the workspace's general channel, which is always protected.")
            id = channel.id
        detail = f"{'protected' if protected else 'unprotected'} <#{id}>"
        await self.database.write(set_listed, actor, "protected", id, protected, detail, now)
        if protected:
            # On Discord its threads are channels of their own, and nothing stored says whose they are.
            await self.operations.doubt(actor.platform, actor.workspace, "", "" if actor.platform == "discord" else id)
        return id

    async def set_quota(self, actor: Actor, role: Role, quota: int | None, now: datetime) -> int:
        """None is the usual one. Nobody loses a schedule that they have."""
        check_governs(actor, "set a quota")
        name, usual = role_names(actor.platform)[role], limits.QUOTA[role]
        if role is Role.OWNER:
            rights.check_owner(actor, "set the owners' quota")
        if quota is not None and quota > max(usual, limits.quota_of(actor.policy, role)):
            rights.check_owner(actor, f"raise the quota of {name} above {usual:,}")
        if quota is not None and not 0 <= quota <= _GREATEST_QUOTA:
            raise BadInput(f"A quota is from 0 to {_GREATEST_QUOTA:,} schedules.")
        number = usual if quota is None else quota

        def change(connection: Connection) -> None:
            quotas = dict(workspaces.policy(connection, actor.platform, actor.workspace).quotas) | {role: number}
            unusual = tuple(pair for pair in sorted(quotas.items()) if pair[1] != limits.QUOTA[pair[0]])
            set_rules(connection, actor, f"set the quota of {name} to {number:,}", now, quotas=unusual)

        await self.database.write(change)
        return number

    async def set_holidays(self, actor: Actor, holidays: Holidays | None, now: datetime) -> None:
        rights.check_in_person(actor)
        if actor.workspace != personal_workspace(actor.id):
            check_governs(actor, "say whose holidays this workspace keeps")
        detail = f"set the holidays to those of {holidays.name}" if holidays else "unset the holidays"
        await self.database.write(set_rules, actor, detail, now, holidays=holidays.place if holidays else None)

    async def set_log(self, actor: Actor, reference: str | None, now: datetime) -> str:
        """Gives the channel's id. None switches the log off."""
        check_governs(actor, "set the log channel")
        id = ""
        if reference:
            channel, adapter = await self.finder.channel(actor, reference), self.finder.adapters[actor.platform]
            rights.check_channel(actor, channel, await adapter.access(channel, actor.id))
            await adapter.prepare_to_post(channel)
            id = channel.id
        detail = f"set the log channel to <#{id}>" if id else "switched the log channel off"
        await self.database.write(set_rules, actor, detail, now, log_channel=id)
        return id


def role_names(platform: str) -> dict[Role, str]:
    """As people there would say them."""
    lowest = ("members", "moderators") if platform == "discord" else ("guests", "members")
    return dict(zip(limits.QUOTA, (*lowest, "admins", "owners"), strict=True))


def check_governs(actor: Actor, deed: str) -> None:
    rights.check_in_person(actor)
    if actor.workspace in ("", personal_workspace(actor.id)):
        raise BadInput("That is set for each server, so ask me in the server.")
    rights.check_admin(actor, deed)


def set_listed(
    connection: Connection,
    by: Actor,
    among: Literal["roles", "protected", "blocked"],
    id: str,
    listed: bool,
    detail: str,
    now: datetime,
) -> None:
    before: tuple[str, ...] = getattr(workspaces.policy(connection, by.platform, by.workspace), among)
    if listed != (id in before):
        after = (*before, id) if listed else tuple(one for one in before if one != id)
        set_rules(connection, by, detail, now, **{among: after})


def set_rules(connection: Connection, /, by: Actor, detail: str, now: datetime, **changes: object) -> None:
    workspaces.set_policy(connection, by.platform, by.workspace, **changes)
    trail.note(connection, by, Deed.SET, by, now, detail)
