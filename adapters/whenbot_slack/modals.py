"""Opens and changes modals. Each call says whether it worked, since a reply can always go another way."""

import asyncio
import logging

from whenbot_slack import fallback
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import Refusal

log = logging.getLogger(__name__)

# Waits for Slack to act on an acknowledgement, which travels by the socket and can be overtaken.
ACK_WAITS = (0.1, 0.4, 1.5)
_ORDINARY = {"expired_trigger_id", "exchanged_trigger_id", "not_found", "hash_conflict"}


class Modals:
    def __init__(self, api: Api) -> None:
        self._api = api

    async def open(self, trigger: str, view: Json) -> str:
        """The modal's id, or nothing."""
        try:
            return str((await self._api.call("views.open", json={"trigger_id": trigger, "view": view}))["view"]["id"])
        except Refusal as error:
            _note(error)
            return ""

    async def update(self, which: Json, view: Json) -> bool:
        """`which` has a `view_id`, perhaps with a `hash`, or the `external_id` that an acknowledgement gave it."""
        waits = list(ACK_WAITS if "external_id" in which else ())
        while True:
            try:
                await fallback.show(lambda one: self._api.repeating("views.update", json=which | {"view": one}), view)
                return True
            except Refusal as error:
                if error.code != "not_found" or not waits:
                    _note(error)
                    return False
            await asyncio.sleep(waits.pop(0))


def _note(error: Refusal) -> None:
    level = logging.DEBUG if error.code in _ORDINARY else logging.WARNING
    log.log(level, "A modal could not be shown (%s).", error.reason)
