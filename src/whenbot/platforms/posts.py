"""What the outbox sends, and what can come of it."""

from dataclasses import dataclass, field
from enum import Enum, auto

from whenbot.config.errors import WhenbotError
from whenbot.platforms.cards import Button

FOOTER_LIMIT = 160
ABOVE_LIMIT = 200
FILES, FILE_BYTES = 10, 8_000_000  # on one post, in all: Discord takes 10 MiB, and a request has 10 seconds
POST_GONE = "That post is no longer there."
TOO_LONG_TO_UPDATE = "The new text is too long for one message."


@dataclass(frozen=True, slots=True)
class Address:
    id: str  # a channel's, or a person's
    is_person: bool = False
    thread: str = ""


@dataclass(frozen=True, slots=True)
class File:
    id: str  # a digest of its content
    name: str
    size: int
    content: bytes = field(default=b"", repr=False, compare=False)  # only while it is being sent


@dataclass(frozen=True, slots=True)
class Post:
    text: str
    markdown: bool = False  # a model's Markdown, rendered; otherwise a person's exact text
    footer: str = ""  # plain, at most FOOTER_LIMIT characters; under the last part, like the buttons
    pings: tuple[str, ...] = ()  # the tokens of the only mentions that may notify anyone
    buttons: tuple[Button, ...] = ()
    reply_to: str = ""  # a message that the first part is shown as replying to, where the platform can
    above: str = ""  # a person's exact line, over Markdown text; then `pings` hold for it alone
    title: str = ""  # for a forum, where each post begins a thread; with none, the start of the text will do
    files: tuple[File, ...] = ()  # with them, the text may be empty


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

    everywhere = False  # `retry_after` holds for every place, and not only for this one

    def __init__(self, fault: Fault, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
