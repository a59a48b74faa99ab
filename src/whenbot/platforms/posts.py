"""What the outbox sends, and what can come of it."""

from dataclasses import dataclass
from enum import Enum, auto

from whenbot.config.errors import WhenbotError
from whenbot.platforms.cards import Button

FOOTER_LIMIT = 160
POST_GONE = "That post is no longer there."
TOO_LONG_TO_UPDATE = "The new text is too long for one message."


@dataclass(frozen=True, slots=True)
class Address:
    id: str  # a channel's, or a person's
    is_person: bool = False
    thread: str = ""


@dataclass(frozen=True, slots=True)
class Post:
    text: str
    markdown: bool = False  # a model's Markdown, rendered; otherwise a person's exact text
    footer: str = ""  # plain, at most FOOTER_LIMIT characters; under the last part, like the buttons
    pings: tuple[str, ...] = ()  # the tokens of the only mentions that may notify anyone
    buttons: tuple[Button, ...] = ()
    reply_to: str = ""  # a message that the first part is shown as replying to, where the platform can


@dataclass(frozen=True, slots=True)
class Receipt:
    id: str
    link: str
    more: bool = False  # the post has a further part


class Fault(Enum):
    RETRY = auto()  # surely not done: a rate limit, no connection
    UNKNOWN = auto()  # perhaps done: a timeout, a dropped connection, a 5xx
    TARGET = auto()  # the channel or person cannot be used
    PAYLOAD = auto()  # refused, as plain text too
    INSTALLATION = auto()  # a token or scope: no schedule's fault


class PlatformError(WhenbotError):
    """The only error that an adapter's calls raise."""

    def __init__(self, fault: Fault, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
