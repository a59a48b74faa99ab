"""A second try for a card whose rich text Slack refuses. Sections work on every surface, and the buttons stay."""

import logging
from collections.abc import Awaitable, Callable

from whenbot.platforms.posts import Fault
from whenbot_slack.api import Json
from whenbot_slack.faults import Refusal
from whenbot_slack.markup import escape
from whenbot_slack.messages import sections
from whenbot_slack.richtext import Shape

log = logging.getLogger(__name__)


async def show(send: Callable[[Json], Awaitable[object]], surface: Json) -> None:
    """`surface` is a message or a view."""
    try:
        await send(surface)
    except Refusal as error:
        if error.fault is not Fault.PAYLOAD or all(block["type"] != "rich_text" for block in surface["blocks"]):
            raise
        log.warning("Slack refused a card's rich text (%s), so it goes without styles.", error.reason)
        await send(surface | {"blocks": [simple for block in surface["blocks"] for simple in _simplified(block)]})


def _simplified(block: Json) -> list[Json]:
    return sections("\n".join(map(_mrkdwn, block["elements"]))) if block["type"] == "rich_text" else [block]


def _mrkdwn(element: Json) -> str:
    if "elements" in element:
        text = "".join(map(_mrkdwn, element["elements"]))
        return f"```{text}```" if element["type"] == Shape.CODE.value else text
    if element["type"] == "channel":
        return f"<#{element['channel_id']}>"
    text = escape(element.get("text") or element.get("fallback") or "")
    return f"<{escape(element['url'])}|{text}>" if element["type"] == "link" else text
