"""Who is reading a phrase, and the ways a reading can stop short of a rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Literal, TypeVar

from whenbot.config.errors import BadInput, WhenbotError

T = TypeVar("T")

# Slack cuts a button's label at 75 characters.
LABEL_LIMIT = 70


class UnreadableTime(BadInput):
    """A phrase cannot be read whole, or names no time that will come."""


class NotUnderstood(UnreadableTime):
    """The grammar does not know the words, as opposed to knowing what is wrong with them."""


class PastTime(UnreadableTime):
    """A phrase names a time that has gone. Whether it has depends on the zone."""


class ZoneNeeded(WhenbotError):
    """A phrase means different instants in different zones, and the person's own is not known."""

    def __init__(self) -> None:
        super().__init__("I need your time zone for that. Set it, or name one, like “9am Berlin time”.")


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    answer: str


@dataclass(frozen=True, slots=True)
class Question:
    """Read the same text again, with the chosen `answer` added to `Viewpoint.answers`."""

    prompt: str
    choices: tuple[Choice, ...]


class Ambiguous(Exception):
    """Carries a question out of the resolver. The public functions return the question instead."""

    def __init__(self, question: Question) -> None:
        self.question = question


@dataclass(frozen=True, slots=True)
class Viewpoint:
    now: datetime
    zone: tzinfo | None
    clock24: bool = False
    date_order: Literal["dmy", "mdy"] | None = None
    answers: tuple[str, ...] = ()
    holidays: str | None = None  # the workspace's, as in `Holidays.place`, for a phrase that names no country

    def choose(self, topic: str, prompt: str, readings: Mapping[str, T]) -> T:
        """The reading that the person picked, by its label. Raises `Ambiguous` if they have yet to be asked."""
        if len(readings) == 1:
            return next(iter(readings.values()))
        choices = []
        for number, (label, reading) in enumerate(readings.items(), 1):
            answer = f"{topic}={number}"
            if answer in self.answers:
                return reading
            choices.append(Choice(shorten(label, LABEL_LIMIT), answer))
        raise Ambiguous(Question(prompt, tuple(choices)))


def shorten(text: str, limit: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
