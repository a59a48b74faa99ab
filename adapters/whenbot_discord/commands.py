"""The commands that the bot registers: the slash command, and the entry in a message's Apps menu."""

from typing import Any

import discord

SHORTCUT = "Remind me about this"
TEXT, FILE = "text", "file"

_AVAILABLE = {
    "integration_types": [0],  # installed in a server
    "contexts": [0, 1],  # usable in servers, and in the DM with the bot
}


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
