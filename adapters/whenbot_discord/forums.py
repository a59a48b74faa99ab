"""Forum and media channels, where each post begins a thread. The thread has the id of its first message."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

import discord

from whenbot.platforms.posts import Fault, PlatformError, Post
from whenbot_discord import faults, markup, threads

_NAME_LIMIT = 100


async def begin(forum: discord.ForumChannel, post: Post, **message: Any) -> discord.Message:
    """Discord takes no nonce here, so only `beginnings` can tell whether it was done."""
    name = post.title.strip() or threads.name(post.text, post.files[0].name if post.files else "Scheduled post")
    begun = await forum.create_thread(name=markup.shortened(name, _NAME_LIMIT), applied_tags=tags(forum), **message)
    return begun.message


def tags(forum: discord.ForumChannel) -> list[discord.ForumTag]:
    """None unless one is required. It is never guessed, since a tag may mean Solved or Rejected."""
    if not forum.flags.require_tag:
        return []
    moderates = forum.permissions_for(forum.guild.me).manage_threads
    usable = [tag for tag in forum.available_tags if moderates or not tag.moderated]
    if named := [tag for tag in usable if tag.name.casefold() == faults.TAG.casefold()]:
        return named[:1]
    if len(usable) != 1:
        raise PlatformError(Fault.TARGET, faults.NEEDS_TAG)
    return usable


async def beginnings(forum: discord.ForumChannel, since: datetime) -> AsyncIterator[discord.Message]:
    """The first message of each thread that the bot has begun after `since`."""
    async for thread in threads.open_after(forum, since):
        if thread.owner_id == forum.guild.me.id and discord.utils.snowflake_time(thread.id) > since:
            try:
                yield await thread.fetch_message(thread.id)
            except discord.NotFound as error:
                if not error.code:
                    raise


async def clear_away(thread: discord.Thread) -> None:
    """A thread outlives its messages. An empty one of the bot's is deleted, or failing that closed."""
    me = thread.guild.me
    # Without Read Message History every thread looks empty.
    if thread.owner_id != me.id or not thread.permissions_for(me).read_message_history:
        return
    if [message async for message in thread.history(limit=1)]:
        return
    try:
        # Discord's documentation asks for Manage Threads, but a forum lets an author delete a thread with no replies.
        await thread.delete()
    except discord.Forbidden:
        if not thread.locked:
            await thread.edit(archived=True)
