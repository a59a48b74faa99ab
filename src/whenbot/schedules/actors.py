"""Who is asking."""

from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from enum import Enum, auto
from typing import Literal

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Person, Role
from whenbot.store import people, workspaces
from whenbot.store.database import Database
from whenbot.store.records import Profile, Schedule
from whenbot.store.workspaces import Policy
from whenbot.timing import Viewpoint, find_zone

_DATE_ORDERS: dict[str, Literal["dmy", "mdy"]] = {"dmy": "dmy", "mdy": "mdy"}


class Agency(Enum):
    PERSON = auto()  # they typed or clicked it
    CONVERSATION = auto()  # a model, for the person who is talking to it
    UNATTENDED = auto()  # a model, in a scheduled run


@dataclass(frozen=True)
class Actor:
    platform: str
    workspace: str
    id: str
    name: str
    standing: Role  # on the platform, leaving aside whether they are an owner
    is_owner: bool = False
    zone: str | None = None  # the one that they set, or else the platform's
    channel: str = ""  # where they are asking
    thread: str = ""
    in_public: bool = False  # others there see the request, and would see the answer
    agency: Agency = Agency.PERSON
    is_granted: bool = False  # an owner lets them use agents, for their own schedules
    has_allowed_role: bool = False
    policy: Policy = field(default_factory=Policy)  # of the workspace
    clock24: bool = False
    date_order: str = ""

    @property
    def role(self) -> Role:
        return Role.OWNER if self.is_owner else self.standing

    @property
    def uses_agents(self) -> bool:
        return self.is_owner or self.is_granted

    @property
    def is_blocked(self) -> bool:
        return self.id in self.policy.blocked and not self.is_owner

    @property
    def is_operator(self) -> bool:
        return not self.id

    def with_profile(self, profile: Profile) -> "Actor":
        return replace(
            self,
            is_granted=profile.granted,
            zone=profile.zone or self.zone,
            clock24=profile.clock24,
            date_order=profile.date_order,
        )

    def viewpoint(self, now: datetime) -> Viewpoint:
        """How their times are read."""
        try:
            zone = find_zone(self.zone) if self.zone else None
        except BadInput:
            zone = None
        return Viewpoint(now, zone, self.clock24, _DATE_ORDERS.get(self.date_order), holidays=self.policy.holidays)


# Whoever runs the CLI: an owner on every platform, with an account on none.
OPERATOR = Actor("", "", "", "", Role.OWNER, is_owner=True)


async def identify(adapter: Adapter, database: Database, settings: Settings, workspace: str, id: str) -> Actor:
    """Someone as the platform knows them now."""
    return await actor_for(await adapter.person(workspace, id), database, settings, adapter.platform, workspace, id)


async def actor_for(
    person: Person | None, database: Database, settings: Settings, platform: str, workspace: str, id: str
) -> Actor:
    """A person who has left is an outsider, and so is any bot."""
    if person is None or person.is_bot:
        return Actor(platform, workspace, id, "", Role.OUTSIDER)
    is_owner = id in settings.owners_on(platform)
    profile, policy = await database.read(_stored, platform, workspace, id)
    allowed = person.role is not Role.OUTSIDER and not person.groups.isdisjoint(policy.roles)
    standing = max(person.role, Role.MEMBER) if allowed else person.role
    known = Actor(platform, workspace, id, person.name, standing, is_owner, person.zone)
    return replace(known, has_allowed_role=allowed, policy=policy).with_profile(profile)


def whom_to_tell(settings: Settings, about: Schedule) -> str | None:
    return about.author or next(iter(settings.owners_on(about.platform)), None)


def viewpoint_of(connection: Connection, actor: Actor, now: datetime) -> Viewpoint:
    """By their profile as it is stored now."""
    return actor.with_profile(people.profile(connection, actor.platform, actor.id)).viewpoint(now)


def own_zone(connection: Connection, platform: str, id: str) -> tzinfo | None:
    """Of someone who is not asking just now, as far as they have told me."""
    return find_zone(name) if (name := people.profile(connection, platform, id).zone) else None


def _stored(connection: Connection, platform: str, workspace: str, id: str) -> tuple[Profile, Policy]:
    return people.profile(connection, platform, id), workspaces.policy(connection, platform, workspace)
