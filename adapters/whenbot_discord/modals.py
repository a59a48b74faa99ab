"""Renders a form as a modal, and reads one that comes back."""

from typing import Any

import discord
from discord import ChannelType, ComponentType, ui

from whenbot.platforms.forms import Entry, Field, Form, FormLimits
from whenbot.platforms.mentions import Mention, Mentioned, pieces
from whenbot_discord import markup
from whenbot_discord.directory import snowflake

LIMITS = FormLimits(fields=5, characters=4000)
_LABEL_LIMIT = 45  # of the title too
_NOTE_LIMIT = 100  # a description, a placeholder, an option's label
_MOST_PICKED = 10
# Discord's API specification has no type for media channels, and one refused type would cost the whole form.
_CHANNEL_TYPES = [
    ChannelType.text,
    ChannelType.news,
    ChannelType.news_thread,
    ChannelType.public_thread,
    ChannelType.private_thread,
    ChannelType.forum,
]
_PICKERS = {ComponentType.channel_select.value: Mentioned.CHANNEL, ComponentType.user_select.value: Mentioned.PERSON}


def render(form: Form, interaction: discord.Interaction) -> ui.Modal:
    # The mobile apps fill a modal with what it held when they first saw its id, so no id is used twice.
    modal = ui.Modal(title=markup.shortened(form.title, _LABEL_LIMIT), custom_id=f"{form.id}#{interaction.id}")
    for field in form.fields:
        note = markup.shortened(f"⚠ {field.error}" if field.error else field.hint, _NOTE_LIMIT)
        label = markup.shortened(field.label, _LABEL_LIMIT)
        modal.add_item(ui.Label(text=label, description=note or None, component=_input(field, interaction.guild)))
    # The SDK keeps no record of a stopped modal. Its submission reaches `on_interaction` all the same.
    modal.stop()
    return modal


def values(labels: list[dict[str, Any]]) -> dict[str, str]:
    inputs = [label["component"] for label in labels if "component" in label]
    return {each["custom_id"]: _value(each) for each in inputs}


def _input(field: Field, guild: discord.Guild | None) -> ui.Item[Any]:
    common: dict[str, Any] = {
        "custom_id": field.key,
        "placeholder": markup.shortened(field.example, _NOTE_LIMIT) or None,
        "required": field.required,
    }
    least = int(field.required)
    if field.entry is Entry.CHOICE and field.choices:
        options = [
            discord.SelectOption(
                label=markup.shortened(choice.label, _NOTE_LIMIT),
                value=choice.value,
                default=choice.value == field.value,
            )
            for choice in field.choices
        ]
        return ui.Select(options=options, min_values=least, **common)
    # A picker offers what is in the server, and a DM has none.
    if field.entry in (Entry.CHANNELS, Entry.PEOPLE) and guild and (picked := _picked(field, guild)) is not None:
        common |= {"default_values": picked, "min_values": least, "max_values": _MOST_PICKED}
        if field.entry is Entry.PEOPLE:
            return ui.UserSelect(**common)
        return ui.ChannelSelect(channel_types=_CHANNEL_TYPES, **common)
    is_long = field.entry is Entry.LINES or "\n" in field.value
    style = discord.TextStyle.paragraph if is_long else discord.TextStyle.short
    return ui.TextInput(style=style, default=field.value or None, max_length=LIMITS.characters, **common)


def _picked(field: Field, guild: discord.Guild) -> list[discord.Object] | None:
    """None if a picker would lose some of the value, such as a role, a voice channel or an archived thread."""
    kind = Mentioned.PERSON if field.entry is Entry.PEOPLE else Mentioned.CHANNEL
    ids: list[int] = []
    for piece in pieces(field.value):
        if isinstance(piece, str) and piece.isspace():
            continue
        if not isinstance(piece, Mention) or piece.kind is not kind or (id := snowflake(piece.id)) is None:
            return None
        if kind is Mentioned.CHANNEL and getattr(guild.get_channel_or_thread(id), "type", None) not in _CHANNEL_TYPES:
            return None
        ids.append(id)
    picked = [discord.Object(id) for id in dict.fromkeys(ids)]
    return picked if len(picked) <= _MOST_PICKED else None


def _value(component: dict[str, Any]) -> str:
    if component["type"] == ComponentType.text_input.value:
        return markup.bare_mentions(component.get("value") or "")
    kind = _PICKERS.get(component["type"])
    return " ".join(Mention(kind, value).token if kind else value for value in component.get("values") or ())
