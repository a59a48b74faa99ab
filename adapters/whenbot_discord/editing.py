"""Changes or removes a post that has a receipt."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import discord

from whenbot.platforms.posts import POST_GONE, TOO_LONG_TO_UPDATE, Address, Fault, PlatformError, Post
from whenbot_discord import cards, directory, faults, files, forums, posts, sending, threads
from whenbot_discord.sending import Conversation, Destination

T = TypeVar("T")

_THREADS_TRIED = 10


async def update(client: discord.Client, address: Address, id: str, post: Post) -> None:
    # It needs a mark to be read as a post. Any will do, since one that has a receipt is never looked for.
    part = posts.forms(replace(post, pings=()), id, 0)[-1]
    if part.more:
        raise PlatformError(Fault.PAYLOAD, TOO_LONG_TO_UPDATE)
    number = directory.snowflake(id)
    place = await _home(client, await sending.destination(client, address), id) if number else None
    if number is None or place is None:
        raise PlatformError(Fault.TARGET, POST_GONE)
    edit = partial(place.get_partial_message(number).edit, allowed_mentions=part.pings)
    try:
        message = await _reopening(
            place, lambda: edit(content=part.content, embed=part.embed, view=cards.view(part.buttons))
        )
        if (kept := files.carried(message)) != message.attachments:
            await edit(attachments=kept)
    except discord.NotFound as error:
        if error.code != faults.UNKNOWN_MESSAGE:
            raise
        raise PlatformError(Fault.TARGET, POST_GONE) from None


async def delete(client: discord.Client, address: Address, id: str) -> None:
    if (number := directory.snowflake(id)) is None:
        return
    try:
        target = await sending.destination(client, address)
        async for place in _possible_homes(client, target, number):
            if await _deleted(place, number):
                if isinstance(target, discord.ForumChannel) and isinstance(place, discord.Thread):
                    await forums.clear_away(place)
                return
    except (PlatformError, discord.NotFound):
        if address.is_person or not await directory.is_deleted(client, address.thread or address.id):
            raise


async def _home(client: discord.Client, target: Destination, id: str) -> Conversation | None:
    """Where a post's first part is."""
    return await threads.under(client, id) if isinstance(target, discord.ForumChannel) else target


async def _possible_homes(client: discord.Client, target: Destination, number: int) -> AsyncIterator[Conversation]:
    """A later part may be in a thread under the first, and its id does not say which: one begun just before it."""
    if home := await _home(client, target, str(number)):
        yield home
    if isinstance(target, discord.TextChannel | discord.ForumChannel):
        since = discord.utils.snowflake_time(number)
        spanning = [t async for t in threads.open_after(target, since) if t.id < number <= (t.last_message_id or 0)]
        for thread in sorted(spanning, key=lambda thread: thread.id, reverse=True)[:_THREADS_TRIED]:
            yield thread


async def _deleted(place: Conversation, number: int) -> bool:
    message = place.get_partial_message(number)
    try:
        # Looked for first, so that no thread is reopened for a message that is not in it.
        if isinstance(place, discord.Thread) and place.archived:
            await message.fetch()
        await _reopening(place, message.delete)
    except discord.NotFound as error:
        if error.code != faults.UNKNOWN_MESSAGE:
            raise
        return False
    return True


async def _reopening(place: Conversation, change: Callable[[], Awaitable[T]]) -> T:
    """A new message reopens an archived thread by itself. A change to an old one does not."""
    try:
        return await change()
    except discord.HTTPException as error:
        if error.code != faults.THREAD_ARCHIVED or not isinstance(place, discord.Thread):
            raise
    if place.locked and not place.permissions_for(place.guild.me).manage_threads:
        raise PlatformError(Fault.TARGET, faults.LOCKED)
    await place.edit(archived=False)
    return await change()
