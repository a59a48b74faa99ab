"""Puts each reply where its `Placement` says."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from whenbot.platforms.events import Click, Interaction, Placement, Reply, Typed
from whenbot.platforms.posts import Fault
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import Refusal
from whenbot_slack.inbound import Arrival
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

    async def reply(self, arrival: Arrival, reply: Reply) -> None:
        event = arrival.event
        if not isinstance(event, Interaction):
            return
        for index, message in enumerate(await card_messages(reply.card, self._names)):
            # Only the first message may take a clicked card's place.
            private = reply.placement is Placement.PRIVATE or (index > 0 and isinstance(event, Click))
            try:
                await _deliver(message, self._route(arrival, event, private))
            except Refusal as error:
                log.warning("A reply to %s in %s failed, so it goes by DM: %s", event.person, event.channel, error)
                await self._by_dm(event.person, message)

    def _route(self, arrival: Arrival, event: Interaction, private: bool) -> Route:
        thread = {"thread_ts": event.thread} if event.thread else {}
        if isinstance(event, Click) and not private and arrival.response_url:
            # The only way to change an ephemeral card. Each click brings a new URL, so nothing need be remembered.
            return self._respond(arrival.response_url, {"replace_original": True})
        if arrival.in_dm:
            return self._call("chat.postMessage", {"channel": event.channel, **thread})
        if arrival.response_url:
            # Unlike chat.postEphemeral, this works in a channel that the bot is not in.
            new = {"response_type": "ephemeral", "replace_original": False}
            return self._respond(arrival.response_url, new | thread)
        if private or not isinstance(event, Typed):
            # Not under a top-level mention: an ephemeral message shows in a thread only if the thread already exists.
            return self._call("chat.postEphemeral", {"channel": event.channel, "user": event.person, **thread})
        return self._call("chat.postMessage", {"channel": event.channel, "thread_ts": event.thread or event.message})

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
        await route(message.formatted())
    except Refusal as error:
        if error.fault is Fault.PAYLOAD:
            log.warning("Slack refused a card's formatting (%s), so it goes as plain text.", error.code)
            await route(message.plain())
        elif error.retry_after is not None and error.retry_after <= _LONGEST_WAIT:
            await asyncio.sleep(error.retry_after)
            await route(message.formatted())
        else:
            raise
