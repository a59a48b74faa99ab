"""Attachments: those that a post carries, those that hold a text too long to show, and those that people send."""

import io

import aiohttp
import discord
import yarl

from whenbot.platforms.cards import printable
from whenbot.platforms.events import Upload
from whenbot.platforms.posts import Fault, File, PlatformError
from whenbot_discord import faults

_CDN = ("https://cdn.discordapp.com", "https://media.discordapp.net")
# An attachment's description comes back with its message, and tells these from a person's files of the same name.
_OVERFLOW = "Text that is too long for the message"


def attachment(file: File) -> discord.File:
    # The name goes in a header of the request.
    name = " ".join(printable(file.name).replace('"', "'").split())
    return discord.File(io.BytesIO(file.content), name or "file")


def overflow(name: str, text: str) -> discord.File:
    return discord.File(io.BytesIO(text.encode(errors="replace")), name, description=_OVERFLOW)


def carried(message: discord.Message) -> list[discord.Attachment]:
    """Those of its attachments that stay when its text is replaced."""
    return [each for each in message.attachments if each.description != _OVERFLOW]


def uploads(message: discord.Message) -> tuple[Upload, ...]:
    return tuple(Upload(each.filename, each.size, each.url) for each in message.attachments)


def is_discords(url: str, api_url: str | None) -> bool:
    try:
        address = yarl.URL(url)
        known = [yarl.URL(each) for each in (*_CDN, api_url) if each]
        return not address.user and any(_origin(address) == _origin(each) for each in known)
    except ValueError:
        return False


async def download(upload: Upload, limit: int, api_url: str | None) -> bytes:
    too_large = PlatformError(Fault.PAYLOAD, f"{upload.name} is too large. I can take {limit:,} bytes at most.")
    if upload.size > limit:
        raise too_large
    if not is_discords(upload.url, api_url):
        raise PlatformError(Fault.PAYLOAD, f"{upload.name} is not stored at Discord, so I did not fetch it.")
    # The link is signed, so this session has no token. A redirect could lead anywhere.
    async with aiohttp.ClientSession() as session, session.get(upload.url, allow_redirects=False) as response:
        if response.status == 429:
            raise faults.rate_limited(None)
        if response.status >= 500:
            raise faults.server_error(response.status, in_doubt=False)
        if response.status != 200:
            raise PlatformError(Fault.PAYLOAD, f"Discord no longer has {upload.name}. Attach it again.")
        content = bytearray()
        async for chunk in response.content.iter_any():
            content += chunk
            if len(content) > limit:
                raise too_large
    return bytes(content)


def _origin(url: yarl.URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port
