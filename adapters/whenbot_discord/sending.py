"""Sends the outbox's posts, and finds one whose fate is unknown."""

import itertools
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import discord

from whenbot.platforms.directory import Channel
from whenbot.platforms.posts import POST_GONE, TOO_LONG_TO_UPDATE, Address, Fault, PlatformError, Post, Receipt
from whenbot_discord import cards, directory, faults, permissions, posts, threads
from whenbot_discord.directory import Place

Destination = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread | discord.DMChannel

# `since` is by this machine's clock, and a message's id by Discord's.
_CLOCK_SKEW = timedelta(minutes=1)
# What each refusal may have been caused by, short of the words themselves.
_EXTRAS_REFUSED = {
    faults.REPLY_NEEDS_HISTORY: {"reference"},
    faults.MISSING_PERMISSIONS: {"reference", "embed", "file"},
    faults.INVALID_FORM: {"reference", "embed", "file", "view"},
}


async def check_channel(client: discord.Client, channel: Channel) -> None:
    place = _writable(await directory.require_place(client, channel.id))
    if isinstance(place, discord.DMChannel):
        await _knock(place)
        return
    permissions.require(place, permissions.to_post(place), "post in")
    if permissions.is_locked(place, place.permissions_for(place.guild.me)):
        raise PlatformError(Fault.TARGET, faults.LOCKED)


async def check_dm(client: discord.Client, person: str) -> None:
    await _knock(await destination(client, Address(person, is_person=True)))


async def destination(client: discord.Client, address: Address) -> Destination:
    if address.is_person:
        if (person := directory.snowflake(address.id)) is None:
            raise PlatformError(Fault.TARGET, faults.NO_PERSON)
        return await client.create_dm(discord.Object(person))
    channel = address.thread or address.id
    cached = client.get_channel(directory.snowflake(channel) or 0)
    return _writable(cached if isinstance(cached, Place) else await directory.require_place(client, channel))


async def places(client: discord.Client, address: Address, post: Post, number: int, first: str) -> list[Destination]:
    """Where a part may go, the best first."""
    place = await destination(client, address)
    if isinstance(place, discord.TextChannel) and _continues(post, number, first):
        thread = await threads.start(client, place, first, post)
        return [thread, place] if thread else [place]
    return [place]


async def send(places: list[Destination], post: Post, key: str, number: int) -> Receipt:
    for place in places[:-1]:
        try:
            return await _send_to(place, post, key, number)
        except discord.HTTPException as error:
            if faults.sort(error, in_doubt=False).fault is not Fault.TARGET:
                raise
    return await _send_to(places[-1], post, key, number)


async def update(client: discord.Client, address: Address, id: str, post: Post) -> None:
    # It needs a mark to be read as a post. Any will do, since one that has a receipt is never looked for.
    part = posts.forms(replace(post, pings=()), id, 0)[-1]
    if part.more:
        raise PlatformError(Fault.PAYLOAD, TOO_LONG_TO_UPDATE)
    if (number := directory.snowflake(id)) is None:
        raise PlatformError(Fault.TARGET, POST_GONE)
    message = (await destination(client, address)).get_partial_message(number)
    view = cards.view(part.buttons)
    try:
        await message.edit(
            content=part.content, embed=part.embed, attachments=[], view=view, allowed_mentions=part.pings
        )
    except discord.NotFound as error:
        if error.code != faults.UNKNOWN_MESSAGE:
            raise
        raise PlatformError(Fault.TARGET, POST_GONE) from None


async def find(
    client: discord.Client, address: Address, post: Post, key: str, number: int, since: datetime, first: str
) -> Receipt | None:
    place = await destination(client, address)
    if not isinstance(place, discord.DMChannel):
        # Without Read Message History Discord answers with no messages, which would pass for "never sent".
        permissions.require(place, permissions.to_read(place), "look for my post in")
    continues = isinstance(place, discord.TextChannel) and _continues(post, number, first)
    thread = await threads.under(client, first) if continues else None
    forms = posts.forms(post, key, number)
    for source in (thread, place) if thread else (place,):
        async for message in source.history(limit=None, after=since - _CLOCK_SKEW):
            for part in forms:
                if message.author == client.user and _is_part(message, part, since):
                    return _receipt(message, part)
    return None


def _continues(post: Post, number: int, first: str) -> bool:
    return bool(post.markdown and number and first)


async def _send_to(place: Destination, post: Post, key: str, number: int) -> Receipt:
    """The words matter more than being a reply, their buttons, or a footer that needs Embed Links."""
    forms = posts.forms(post, key, number)
    plain: dict[str, Any] = {
        "nonce": f"{key}{number:x}",  # at most 25 characters
        "suppress_embeds": post.markdown,
    }
    replying: list[dict[str, Any]] = [{}]
    if number == 0 and (asked := directory.snowflake(post.reply_to)):
        reference = discord.MessageReference(message_id=asked, channel_id=place.id, fail_if_not_exists=False)
        replying.insert(0, {"reference": reference})
    for form, reply in itertools.product(forms, replying):
        extras = _extras(form) | reply
        try:
            return _receipt(await place.send(form.content, allowed_mentions=form.pings, **plain, **extras), form)
        except discord.HTTPException as error:
            if not _EXTRAS_REFUSED.get(error.code, set()) & extras.keys():
                raise
    part = forms[-1]
    return _receipt(await place.send(part.content, allowed_mentions=part.pings, **plain), part)


def _extras(part: posts.Part) -> dict[str, Any]:
    extras: dict[str, Any] = {"embed": part.embed} if part.embed else {}
    if part.attached:
        extras["file"] = cards.file(posts.ATTACHMENT, part.attached)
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
    return not footers and message.content == part.text.strip() and message.created_at >= since


def _writable(place: Place) -> Destination:
    if isinstance(place, Destination):
        return place
    if isinstance(place, discord.ForumChannel):
        raise PlatformError(Fault.TARGET, faults.FORUM)
    raise PlatformError(Fault.TARGET, f"{place.name} is a category. Choose one of the channels in it.")


async def _knock(dm: Destination) -> None:
    """Discord checks that a DM is open before it checks that a message is empty. This is not in its documentation."""
    try:
        await dm.send()
    except discord.HTTPException as error:
        if error.code != faults.EMPTY_MESSAGE:
            raise
