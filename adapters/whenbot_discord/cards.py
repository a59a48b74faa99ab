"""Renders a card as embeds, which hold more than a message's content, never ping and show no link previews."""

from collections.abc import Sequence
from dataclasses import dataclass

import discord

from whenbot.platforms.cards import Button, Card, Code, Link, Moment, Span, Strong
from whenbot.platforms.mentions import Mention
from whenbot.platforms.splitting import units
from whenbot_discord import markup
from whenbot_discord.files import overflow

_TITLE_LIMIT = 256
DESCRIPTION_LIMIT = 4096
_EMBEDS_LIMIT = 6000  # all the text in all of a message's embeds
_CARD_ATTACHED = "The whole of this is in the attached file."
_TYPED_ATTACHED = "The text is in the attached file."
_NOTES = len(_CARD_ATTACHED) + len(_TYPED_ATTACHED) + 2


@dataclass(frozen=True, slots=True)
class Rendered:
    """Good for one request, which uses up the files."""

    embeds: list[discord.Embed]
    files: list[discord.File]
    view: discord.ui.View


def render(card: Card) -> Rendered:
    title = markup.escape(card.title, links=False)
    blocks = [markup.quote(markup.bare_mentions(card.quote))] if card.quote else []
    blocks += ["".join(map(_markup, line)) for line in card.lines]
    if units(title) > _TITLE_LIMIT:
        title, blocks = "", [f"**{title}**", *blocks]
    room = _EMBEDS_LIMIT - units(title) - _NOTES
    shown, files = _fitting(blocks, room), []
    if len(shown) < len(blocks):
        lines = [card.title, card.quote, *("".join(map(_plain, line)) for line in card.lines)]
        shown.append(_CARD_ATTACHED)
        files.append(overflow("card.txt", "\n".join(lines).strip()))
    if card.typed:
        with_typed = [*shown, markup.code_block(card.typed)]
        # A fence of its own could not be shown inside a code block unchanged.
        if "```" not in card.typed and _fitting(with_typed, room) == with_typed:
            shown = with_typed
        else:
            shown.append(_TYPED_ATTACHED)
            files.append(overflow("request.txt", card.typed))
    # Discord refuses an embed with nothing in it.
    descriptions = _packed(shown) or ["" if title else "\u200b"]
    embeds = [discord.Embed(description=description or None) for description in descriptions]
    embeds[0].title = title or None
    return Rendered(embeds, files, view(card.buttons))


def view(buttons: Sequence[Button]) -> discord.ui.View:
    layout = discord.ui.View(timeout=None)
    for place, button in enumerate(buttons):
        style = discord.ButtonStyle.danger if button.danger else discord.ButtonStyle.secondary
        # Two buttons may share an action, but not a custom id.
        layout.add_item(discord.ui.Button(label=button.label, custom_id=f"{button.action}#{place}", style=style))
    # The SDK keeps no record of a stopped view. Its clicks reach `on_interaction` all the same.
    layout.stop()
    return layout


def action_of(custom_id: str) -> str:
    return custom_id.partition("#")[0]


def _fitting(blocks: list[str], room: int) -> list[str]:
    for count, block in enumerate(blocks):
        room -= units(block) + 1
        if room < 0 or units(block) > DESCRIPTION_LIMIT:
            return blocks[:count]
    return list(blocks)


def _packed(blocks: list[str]) -> list[str]:
    descriptions: list[str] = []
    for block in blocks:
        if descriptions and units(descriptions[-1]) + 1 + units(block) <= DESCRIPTION_LIMIT:
            descriptions[-1] += f"\n{block}"
        elif block.strip():
            descriptions.append(block)
    return descriptions


def _markup(span: Span) -> str:
    match span:
        case Strong(text):
            return f"**{markup.escape(text, links=False)}**" if text.strip() else text
        case Code(text):
            return markup.code(text)
        case Link(text, url):
            return markup.link(markup.escape(text), url)
        case Moment(at):
            return discord.utils.format_dt(at, "F")
        case Mention():
            return span.token
    return markup.escape(span)


def _plain(span: Span) -> str:
    match span:
        case Link(text, url):
            return f"{text} ({url})"
        case Mention():
            return span.label or span.token
    return span if isinstance(span, str) else span.text
