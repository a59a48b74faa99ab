"""Mentions and DMs, and the answers to them."""

import logging
from typing import Any

import aiohttp
import discord

from whenbot.platforms.cards import Card, Code
from whenbot.platforms.events import Handler, Placement, Typed, Via
from whenbot.platforms.mentions import Mention, pieces
from whenbot.platforms.posts import Address
from whenbot_discord import cards, files, markup
from whenbot_discord.directory import workspace_of

log = logging.getLogger(__name__)

NO_ANSWER = (aiohttp.ClientError, OSError, discord.RateLimited)
WRITTEN = (discord.MessageType.default, discord.MessageType.reply)


async def answer(client: discord.Client, message: discord.Message, command: str, handle: Handler) -> None:
    if client.user is None or message.author.id == client.user.id or message.type not in WRITTEN:
        return
    role = message.guild.self_role if message.guild else None
    by_bot = message.author.bot or message.webhook_id is not None
    if role and role in message.role_mentions and not message.content and not by_bot:
        # Discord's list offers the bot's role beside the bot, and without the content intent hides what follows it.
        hint = "That mentioned my role, so Discord hid the text from me. Pick the entry with my picture, or use "
        await _answer_in_place(message, Card(lines=((hint, Code(f"/{command}"), "."),)))
        return
    names = {client.user.mention, *([role.mention] if role else [])}
    text = _request(message.content, names, in_dm=message.guild is None)
    addressed = text is not None
    if text is None:
        # Without the content intent, a reply has its text only if its ping is on.
        text = markup.bare_mentions(message.content).strip()
        if not text or not _is_reply_to(message, client.user):
            return
    reply = await handle(
        Typed(
            id=str(message.id),
            platform="discord",
            workspace=workspace_of(message.guild.id if message.guild else None, message.author.id),
            person=str(message.author.id),
            channel=str(message.channel.id),
            by_bot=by_bot,
            text=text,
            via=Via.MENTION if message.guild else Via.DM,
            message=str(message.id),
            link=message.jump_url,
            replies_to=_replies_to(message),
            answer_at=(
                Address(str(message.channel.id)) if message.guild else Address(str(message.author.id), is_person=True)
            ),
            addressed=addressed,
            files=files.uploads(message),
        )
    )
    if reply is None:
        return
    if message.guild is None:
        await _send(message.channel, reply.card, message.id)
    elif reply.placement is Placement.PRIVATE:
        if not await answer_by_dm(message.author, reply.card, message.id):
            pointer = ("I could not DM you. Ask again with ", Code(f"/{command}"), ", and only you see the answer.")
            await _answer_in_place(message, Card(lines=(pointer,)))
    elif not await _answer_in_place(message, reply.card):
        await answer_by_dm(message.author, reply.card, message.id)


async def answer_by_dm(person: discord.User | discord.Member, card: Card, request: int) -> bool:
    return not person.bot and await _send(person, card, request)


def _request(content: str, names: set[str], in_dm: bool) -> str | None:
    """The text less the mention that addressed the bot, or None if it was not addressed."""
    parts = list(pieces(content.strip()))
    texts = [part.token if isinstance(part, Mention) else part for part in parts]
    at = next((at for at, part in enumerate(parts) if isinstance(part, Mention) and part.token in names), None)
    # A DM needs no address, so a mention further on is part of the request.
    if in_dm and at != 0:
        return markup.bare_mentions(content).strip()
    if at is None:
        return None
    return f"{''.join(texts[:at]).rstrip()} {''.join(texts[at + 1 :]).lstrip()}".strip()


def _reference(message: discord.Message) -> discord.MessageReference | None:
    # A forwarded message has a reference too.
    return message.reference if message.type is discord.MessageType.reply else None


def _is_reply_to(message: discord.Message, bot: discord.ClientUser) -> bool:
    if (reference := _reference(message)) is None:
        return False
    if isinstance(reference.resolved, discord.Message):
        return reference.resolved.author.id == bot.id
    # Discord may leave out the message that was replied to. A reply's ping still names its author.
    return any(person.id == bot.id for person in message.mentions)


def _replies_to(message: discord.Message) -> tuple[str, ...]:
    reference = _reference(message)
    # A thread under a message has that message's id.
    thread = message.channel.id if isinstance(message.channel, discord.Thread) else None
    return tuple(str(id) for id in dict.fromkeys([reference.message_id if reference else None, thread]) if id)


async def _answer_in_place(message: discord.Message, card: Card) -> bool:
    return await _send(message.channel, card, message.id, message.to_reference(fail_if_not_exists=False))


async def _send(
    place: discord.abc.Messageable, card: Card, request: int, reference: discord.MessageReference | None = None
) -> bool:
    """False if it was refused. The request's id is the nonce, so that nothing is answered twice."""
    shown = cards.render(card)
    replying: dict[str, Any] = {"reference": reference} if reference else {}
    try:
        await place.send(embeds=shown.embeds, files=shown.files, view=shown.view, nonce=request, **replying)
    except discord.HTTPException as error:
        log.warning("Discord refused the reply to %s in %s (%s).", request, place, error)
        return False
    except NO_ANSWER as error:
        log.warning("The reply to %s may not have arrived (%s).", request, error)
    return True
