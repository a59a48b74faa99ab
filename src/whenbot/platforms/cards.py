"""A card, described once. Adapters render it, and nothing on it ever pings."""

import re
from dataclasses import dataclass
from datetime import datetime

from whenbot.platforms.mentions import Mention, Mentioned


@dataclass(frozen=True, slots=True)
class Strong:
    text: str


@dataclass(frozen=True, slots=True)
class Code:
    text: str


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True, slots=True)
class Moment:
    """An instant, shown in the reader's own zone where the platform can, and otherwise as `text`."""

    at: datetime
    text: str


# A `str` is shown as it is: no character in it is markup.
Span = str | Strong | Code | Link | Moment | Mention
Line = tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Button:
    label: str  # at most 75 characters
    action: str  # at most 80 characters of letters, digits and `:`; comes back in a Click
    danger: bool = False


@dataclass(frozen=True, slots=True)
class Card:
    title: str = ""
    quote: str = ""  # a schedule's text, under the title, formatted as it will be when posted
    lines: tuple[Line, ...] = ()  # up to 3,000 visible characters in all
    typed: str = ""  # a refused request, a result or a flow: shown whole for copying, however long it is
    buttons: tuple[Button, ...] = ()  # at most 10


_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """With nothing in it that could drive a terminal."""
    return _CONTROL.sub("�", text)


def plain_text(span: Span) -> str:
    """A span where nothing can be clicked."""
    match span:
        case str():
            return span
        case Mention():
            sign = "#" if span.kind is Mentioned.CHANNEL else "@"
            return sign + (span.label or span.id).removeprefix(sign)
        case Link():
            return span.url
    return span.text
