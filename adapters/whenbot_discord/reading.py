"""Reads a channel and its public threads, or a DM, for a prompt."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import discord

from whenbot.platforms.directory import BOT_NAME, Channel, Said, Transcript
from whenbot.platforms.mentions import Mention, Mentioned, pieces
from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import directory, permissions, posts, threads
from whenbot_discord.directory import Place

THREAD_LIMIT = 50  # each takes a request of its own
_MOST_SKIPPED = 500  # cards and notes passed over in a DM

_NO_INTENT = (
    "Discord hides what people write from me. Whoever runs this bot can allow it: at "
    "https://discord.com/developers/applications open the application, choose Bot, and switch on "
    "Message Content Intent."
)


def has_content_intent(flags: discord.ApplicationFlags) -> bool:
    # The "limited" flag is that of a bot too small to need Discord's review.
    return flags.gateway_message_content or flags.gateway_message_content_limited


async def readable(client: discord.Client, channel: Channel) -> Place:
    place = await directory.require_place(client, channel.id)
    if isinstance(place, discord.DMChannel):
        return place
    if isinstance(place, discord.CategoryChannel):
        raise PlatformError(Fault.TARGET, f"{place.name} is a category. Name the channels in it.")
    # Asked each time: with the switch off, history comes back blank and nothing says why.
    if not has_content_intent((await client.application_info()).flags):
        raise PlatformError(Fault.TARGET, _NO_INTENT)
    permissions.require(place, permissions.to_read(place), "read")
    return place


async def read(client: discord.Client, channel: Channel, since: datetime, limit: int) -> Transcript:
    place = await readable(client, channel)
    inside = await _threads(place, since) if isinstance(place, discord.TextChannel | discord.ForumChannel) else []
    cut_short = len(inside) > THREAD_LIMIT
    found: list[tuple[int, Said]] = []
    for source, thread in [(place, ""), *((thread, thread.name) for thread in inside[:THREAD_LIMIT])]:
        if not isinstance(source, discord.abc.Messageable):
            continue  # a forum has only its threads
        messages = [message async for message in source.history(limit=limit + 1, after=since, oldest_first=False)]
        cut_short |= len(messages) > limit
        for message in messages:
            if message.author != client.user and not message.is_system() and (text := _text(message)):
                said = Said(message.author.display_name, message.created_at, text, message.jump_url, thread)
                found.append((message.id, said))
    newest = sorted(found, key=lambda pair: pair[0], reverse=True)[:limit]
    return Transcript(tuple(said for _, said in reversed(newest)), cut_short or len(found) > limit)


async def read_dm(client: discord.Client, dm: discord.abc.Messageable, since: datetime, limit: int) -> Transcript:
    found: list[Said] = []
    skipped = 0
    async for message in dm.history(limit=None, after=since, oldest_first=False):
        own = message.author == client.user
        if not message.is_system() and (text := _own_text(message) if own else _text(message)):
            author = BOT_NAME if own else message.author.display_name
            found.append(Said(author, message.created_at, text, message.jump_url))
        else:
            skipped += 1
        if len(found) > limit or skipped > _MOST_SKIPPED:
            return Transcript(tuple(reversed(found[:limit])), cut_short=True)
    return Transcript(tuple(reversed(found)), cut_short=False)


async def _threads(channel: discord.TextChannel | discord.ForumChannel, since: datetime) -> list[discord.Thread]:
    """The public ones that were written in after `since`, the latest first."""
    found: list[discord.Thread] = []
    async for thread in threads.open_after(channel, since):
        if thread.archived and len(found) > THREAD_LIMIT:
            break
        if thread.last_message_id is not None and discord.utils.snowflake_time(thread.last_message_id) > since:
            found.append(thread)
    return sorted(found, key=lambda thread: thread.last_message_id or 0, reverse=True)


def _text(message: discord.Message) -> str:
    texts: list[str | None] = []
    written: list[discord.Message | discord.MessageSnapshot] = [message, *message.message_snapshots]
    for each in written:
        texts += [each.content, *_in_embeds(each.embeds), *_in_components(each.components)]
        texts += _files(each)
    if poll := message.poll:
        texts += [f"[poll: {poll.question}]", *(f"{answer.text}: {answer.vote_count}" for answer in poll.answers)]
    return _readable(texts, message)


def _own_text(message: discord.Message) -> str:
    """Empty for a card, which is all embeds."""
    if not message.content:
        return ""
    code = [embed.description for embed in message.embeds if embed.type == "rich"]
    return _readable([posts.without_small_print(message.content), *code, *_files(message)], message)


def _files(message: discord.Message | discord.MessageSnapshot) -> list[str]:
    return [f"[file: {attachment.filename}]" for attachment in message.attachments]


def _readable(texts: list[str | None], message: discord.Message) -> str:
    text = "\n".join(filter(None, texts))
    return "".join(_name(piece, message) if isinstance(piece, Mention) else piece for piece in pieces(text))


def _in_embeds(embeds: list[discord.Embed]) -> Iterator[str | None]:
    """Alerts and feeds often say everything in an embed. The other types are previews of links."""
    for embed in embeds:
        if embed.type == "rich":
            yield from (embed.author.name, embed.title, embed.url, embed.description)
            yield from (f"{field.name}: {field.value}" for field in embed.fields)
            yield embed.footer.text


def _in_components(components: Iterable[object]) -> Iterator[str]:
    for component in components:
        if isinstance(component, discord.TextDisplay):
            yield component.content
        yield from _in_components(getattr(component, "children", ()))


def _name(mention: Mention, message: discord.Message) -> str:
    number, guild = directory.snowflake(mention.id) or 0, message.guild
    match mention.kind:
        case Mentioned.PERSON:
            person = discord.utils.get(message.mentions, id=number)
            return f"@{person.display_name if person else 'someone'}"
        case Mentioned.GROUP:
            role = guild.get_role(number) if guild else None
            return f"@{role.name.removeprefix('@') if role else 'a-role'}"
        case Mentioned.CHANNEL:
            channel = guild.get_channel_or_thread(number) if guild else None
            return f"#{channel.name if channel else 'a-channel'}"
    return mention.token
