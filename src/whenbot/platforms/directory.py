"""What a platform knows about its people and channels. These are facts; `schedules.rights` judges them."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum

BOT_NAME = "Whenbot"  # the author of the bot's own posts in a transcript


class Role(IntEnum):
    OUTSIDER = 0  # any bot; someone from another organisation
    GUEST = 1  # a Slack guest; a Discord member
    MEMBER = 2  # a Slack member; a Discord moderator
    ADMIN = 3  # a Slack admin; Discord's Manage Server
    OWNER = 4  # named in the settings, and never by an adapter


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    role: Role  # in the workspace as a whole
    is_bot: bool = False
    zone: str | None = None
    workspace: str = ""  # theirs, on a platform where a person has just one
    groups: frozenset[str] = frozenset()  # the ids of their roles there, on a platform that says


@dataclass(frozen=True, slots=True)
class Channel:
    id: str
    workspace: str
    name: str  # without the #
    private: bool  # some of the workspace's members cannot read it
    thread: str = ""  # set where a thread is not a channel of its own and the reference named one
    protected: bool = False  # only admins schedule here: Slack's general channel
    parent: str = ""  # where a thread is a channel of its own, the one that it is in
    dm_with: str = ""  # the person's id, if this is their DM with the bot
    native: object = field(default=None, compare=False, repr=False)  # the adapter's own record, to spare look-ups


@dataclass(frozen=True, slots=True)
class Access:
    """What one person may do by hand in one channel."""

    role: Role  # their role there: on Discord, Manage Messages in the channel makes a MEMBER
    reads: bool
    posts: bool
    pings: frozenset[str] = frozenset()  # the tokens, of those asked about, that both they and the bot can ping


@dataclass(frozen=True, slots=True)
class Said:
    """One message that was read from a channel."""

    author: str  # a name
    at: datetime
    text: str
    link: str
    thread: str = ""  # a few words that name the thread, for a message inside one


@dataclass(frozen=True, slots=True)
class Transcript:
    messages: tuple[Said, ...]  # oldest first
    cut_short: bool  # there were, or may have been, more; the newest are kept


def personal_workspace(person: str) -> str:
    """The workspace of one that a DM is, on a platform whose DMs belong to no workspace."""
    return f"dm:{person}"
