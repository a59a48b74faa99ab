"""What a person, or the bot, may do in a channel."""

from collections.abc import Sequence

import discord

from whenbot.platforms import lookups
from whenbot.platforms.directory import Access, Channel, Role
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import directory, faults
from whenbot_discord.directory import ServerPlace

# As Discord's own settings name them.
NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
    "attach_files": "Attach Files",
    "connect": "Connect",
}
_IN_FORUMS = NAMES | {"send_messages": "Create Posts", "send_messages_in_threads": "Send Messages in Posts"}
_NO_ACCESS = Access(Role.OUTSIDER, reads=False, posts=False)


async def access(client: discord.Client, channel: Channel, person: str, mentions: Sequence[Mention]) -> Access:
    if channel.dm_with:
        own = frozenset(mention.token for mention in mentions if mention.token == f"<@{person}>")
        return Access(Role.GUEST, reads=True, posts=True, pings=own) if person == channel.dm_with else _NO_ACCESS
    place = await directory.require_place(client, channel.id)
    number = directory.snowflake(person)
    if isinstance(place, discord.DMChannel) or number is None:
        return _NO_ACCESS
    member = await directory.fetch_member(place.guild, number)
    if member is None:
        return _NO_ACCESS
    held = await _held(place, member)
    role = directory.role_of(member)
    if role is Role.GUEST and held.manage_messages:
        role = Role.MEMBER
    # A pending member has not yet accepted the server's rules.
    posts = not (_missing(held, to_post(place)) or is_locked(place, held) or member.pending)
    broadcasts = held.mention_everyone and place.permissions_for(place.guild.me).mention_everyone
    pings = frozenset(mention.token for mention in mentions if posts and _pings(mention, place.guild, broadcasts))
    return Access(role, reads=not _missing(held, to_read(place)), posts=posts, pings=pings)


def to_post(place: ServerPlace) -> list[str]:
    """To begin a forum's thread takes Send Messages. Create Public Threads does not count there."""
    return [*_to_enter(place), "send_messages_in_threads" if isinstance(place, discord.Thread) else "send_messages"]


def to_read(place: ServerPlace) -> list[str]:
    return [*_to_enter(place), "read_message_history"]


def require(place: ServerPlace, needed: list[str], purpose: str) -> None:
    """The bot's own roles are in the cache, as Discord reports each change to them whatever the intents."""
    if missing := _missing(place.permissions_for(place.guild.me), needed):
        source = place.parent if isinstance(place, discord.Thread) and place.parent else place
        names = _IN_FORUMS if isinstance(source, discord.ForumChannel) else NAMES
        raise PlatformError(
            Fault.TARGET,
            f"I cannot {purpose} #{place.name} without {' and '.join(names[name] for name in missing)}. "
            f"Allow that for my role in #{source.name}, under Edit Channel, Permissions.",
        )


def is_locked(place: ServerPlace, held: discord.Permissions) -> bool:
    return isinstance(place, discord.Thread) and place.locked and not held.manage_threads


def _to_enter(place: ServerPlace) -> list[str]:
    has_voice = isinstance(place, discord.VoiceChannel | discord.StageChannel)
    return ["view_channel", "connect"] if has_voice else ["view_channel"]


def _missing(held: discord.Permissions, needed: list[str]) -> list[str]:
    return [name for name in needed if not getattr(held, name)]


async def _held(place: ServerPlace, member: discord.Member) -> discord.Permissions:
    held = place.permissions_for(member)
    # The SDK ignores who belongs to a private thread.
    if isinstance(place, discord.Thread) and place.is_private() and not held.manage_threads:
        try:
            await lookups.once(("thread member", place.id, member.id), lambda: place.fetch_member(member.id))
        except discord.NotFound as error:
            if error.code != faults.UNKNOWN_MEMBER:
                raise
            return discord.Permissions.none()
    return held


def _pings(mention: Mention, guild: discord.Guild, broadcasts: bool) -> bool:
    match mention.kind:
        case Mentioned.PERSON:
            return directory.snowflake(mention.id) is not None
        case Mentioned.GROUP:
            role = guild.get_role(directory.snowflake(mention.id) or 0)
            return role is not None and (broadcasts or (role.mentionable and not role.is_default()))
        case Mentioned.EVERYBODY:
            return broadcasts and mention.id in ("here", "everyone")
    return False
