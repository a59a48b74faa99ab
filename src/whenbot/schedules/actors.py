"""Who is asking."""

from dataclasses import dataclass
from datetime import tzinfo
from enum import Enum, auto

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Role
from whenbot.store import people
from whenbot.store.records import Schedule
from whenbot.timing import find_zone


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
    zone: str | None = None  # from their profile
    channel: str = ""  # where they are asking
    thread: str = ""
    in_public: bool = False  # others there see the request, and would see the answer
    agency: Agency = Agency.PERSON

    @property
    def role(self) -> Role:
        return Role.OWNER if self.is_owner else self.standing

    @property
    def is_operator(self) -> bool:
        return not self.id


# Whoever runs the CLI: an owner on every platform, with an account on none.
OPERATOR = Actor("", "", "", "", Role.OWNER, is_owner=True)


async def identify(adapter: Adapter, settings: Settings, workspace: str, id: str) -> Actor:
    """Someone as the platform knows them now. A person who has left is an outsider, and so is any bot."""
    person = await adapter.person(workspace, id)
    if person is None or person.is_bot:
        return Actor(adapter.platform, workspace, id, "", Role.OUTSIDER)
    is_owner = id in settings.owners_on(adapter.platform)
    return Actor(adapter.platform, workspace, id, person.name, person.role, is_owner, person.zone)


def whom_to_tell(settings: Settings, about: Schedule) -> str | None:
    return about.author or next(iter(settings.owners_on(about.platform)), None)


def zone_of(connection: Connection, actor: Actor) -> tzinfo | None:
    """The one that they set, or else their profile's."""
    name = people.zone_of(connection, actor.platform, actor.id) or actor.zone
    try:
        return find_zone(name) if name else None
    except BadInput:
        return None
