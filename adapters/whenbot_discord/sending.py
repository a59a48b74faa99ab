"""Sends the outbox's posts, and finds one whose fate is unknown."""

import itertools
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Any

import discord

from whenbot.platforms.directory import Channel
from whenbot.platforms.posts import Address, Fault, PlatformError, Post, Receipt
from whenbot_discord import cards, directory, faults, files, forums, permissions, posts, threads
from whenbot_discord.directory import Place

Conversation = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread | discord.DMChannel
Destination = Conversation | discord.ForumChannel

# `since` is by this machine's clock, and a message's id by Discord's.
_CLOCK_SKEW = timedelta(minutes=1)
# What each refusal may have been caused by, short of the words themselves.
_EXTRAS_REFUSED = {
    faults.REPLY_NEEDS_HISTORY: {"reference"},
    faults.MISSING_PERMISSIONS: {"reference", "embed", "files"},
    faults.INVALID_FORM: {"reference", "embed", "files", "view"},
}


async def check_channel(client: discord.Client, channel: Channel) -> None:
    place = _writable(await directory.require_place(client, channel.id))
    if isinstance(place, discord.DMChannel):
        await _knock(place)
        return
    permissions.require(place, permissions.to_post(place), "post in")
    if permissions.is_locked(place, place.permissions_for(place.guild.me)):
        raise PlatformError(Fault.TARGET, faults.LOCKED)
    if isinstance(place, discord.ForumChannel):
        permissions.require(place, ["send_messages_in_threads"], "continue a long post in")
        forums.tags(place)


async def check_dm(client: discord.Client, person: str) -> None:
    await _knock(await dm_with(client, person))


async def dm_with(client: discord.Client, person: str) -> discord.DMChannel:
    if (number := directory.snowflake(person)) is None:
        raise PlatformError(Fault.TARGET, faults.NO_PERSON)
    return await client.create_dm(discord.Object(number))


async def destination(client: discord.Client, address: Address) -> Destination:
    if address.is_person:
        return await dm_with(client, address.id)
    channel = address.thread or address.id
    cached = client.get_channel(directory.snowflake(channel) or 0)
    return _writable(cached if isinstance(cached, Place) else await directory.require_place(client, channel))


async def places(client: discord.Client, address: Address, post: Post, number: int, first: str) -> list[Destination]:
    """Where a part may go, the best first."""
    place = await destination(client, address)
    if post.files and not isinstance(place, discord.DMChannel):
        # Asked of every part, so that a long post is not begun and then left without its end.
        permissions.require(place, [*permissions.to_post(place), "attach_files"], "post files in")
    if not _continues(place, post, number, first):
        return [place]
    if isinstance(place, discord.TextChannel):
        thread = await threads.start(client, place, first, post)
    else:
        thread = await threads.under(client, first)
    return [thread, place] if thread else [place]


async def send(places: list[Destination], post: Post, key: str, number: int) -> Receipt:
    for place in places[:-1]:
        try:
            return await _send_to(place, post, key, number)
        except discord.HTTPException as error:
            if faults.sort(error, in_doubt=False).fault is not Fault.TARGET:
                raise
    try:
        return await _send_to(places[-1], post, key, number)
    except discord.Forbidden as error:
        if post.files and error.code == faults.MISSING_PERMISSIONS:
            raise PlatformError(Fault.TARGET, faults.NO_ATTACHING) from error
        raise


async def find(
    client: discord.Client, address: Address, post: Post, key: str, number: int, since: datetime, first: str
) -> Receipt | None:
    place = await destination(client, address)
    if not isinstance(place, discord.DMChannel):
        # Without Read Message History Discord answers with no messages, which would pass for "never sent".
        permissions.require(place, permissions.to_read(place), "look for my post in")
    thread = await threads.under(client, first) if _continues(place, post, number, first) else None
    forms = posts.forms(post, key, number)
    for source in (thread, place) if thread else (place,):
        async for message in _written(source, since - _CLOCK_SKEW):
            for part in forms:
                if message.author == client.user and _is_part(message, part, since):
                    return _receipt(message, part)
    return None


def _continues(place: Destination, post: Post, number: int, first: str) -> bool:
    """Whether this part belongs in a thread under the first."""
    has_thread = isinstance(place, discord.ForumChannel) or (isinstance(place, discord.TextChannel) and post.markdown)
    return bool(has_thread and number and first)


def _written(place: Destination, since: datetime) -> AsyncIterator[discord.Message]:
    if isinstance(place, discord.ForumChannel):
        return forums.beginnings(place, since)
    return place.history(limit=None, after=since)


async def _send_to(place: Destination, post: Post, key: str, number: int) -> Receipt:
    """The words and files matter more than being a reply, their buttons, or a footer that needs Embed Links."""

    async def attempt(part: posts.Part, extras: dict[str, Any]) -> Receipt:
        message: dict[str, Any] = {"content": part.content, "allowed_mentions": part.pings, **extras}
        if part.files:
            message["files"] = [files.attachment(file) for file in part.files]
        if isinstance(place, discord.ForumChannel):
            return _receipt(await forums.begin(place, post, suppress_embeds=post.markdown, **message), part)
        nonce = f"{key}{number:x}"  # at most 25 characters
        return _receipt(await place.send(nonce=nonce, suppress_embeds=post.markdown, **message), part)

    forms = posts.forms(post, key, number)
    replying: list[dict[str, Any]] = [{}]
    if number == 0 and isinstance(place, Conversation) and (asked := directory.snowflake(post.reply_to)):
        reference = discord.MessageReference(message_id=asked, channel_id=place.id, fail_if_not_exists=False)
        replying.insert(0, {"reference": reference})
    for form, reply in itertools.product(forms, replying):
        extras = _extras(form) | reply
        try:
            return await attempt(form, extras)
        except discord.HTTPException as error:
            if not _EXTRAS_REFUSED.get(error.code, set()) & extras.keys():
                raise
    return await attempt(forms[-1], {})


def _extras(part: posts.Part) -> dict[str, Any]:
    extras: dict[str, Any] = {"embed": part.embed} if part.embed else {}
    if part.attached:
        extras["files"] = [files.overflow(posts.ATTACHMENT, part.attached)]
    if part.buttons:
        extras["view"] = cards.view(part.buttons)
    return extras


def _receipt(message: discord.Message, part: posts.Part) -> Receipt:
    return Receipt(str(message.id), message.jump_url, part.more)


def _is_part(message: discord.Message, part: posts.Part, since: datetime) -> bool:
    footers = [embed.footer.text or "" for embed in message.embeds if embed.type == "rich"]
    if any(text.endswith(part.mark) for text in (message.content, *footers)):
        return True
    # A text that fills its message has no mark where the embed was refused.
    is_bare = bool(message.content) and not footers
    return is_bare and message.content == part.text.strip() and message.created_at >= since


def _writable(place: Place) -> Destination:
    if isinstance(place, Destination):
        return place
    raise PlatformError(Fault.TARGET, f"{place.name} is a category. Choose one of the channels in it.")


async def _knock(dm: discord.DMChannel) -> None:
    """Discord checks that a DM is open before it checks that a message is empty. This is not in its documentation."""
    try:
        await dm.send()
    except discord.HTTPException as error:
        if error.code != faults.EMPTY_MESSAGE:
            raise
