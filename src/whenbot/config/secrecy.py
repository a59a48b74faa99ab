"""Keeps the bot's secrets out of what a tool returns and what a model writes."""

import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from pydantic import JsonValue, SecretStr

from whenbot.config.definitions import variables_in
from whenbot.config.model import KEYS
from whenbot.config.settings import Settings

_SHORTEST = 8  # anything shorter would blank out ordinary words
_SECRET_NAME = re.compile("key|token|secret|pass|auth|cookie|credential", re.IGNORECASE)
UNSENDABLE = re.compile("[\x00\ud800-\udfff]")


def longest_first(secrets: Iterable[str]) -> list[str]:
    """Those that can be blanked out, in an order that leaves no end of one showing."""
    return sorted({one for one in secrets if len(one) >= _SHORTEST}, key=len, reverse=True)


def blanked(text: str, secrets: Iterable[str]) -> str:
    for value in secrets:
        text = text.replace(value, "[secret]")
    return text


class Secrets:
    def __init__(self, settings: Settings) -> None:
        self._values = longest_first(_secrets(settings))

    def hidden(self, text: str) -> str:
        """Also without the characters that no database or platform takes."""
        return blanked(UNSENDABLE.sub("", text), self._values)

    def hidden_in(self, value: JsonValue) -> JsonValue:
        match value:
            case str():
                return self.hidden(value)
            case list():
                return [self.hidden_in(item) for item in value]
            case dict():
                return {self.hidden(key): self.hidden_in(item) for key, item in value.items()}
        return value


def _secrets(settings: Settings) -> Iterator[str]:
    defined = settings.definitions
    held = [value for value in vars(settings).values() if isinstance(value, SecretStr)]
    held += [agent.model_key for agent in defined.agents.values() if agent.model_key]
    held += defined.push.values()
    plain = [agent.model_url or "" for agent in defined.agents.values()]
    for server in defined.mcp.values():
        plain += [*server.args, server.url or ""]
        for name, value in (*server.env.items(), *server.headers.items()):
            plain.append(value.get_secret_value())
            held += [value] if _SECRET_NAME.search(name) else []
    written = [one.get_secret_value() for one in held]
    yield from written
    yield from (one.rpartition(" ")[2] for one in written)  # the token of "Bearer …"
    yield from (os.environ.get(name, "") for one in written for name in variables_in(one))
    variables = [*KEYS.values(), *(name for one in plain for name in variables_in(one))]
    # A variable may just as well hold a folder's path, which a tool's results need.
    yield from (one for one in (os.environ.get(name, "") for name in variables) if not os.path.isabs(one))
    if settings.database_url:
        yield urlsplit(settings.database_url.get_secret_value()).password or ""
