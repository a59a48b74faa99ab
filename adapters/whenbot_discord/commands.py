"""The commands that the bot registers: the slash command, and the entry in a message's Apps menu."""

import asyncio
import logging
from typing import Any

import discord

log = logging.getLogger(__name__)

PATIENCE = 5.0  # how long the start waits for them
PAUSE = 60.0
SHORTCUT = "Remind me about this"
TEXT, FILE = "text", "file"

_AVAILABLE = {
    "integration_types": [0],  # installed in a server
    "contexts": [0, 1],  # usable in servers, and in the DM with the bot
}


async def register(client: discord.Client, command: str) -> None:
    """Tries until Discord says yes or no. After a few restarts it can ask for a wait of several minutes."""
    while True:
        try:
            await client.http.bulk_upsert_global_commands(client.application_id or 0, definitions(command))
            return
        except Exception as error:
            if isinstance(error, discord.HTTPException) and error.status < 500 and error.status != 429:
                log.error("Discord refused the /%s command (%s). Mentions and DMs still work.", command, error)
                return
            pause = error.retry_after if isinstance(error, discord.RateLimited) else PAUSE
        log.warning("Discord will be asked again for the /%s command in %.0f s. An earlier one stays.", command, pause)
        await asyncio.sleep(pause)


def definitions(command: str) -> list[Any]:
    slash = {
        "type": discord.AppCommandType.chat_input.value,
        "name": command,
        "description": "Schedule a message or a prompt, in plain English",
        "options": [
            {
                "type": discord.AppCommandOptionType.string.value,
                "name": TEXT,
                "description": "For example: remind me in 10 minutes to stretch. Or: list, help",
                "required": False,
                "autocomplete": True,  # unlike `choices`, this still takes any text
            },
            {
                "type": discord.AppCommandOptionType.attachment.value,
                "name": FILE,
                "description": "An image or file to send with the message, or schedules to import",
                "required": False,
            },
        ],
    }
    return [slash | _AVAILABLE, {"type": discord.AppCommandType.message.value, "name": SHORTCUT, **_AVAILABLE}]
