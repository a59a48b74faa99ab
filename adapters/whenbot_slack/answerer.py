"""Hands each event to Whenbot, and shows the reply as a modal, a home or a message."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any, TypeVar

from whenbot.platforms.events import Handler, HomeOpened, Interaction, Reply, Submit, opens_form
from whenbot_slack.api import Api, Json
from whenbot_slack.arrivals import Arrival, Modal
from whenbot_slack.home import Home
from whenbot_slack.messages import card_blocks
from whenbot_slack.modals import Modals
from whenbot_slack.names import Names
from whenbot_slack.replier import Replier
from whenbot_slack.views import TITLE, card_view, digest, form_again, form_view, waiting_view

log = logging.getLogger(__name__)

T = TypeVar("T")

# How much of the three seconds, for a trigger or for a submission's acknowledgement, is spent waiting for the reply.
PATIENCE = 1.0


class Answerer:
    def __init__(self, handle: Handler, api: Api, names: Names, replier: Replier) -> None:
        self._handle = handle
        self._names = names
        self._replier = replier
        self._modals = Modals(api)
        self._home = Home(api, names, handle)
        self._tasks: set[asyncio.Future[Any]] = set()

    def answer(self, arrival: Arrival | None) -> None:
        if arrival:
            self._begin(_logged(self._answer(arrival)))

    async def acknowledgement(self, arrival: Arrival, modal: Modal) -> Json:
        """Of a submission. It alone can close the modal."""
        pending = self._begin(self._handle(arrival.event))
        await asyncio.wait([pending], timeout=PATIENCE)
        if not pending.done():
            # Found by this name only once Slack shows it, so the answer cannot be overwritten by it.
            which = {"external_id": digest(arrival.trigger)}
            self._begin(_logged(self._answer_late(arrival, modal, which, pending)))
            return {"response_action": "update", "view": waiting_view(modal.origin, modal) | which}
        reply = pending.result()
        if reply and reply.form:
            return form_again(reply.form, modal)
        self._begin(_logged(self._at_origin(arrival, reply)))
        return {}

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _answer(self, arrival: Arrival) -> None:
        event = arrival.event
        if isinstance(event, HomeOpened):
            await self._home.refresh(event)
        elif arrival.modal:
            await self._answer_inside(arrival, arrival.modal, await self._handle(event))
        elif arrival.trigger and opens_form(event):
            await self._answer_with_form(arrival)
        else:
            await self._show(arrival, await self._handle(event))

    async def _answer_with_form(self, arrival: Arrival) -> None:
        pending = self._begin(self._handle(arrival.event))
        await asyncio.wait([pending], timeout=PATIENCE)
        if pending.done():
            await self._show(arrival, pending.result())
            return
        id = await self._modals.open(arrival.trigger, waiting_view(arrival.origin))
        reply, which = await pending, {"view_id": id}
        if not (id and (await self._form_in(which, arrival, reply) or await self._card_in(which, arrival, reply))):
            await self._at_origin(arrival, reply)

    async def _answer_late(self, arrival: Arrival, modal: Modal, which: Json, pending: Awaitable[Reply | None]) -> None:
        reply = await pending
        if reply and reply.form:
            if await self._form_in(which, arrival, reply):
                return
            reply = _with_typed(reply, modal)
        await self._card_in(which, arrival, reply)
        await self._at_origin(arrival, reply)

    async def _answer_inside(self, arrival: Arrival, modal: Modal, reply: Reply | None) -> None:
        """A button was pressed, on a form or a card. With the hash, a slow answer cannot replace a newer view."""
        if reply is None:
            return
        which, on_form = {"view_id": modal.id, "hash": modal.hash}, isinstance(arrival.event, Submit)
        if await self._form_in(which, arrival, reply) or (reply.form and on_form):
            return
        if not await self._card_in(which, arrival, reply) or on_form:
            await self._at_origin(arrival, reply)

    async def _show(self, arrival: Arrival, reply: Reply | None) -> None:
        form = reply.form if reply and arrival.trigger else None
        if not (form and await self._modals.open(arrival.trigger, form_view(form, arrival.origin))):
            await self._at_origin(arrival, reply)

    async def _form_in(self, which: Json, arrival: Arrival, reply: Reply | None) -> bool:
        if not (reply and reply.form):
            return False
        return await self._modals.update(which, form_view(reply.form, arrival.origin, arrival.modal))

    async def _card_in(self, which: Json, arrival: Arrival, reply: Reply | None) -> bool:
        blocks = await card_blocks(reply.card, self._names) if reply else []
        title = arrival.modal.title if arrival.modal else TITLE
        return await self._modals.update(which, card_view(blocks, arrival.origin, title))

    async def _at_origin(self, arrival: Arrival, reply: Reply | None) -> None:
        event = arrival.event
        if not isinstance(event, Interaction):
            return
        if not event.channel and await self._home.refresh(event, reply.card if reply else None):
            return
        if reply:
            await self._replier.reply(arrival, event, reply)

    def _begin(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _with_typed(reply: Reply, modal: Modal) -> Reply:
    """For a form that cannot be shown again: its card, with its errors and all that was typed."""
    errors = (
        [(f"{field.label}: {field.error}"[:300],) for field in reply.form.fields if field.error] if reply.form else []
    )
    typed = "\n\n".join(f"{one.label}:\n{one.value}" for one in modal.typed)
    card = replace(reply.card, lines=(*reply.card.lines, *errors[:5]), typed=typed or reply.card.typed)
    return replace(reply, card=card)


async def _logged(answering: Awaitable[None]) -> None:
    try:
        await answering
    except Exception:
        log.exception("A Slack event could not be answered.")
