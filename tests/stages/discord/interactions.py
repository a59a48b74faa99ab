"""The routes by which the bot answers an interaction."""

import time
from dataclasses import dataclass

from tests.stages.discord import commands, messages, modals
from tests.stages.discord.messages import EPHEMERAL, LOADING
from tests.stages.discord.world import Refusal, demand

COMMAND, CLICK, TYPING, SUBMISSION = 2, 3, 4, 5
_PLACEHOLDER, _UPDATE_LATER, _SUGGESTIONS, _MODAL = 5, 6, 8, 9
_RESPONSES = {
    COMMAND: (_PLACEHOLDER, _MODAL),
    CLICK: (_PLACEHOLDER, _UPDATE_LATER, _MODAL),
    TYPING: (_SUGGESTIONS,),
    SUBMISSION: (_PLACEHOLDER, _UPDATE_LATER),
}
_ORIGINAL = "/webhooks/{webhook_id}/{webhook_token}/messages/@original"


@dataclass
class Interaction:
    payload: dict
    person: str
    original: dict | None  # the clicked message, or the placeholder that answers a command
    began: float
    acknowledged: bool = False
    answers: tuple = ()


class Responses:
    def __init__(self, stage, interactions):
        self._stage, self._world, self._interactions = stage, stage.world, interactions

    def routes(self):
        return [
            ("POST", "/interactions/{interaction_id}/{interaction_token}/callback", self._acknowledge),
            ("POST", "/webhooks/{webhook_id}/{webhook_token}", self._follow_up),
            ("PATCH", _ORIGINAL, self._edit_original),
            ("DELETE", _ORIGINAL, self._delete_original),
        ]

    def _acknowledge(self, interaction_token, body, **_):
        interaction = self._interactions.get(interaction_token)
        if interaction and interaction.acknowledged:
            raise Refusal(400, 40060, "Interaction has already been acknowledged.")
        if interaction is None or time.monotonic() - interaction.began > 3:
            raise Refusal(404, 10062, "Unknown interaction")
        payload, kind, data = interaction.payload, body["type"], body.get("data", {})
        demand(kind in _RESPONSES[payload["type"]], "this stand-in does not take that response here")
        if kind == _PLACEHOLDER:
            flags = data.get("flags", 0) & EPHEMERAL | LOADING
            interaction.original = self._world.add_message(payload["channel"], self._world.bot, flags=flags)
        elif kind == _UPDATE_LATER:
            demand(interaction.original, "there is no message to update")
        elif kind == _SUGGESTIONS:
            interaction.answers += (commands.suggested(data),)
        else:
            modals.check(self._world, payload["channel"], data)
            interaction.answers += (modals.see(data, interaction),)
        interaction.acknowledged = True
        return {"interaction": {"id": payload["id"], "type": payload["type"]}}

    def _acknowledged(self, token):
        interaction = self._interactions.get(token)
        if interaction is None or not interaction.acknowledged:
            raise Refusal(404, 10015, "Unknown Webhook")
        return interaction

    def _original(self, interaction):
        if interaction.original is None or interaction.original["id"] not in self._world.messages:
            raise Refusal(404, 10008, "Unknown Message")
        return interaction.original

    def _follow_up(self, webhook_token, body, **_):
        interaction = self._acknowledged(webhook_token)
        messages.check(body)
        message = self._world.add_message(interaction.payload["channel"], self._world.bot)
        interaction.answers += (self._stage.show(message, body, interaction.person),)
        return message

    def _edit_original(self, webhook_token, body, **_):
        interaction = self._acknowledged(webhook_token)
        message = self._original(interaction)
        messages.check(message | body)
        message["flags"] &= ~LOADING
        body = body | {"flags": body.get("flags", message["flags"]) & ~EPHEMERAL | message["flags"] & EPHEMERAL}
        interaction.answers += (self._stage.show(message, body, interaction.person),)
        return message

    def _delete_original(self, webhook_token, **_):
        interaction = self._acknowledged(webhook_token)
        self._stage.erase(self._original(interaction))
        interaction.answers += (None,)
