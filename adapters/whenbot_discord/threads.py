"""A channel's threads. The one in which a long result continues has the id of the result's first message."""

import logging
import re
from collections.abc import AsyncIterator
from datetime import datetime

import discord

from whenbot.platforms.mentions import pieces
from whenbot.platforms.posts import Fault, Post
from whenbot_discord import directory, faults

log = logging.getLogger(__name__)

_NAME_LENGTH = 50  # of 100 units, and a character is two at most


async def start(client: discord.Client, channel: discord.TextChannel, first: str, post: Post) -> discord.Thread | None:
    """Gives the one that is there already, if any. None where the bot may not have one."""
    held = channel.permissions_for(channel.guild.me)
    if not held.send_messages_in_threads or (starter := directory.snowflake(first)) is None:
        return None
    if thread := channel.get_thread(starter):
        return thread
    if held.create_public_threads:
        try:
            return await channel.get_partial_message(starter).create_thread(name=name(post.text, "Continued"))
        except discord.HTTPException as error:
            if faults.sort(error, in_doubt=False).fault in (Fault.RETRY, Fault.INSTALLATION):
                raise
            if error.code != faults.THREAD_EXISTS:
                log.warning("Discord refused a thread in %s (%s).", channel.id, error)
    return await under(client, first)


async def under(client: discord.Client, first: str) -> discord.Thread | None:
    place = await directory.fetch_place(client, first)
    return place if isinstance(place, discord.Thread) else None


async def open_after(
    channel: discord.TextChannel | discord.ForumChannel, since: datetime
) -> AsyncIterator[discord.Thread]:
    """The public threads that are open, and then those archived after `since`, if the bot may list them."""
    active = {thread.id: thread for thread in await channel.guild.active_threads() if thread.parent_id == channel.id}
    for thread in active.values():
        if not thread.is_private():
            yield thread
    if channel.permissions_for(channel.guild.me).read_message_history:
        # These come by the time of their archiving, the latest first.
        async for thread in channel.archived_threads(limit=None):
            if thread.archive_timestamp < since:
                break
            if thread.id not in active:
                yield thread


def name(text: str, wordless: str) -> str:
    """The first line that has words, since a name takes no markup."""
    plain = "".join(piece for piece in pieces(text[:1000]) if isinstance(piece, str))
    lines = (" ".join(re.sub(r"\]\(\S*\)|[#*_~`>|\[]", "", line).split()) for line in plain.splitlines())
    words = next((line for line in lines if re.search(r"\w", line)), wordless)
    return words if len(words) <= _NAME_LENGTH else f"{words[: _NAME_LENGTH - 1].rstrip()}…"
