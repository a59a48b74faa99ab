"""Answers commands, clicks, forms and typing. None needs anything in memory, so all outlive a restart."""

import asyncio
import logging
from collections.abc import Awaitable

import discord

from whenbot.platforms.events import Click, Doing, Handler, Placement, Reply, Submit, Suggestion, Typing, opens_form
from whenbot.platforms.forms import Form
from whenbot_discord import cards, files, markup, modals
from whenbot_discord.events import event_of
from whenbot_discord.faults import ALREADY_ACKNOWLEDGED
from whenbot_discord.messages import NO_ANSWER, answer_by_dm

log = logging.getLogger(__name__)

# Discord allows 3 s for the first response, which a modal or a list of suggestions has to be.
_ALLOWED = 3.0
PATIENCE = 1.5
_MOST_SUGGESTIONS, _SUGGESTION_LIMIT = 25, 100


async def answer(interaction: discord.Interaction, command: str, handle: Handler) -> None:
    event = event_of(interaction, command)
    if event is None:
        return
    if not isinstance(event, Typing) and not opens_form(event):
        if await _acknowledge(interaction, event):
            await _show(interaction, event, await handle(event))
        return
    seconds = patience((discord.utils.utcnow() - interaction.created_at).total_seconds())
    handling = asyncio.ensure_future(handle(event))
    if isinstance(event, Typing):
        await asyncio.wait([handling], timeout=seconds)
        await _suggest(interaction, handling.result() if handling.done() else None)
    else:
        await _open_or_show(interaction, event, handling, seconds)


def patience(age: float) -> float:
    """How long the reply may take, once an interaction has been `age` seconds on its way.

    The age is by two clocks. One that cannot be true is ignored, and none leaves so little that no form could open.
    """
    return max(PATIENCE - age, PATIENCE / 3) if 0 < age < _ALLOWED else PATIENCE


async def _open_or_show(
    interaction: discord.Interaction, event: Doing, handling: asyncio.Future[Reply | None], seconds: float
) -> None:
    clock = asyncio.get_running_loop().time
    deadline = clock() + seconds
    await asyncio.wait([handling], timeout=seconds)
    if handling.done():
        if (reply := handling.result()) is None:
            # Every process gets every interaction. The one that took this must have the first response.
            await asyncio.sleep(deadline + seconds / 4 - clock())
        elif reply.form and await _open(interaction, reply.form):
            return
    if await _acknowledge(interaction, event):
        await _show(interaction, event, await handling)


async def _open(interaction: discord.Interaction, form: Form) -> bool:
    """False if Discord would not take the form, and the interaction is still unanswered."""
    try:
        await interaction.response.send_modal(modals.render(form, interaction))
    except (discord.HTTPException, *NO_ANSWER) as error:
        if getattr(error, "code", None) != ALREADY_ACKNOWLEDGED:
            log.warning("The form %s could not be opened (%s).", form.id, error)
            return False
    return True


async def _suggest(interaction: discord.Interaction, reply: Reply | None) -> None:
    # A text that was cut to fit would be another command.
    fitting = [each for each in (reply.suggestions if reply else ()) if len(each.text) <= _SUGGESTION_LIMIT]
    choices = [_choice(suggestion) for suggestion in fitting[:_MOST_SUGGESTIONS]]
    await _respond(interaction.response.autocomplete(choices), "Suggestions could not be shown")


def _choice(suggestion: Suggestion) -> discord.app_commands.Choice[str]:
    label = markup.shortened(suggestion.label, _SUGGESTION_LIMIT)
    if suggestion.label != suggestion.text:
        # Discord's app turns a #name or @name in a chosen label into a mention, and then sends the label as the value.
        label = label.replace("#", "＃").replace("@", "＠")
    return discord.app_commands.Choice(name=label, value=suggestion.text)


async def _acknowledge(interaction: discord.Interaction, event: Doing) -> bool:
    """With a private placeholder, unless there is a message that the answer may replace."""
    deferring = interaction.response.defer(ephemeral=True, thinking=_replaceable(interaction, event) is None)
    return await _respond(deferring, "A command, click or form could not be acknowledged, so it has no answer")


async def _respond(first_response: Awaitable[object], failure: str) -> bool:
    try:
        await first_response
    except (discord.HTTPException, *NO_ANSWER) as error:
        # Either another process has taken it, or the person is told that it failed and will ask again.
        if getattr(error, "code", None) != ALREADY_ACKNOWLEDGED:
            log.warning("%s (%s).", failure, error)
        return False
    return True


def _replaceable(interaction: discord.Interaction, event: Doing) -> discord.Message | None:
    message = interaction.message
    return None if isinstance(event, Submit) and message and not message.flags.ephemeral else message


async def _show(interaction: discord.Interaction, event: Doing, reply: Reply | None) -> None:
    try:
        await _put_in_place(interaction, event, reply)
    except discord.HTTPException as error:
        log.warning("Discord refused a reply in channel %s (%s).", event.channel, error)
        if reply:
            await answer_by_dm(interaction.user, reply.card, interaction.id)
    except NO_ANSWER as error:
        log.warning("A reply in channel %s may not have arrived (%s).", event.channel, error)


async def _put_in_place(interaction: discord.Interaction, event: Doing, reply: Reply | None) -> None:
    replaced = _replaceable(interaction, event)
    if reply is None:
        if replaced is None:
            await interaction.delete_original_response()
        return
    card = cards.render(reply.card)
    if isinstance(event, Click) and reply.placement is Placement.PRIVATE:
        await interaction.followup.send(embeds=card.embeds, files=card.files, view=card.view, ephemeral=True)
        return
    kept = files.carried(replaced) if replaced else []
    await interaction.edit_original_response(
        content=None, embeds=card.embeds, attachments=[*kept, *card.files], view=card.view
    )
    if replaced and replaced.flags.suppress_embeds:
        # The flag that kept link previews off a post would hide the card that replaces it.
        await replaced.edit(suppress=False)
