"""The `push` tool: a notification, through Apprise, to a target that the operator named."""

import asyncio
import logging
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from pydantic import Field, JsonValue, SecretStr

from whenbot.config.definitions import expanded
from whenbot.config.errors import BadInput
from whenbot.tools.tool import Arguments, Effect, Tool, ToolError

if TYPE_CHECKING:
    from apprise import Apprise, NotifyBase

TRIES = 3
WAIT = 1.5  # seconds between tries
SECONDS = 60  # for all of them
# Not the event loop's own threads, which a slow service would keep from looking up the chat platforms' hosts.
_SENDERS = ThreadPoolExecutor(4, "whenbot-push")

_LINK = r"https?://[^\s<>]+"
# Apprise passes Discord's text on untouched and finds Teams' <at> tags in any, so every service gets this.
# An e-mail address is left whole, unless Discord would find a mention even there.
_LIVE = re.compile(r"(?<![a-z0-9])@|@(?=everyone|here|[\d&])|<(?=[@!#/:a-z])|\](?=\()", re.IGNORECASE)
_DISCORD_MARKUP = re.compile(rf"({_LINK})|([\\*_~`|]|^ *(?:[#>]|-(?=#)))", re.MULTILINE)
_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")


class Push(Arguments):
    """Send a push notification. It is plain text, and mentions nobody."""

    to: str = Field(description="The name of a push target.")
    text: str = Field(pattern=r"\S")
    title: str = Field(default="", max_length=250)


def push_tool(targets: Mapping[str, SecretStr]) -> Tool:
    async def push(arguments: Push) -> JsonValue:
        await asyncio.get_running_loop().run_in_executor(_SENDERS, _send, targets, arguments)
        return f"Sent to {arguments.to}."

    return Tool.of("push", Push, push, Effect.ACTS, f"The targets: {', '.join(targets) or 'none'}.")


async def check_push(targets: Mapping[str, SecretStr], name: str) -> None:
    """Sends nothing."""
    await asyncio.to_thread(_service, targets, name)


def _service(targets: Mapping[str, SecretStr], name: str) -> "NotifyBase":
    if name not in targets:
        known = f"whenbot.toml has {', '.join(targets)}" if targets else "Add one under [push] in whenbot.toml"
        raise ToolError(f"There is no push target called “{name[:40]}”. {known}.")
    try:
        url = expanded(targets[name].get_secret_value())
    except BadInput as error:
        raise ToolError(str(error)) from None
    services = _apprise()
    if not services.add(url) or len(services) != 1:
        raise ToolError(
            f"The push target {name} is not one URL that Apprise can use. Check it under [push] in whenbot.toml, "
            "and that any package which its service needs is installed."
        )
    return services[0]


def _apprise() -> "Apprise":
    # The URL is the secret, and these log it, or parts of it, when something goes wrong.
    for library in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logger = logging.getLogger(library)
        logger.propagate = False
        if not logger.handlers:
            logger.addHandler(logging.NullHandler())
    from apprise import Apprise

    return Apprise()


def _send(targets: Mapping[str, SecretStr], push: Push) -> None:
    service = _service(targets, push.to)
    # Apprise's own retries leave out the recipients and parts that an earlier try reached.
    service.retry, service.wait = TRIES - 1, WAIT
    sender = _apprise()
    sender.add(service)
    text, title = _inert(push.text, service), _inert(push.title, service)
    # With no stated format, Apprise takes a text to be in the service's own markup already.
    with sender.notify(text, title, body_format="text", timeout=SECONDS) as result:
        if result:
            return
        if result.timeout_count:
            raise ToolError(f"The push to {push.to} was not confirmed within {SECONDS} seconds. It may still arrive.")
        cause = _cause(" ".join(entry.message for entry in result.logs()))
    if len(text) > service.body_maxlen:
        cause += f" It takes {service.body_maxlen} characters: for more, add overflow=split to its URL."
    raise ToolError(f"The push to {push.to} failed after {TRIES} tries. {cause}")


def _inert(text: str, service: "NotifyBase") -> str:
    """A zero-width space breaks a mention, a tag or a labelled link, and does not show."""
    text = re.sub(_LINK, lambda link: link[0].replace("@", "%40"), text)
    text = _LIVE.sub("\\g<0>\u200b", text)
    # Discord draws Markdown in any text. Apprise escapes it only for a URL that asks for Markdown.
    if service.service_name in ("Discord", "Guilded", "Fluxer") and not _asks_for_markdown(service):
        return _DISCORD_MARKUP.sub(lambda found: found[1] or f"{found[2][:-1]}\\{found[2][-1]}", text)
    return text


def _asks_for_markdown(service: "NotifyBase") -> bool:
    return "format=markdown" in service.url()  # type: ignore[no-untyped-call]


def _cause(log: str) -> str:
    """In our own words, since Apprise's can quote the URL."""
    if status := _STATUS.search(log):
        fix = " Check its URL under [push] in whenbot.toml." if status[1] in ("401", "403", "404") else ""
        return f"The service answered {status[1]}.{fix}"
    if "connection error" in log.lower():
        return "The service could not be reached."
    return "The service did not take it. Try its URL with the apprise command to see why."
