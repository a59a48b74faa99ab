"""Puts each reply where its `Placement` says."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from whenbot.platforms.events import Click, Interaction, Placement, Reply, Typed
from whenbot.platforms.posts import Fault
from whenbot_slack import fallback
from whenbot_slack.api import Api, Json
from whenbot_slack.arrivals import Arrival
from whenbot_slack.faults import Refusal
from whenbot_slack.messages import Message, card_messages
from whenbot_slack.names import Names
from whenbot_slack.sender import Sender

log = logging.getLogger(__name__)

Route = Callable[[Json], Awaitable[object]]

_LONGEST_WAIT = 5.0


class Replier:
    def __init__(self, api: Api, names: Names, sender: Sender) -> None:
        self._api = api
        self._names = names
        self._sender = sender

    async def reply(self, arrival: Arrival, event: Interaction, reply: Reply) -> None:
        for index, message in enumerate(await card_messages(reply.card, self._names)):
            # Only the first message may take a clicked card's place.
            private = reply.placement is Placement.PRIVATE or (index > 0 and isinstance(event, Click))
            for route in self._routes(arrival, event, private or arrival.modal is not None):
                try:
                    await _deliver(message, route)
                    break
                except Refusal as error:
                    log.warning("A reply to %s in %s failed: %s", event.person, event.channel, error)
            else:
                log.warning("A reply to %s could not be shown where they asked, so it goes by DM.", event.person)
                await self._by_dm(event.person, message)

    def _routes(self, arrival: Arrival, event: Interaction, private: bool) -> list[Route]:
        """To be tried in turn."""
        origin, thread = arrival.origin, {"thread_ts": event.thread} if event.thread else {}
        if not event.channel:
            return []
        if isinstance(event, Click) and not private and origin.response_url:
            # The only way to change an ephemeral card. Each click brings a new URL, so nothing need be remembered.
            return [self._respond(origin.response_url, {"replace_original": True})]
        if origin.in_dm:
            return [self._call("chat.postMessage", {"channel": event.channel, **thread})]
        # Not under a top-level mention: an ephemeral message shows in a thread only if the thread already exists.
        ephemeral = self._call("chat.postEphemeral", {"channel": event.channel, "user": event.person, **thread})
        if origin.response_url:
            # Unlike chat.postEphemeral, this works in a channel that the bot is not in.
            new = self._respond(origin.response_url, {"response_type": "ephemeral", "replace_original": False} | thread)
            # A form can stay open for longer than the URL's 30 minutes.
            return [new, ephemeral] if arrival.modal else [new]
        if private or not isinstance(event, Typed):
            return [ephemeral]
        return [self._call("chat.postMessage", {"channel": event.channel, "thread_ts": event.thread or event.message})]

    def _respond(self, url: str, where: Json) -> Route:
        return lambda payload: self._api.respond(url, payload | where)

    def _call(self, method: str, where: Json) -> Route:
        return lambda payload: self._api.call(method, json=payload | where)

    async def _by_dm(self, person: str, message: Message) -> None:
        try:
            await _deliver(message, self._call("chat.postMessage", {"channel": await self._sender.dm(person)}))
        except Refusal as error:
            log.error("A reply to %s could not be delivered at all: %s", person, error)


async def _deliver(message: Message, route: Route) -> None:
    try:
        await fallback.show(route, message.formatted())
    except Refusal as error:
        if error.fault is Fault.PAYLOAD:
            log.warning("Slack refused a card's formatting (%s), so it goes as plain text.", error.reason)
            await route(message.plain())
        elif error.retry_after is not None and error.retry_after <= _LONGEST_WAIT:
            await asyncio.sleep(error.retry_after)
            await route(message.formatted())
        else:
            raise
