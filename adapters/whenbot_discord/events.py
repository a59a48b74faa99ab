"""Reads an interaction as an event, from its payload alone."""

from typing import Any

import discord

from whenbot.platforms.events import Click, Doing, Shortcut, Submit, Typed, Typing, Upload, Via
from whenbot_discord import cards, commands, markup, modals, posts
from whenbot_discord.directory import workspace_of


def event_of(interaction: discord.Interaction, command: str) -> Doing | None:
    data: dict[str, Any] = dict(interaction.data or {})
    origin: dict[str, Any] = {
        "id": str(interaction.id),
        "platform": "discord",
        "workspace": workspace_of(interaction.guild_id, interaction.user.id),
        "person": str(interaction.user.id),
        "channel": str(interaction.channel_id or ""),
        "by_bot": interaction.user.bot,
    }
    options = {option["name"]: option.get("value") for option in data.get("options", ())}
    text = markup.bare_mentions(options.get(commands.TEXT) or "")
    match interaction.type:
        case discord.InteractionType.application_command if data["name"] == commands.SHORTCUT:
            return _shortcut(interaction, data["resolved"]["messages"][data["target_id"]], origin)
        case discord.InteractionType.application_command if data["name"] == command:
            files = (_upload(data, options[commands.FILE]),) if commands.FILE in options else ()
            return Typed(**origin, text=text.strip(), via=Via.COMMAND, files=files)
        case discord.InteractionType.autocomplete if data["name"] == command:
            # A space at the end says that the last word is finished.
            return Typing(**origin, text=text.lstrip())
        case discord.InteractionType.component if interaction.message:
            in_public = interaction.guild_id is not None and not interaction.message.flags.ephemeral
            return Click(**origin, action=cards.action_of(data["custom_id"]), in_public=in_public)
        case discord.InteractionType.modal_submit:
            return Submit(**origin, form=cards.action_of(data["custom_id"]), values=modals.values(data["components"]))
    return None


def _shortcut(interaction: discord.Interaction, message: dict[str, Any], origin: dict[str, Any]) -> Shortcut:
    text, bot = message["content"], interaction.client.user
    if bot and message["author"]["id"] == str(bot.id):
        text = posts.without_small_print(text)
    link = f"https://discord.com/channels/{interaction.guild_id or '@me'}/{message['channel_id']}/{message['id']}"
    return Shortcut(**origin, text=markup.bare_mentions(text), link=link)


def _upload(data: dict[str, Any], id: str) -> Upload:
    attachment = data["resolved"]["attachments"][id]
    return Upload(attachment["filename"], attachment["size"], attachment["url"])
