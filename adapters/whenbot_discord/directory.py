"""Finds people and channels. Each request fetches members afresh; the gateway keeps servers and roles fresh."""

import re

import discord

from whenbot.platforms import lookups
from whenbot.platforms.directory import Channel, Person, Role, personal_workspace
from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import faults

ServerPlace = discord.abc.GuildChannel | discord.Thread
Place = ServerPlace | discord.DMChannel

_LINK = re.compile(r"<?https://(?:\w+\.)?discord(?:app)?\.com/channels/(?:\d+|@me)/(\d+)(?:/\d+)?/?>?")


def workspace_of(guild: int | None, person: int) -> str:
    return str(guild) if guild else personal_workspace(str(person))


def snowflake(text: str) -> int | None:
    """The id, if the text can be one. Discord answers anything else with a form error."""
    return int(text) if re.fullmatch(r"[0-9]{1,19}", text) and 0 < int(text) < 2**63 else None


async def find_person(client: discord.Client, workspace: str, person: str) -> Person | None:
    if (number := snowflake(person)) is None:
        return None
    user: discord.User | discord.Member | None = None
    if workspace in ("", personal_workspace(person)):
        try:
            user = await client.fetch_user(number)
        except discord.NotFound as error:
            if error.code != faults.UNKNOWN_USER:
                raise
    elif guild := find_guild(client, workspace):
        user = await fetch_member(guild, number)
    if user is None:
        return None
    roles = user.roles if isinstance(user, discord.Member) else []
    groups = frozenset(str(role.id) for role in roles if not role.is_default())
    return Person(person, user.display_name, role_of(user), is_bot=user.bot, groups=groups)


def role_of(user: discord.User | discord.Member) -> Role:
    if user.bot:
        return Role.OUTSIDER
    # The SDK gives an Administrator and the server's owner every permission.
    return Role.ADMIN if isinstance(user, discord.Member) and user.guild_permissions.manage_guild else Role.GUEST


async def fetch_member(guild: discord.Guild, person: int) -> discord.Member | None:
    try:
        return await lookups.once(("member", guild.id, person), lambda: guild.fetch_member(person))
    except discord.NotFound as error:
        if error.code not in (faults.UNKNOWN_MEMBER, faults.UNKNOWN_USER):
            raise
        return None


async def find_channel(client: discord.Client, workspace: str, reference: str) -> Channel | None:
    if reference.startswith("#"):
        named = _only_one(client, workspace, reference[1:])
        reference = str(named.id) if named else ""
    elif link := _LINK.fullmatch(reference):
        reference = link[1]
    place = await fetch_place(client, reference)
    channel = _describe(place) if place else None
    return channel if channel and workspace in ("", channel.workspace) else None


async def fetch_place(client: discord.Client, channel: str) -> Place | None:
    """None if the bot cannot see it."""
    if (number := snowflake(channel)) is None:
        return None
    place: object = _kept(client, number)
    try:
        if place is None:
            place = await lookups.once(("place", number), lambda: client.fetch_channel(number))
    except (discord.NotFound, discord.Forbidden) as error:
        if not error.code:
            raise
        return None
    if isinstance(place, discord.DMChannel):
        return place
    if not isinstance(place, ServerPlace):
        return None
    _require_available(place.guild)
    return place if place.permissions_for(place.guild.me).view_channel else None


def _kept(client: discord.Client, channel: int) -> discord.abc.GuildChannel | None:
    """A list can ask about every channel of a server, and a connected gateway reports each change to those.

    It keeps no such track of threads and DMs. What decides a post or a save is fetched all the same.
    """
    if not (lookups.are_together() and getattr(client, "is_listening", False)):
        return None
    place = client.get_channel(channel)
    return place if isinstance(place, discord.abc.GuildChannel) else None


async def require_place(client: discord.Client, channel: str) -> Place:
    if place := await fetch_place(client, channel):
        return place
    raise PlatformError(Fault.TARGET, faults.NO_CHANNEL)


async def is_deleted(client: discord.Client, channel: str) -> bool:
    """As opposed to hidden from the bot."""
    if (number := snowflake(channel)) is None:
        return False
    try:
        await client.fetch_channel(number)
    except (discord.NotFound, discord.Forbidden) as error:
        return error.code == faults.UNKNOWN_CHANNEL
    return False


def find_guild(client: discord.Client, workspace: str) -> discord.Guild | None:
    if guild := client.get_guild(snowflake(workspace) or 0):
        _require_available(guild)
    return guild


def _require_available(guild: discord.Guild) -> None:
    # An unavailable server has no roles, which must not be taken for a loss of rights.
    if guild.unavailable:
        raise PlatformError(Fault.RETRY, "Discord cannot reach that server at the moment.")


def _only_one(client: discord.Client, workspace: str, name: str) -> ServerPlace | None:
    guilds = [guild for guild in client.guilds if workspace in ("", str(guild.id))]
    found = [place for guild in guilds for place in _named(guild, name)]
    if len(found) < 2:
        return found[0] if found else None
    ids = ", ".join(f"{place.id} in {place.guild.name}" for place in found)
    remedy = "Type # and pick it from the list." if workspace else f"Give its id: {ids}."
    raise PlatformError(Fault.TARGET, f"More than one channel is called #{name}. {remedy}")


def _named(guild: discord.Guild, name: str) -> list[ServerPlace]:
    _require_available(guild)
    places: list[ServerPlace] = [*guild.channels, *(thread for thread in guild.threads if thread.parent)]
    found = [p for p in places if p.name.casefold() == name.casefold() and p.permissions_for(guild.me).view_channel]
    # A new server has both a text and a voice channel called general, and #general means the text one.
    for kinds in ((discord.TextChannel, discord.ForumChannel), discord.Thread):
        if best := [place for place in found if isinstance(place, kinds)]:
            return list(best)
    return found


def _describe(place: Place) -> Channel | None:
    if not isinstance(place, discord.DMChannel):
        parent = str(place.parent_id) if isinstance(place, discord.Thread) else ""
        return Channel(str(place.id), str(place.guild.id), place.name, _is_private(place), parent=parent)
    if place.recipient is None:
        return None
    person = str(place.recipient.id)
    return Channel(str(place.id), personal_workspace(person), place.recipient.display_name, True, dm_with=person)


def _is_private(place: ServerPlace) -> bool:
    if isinstance(place, discord.Thread):
        return place.is_private() or place.parent is None or _is_private(place.parent)
    everyone = place.permissions_for(place.guild.default_role)
    denied = any(rule.view_channel is False for rule in place.overwrites.values())
    return denied or not (everyone.view_channel and everyone.read_message_history)
