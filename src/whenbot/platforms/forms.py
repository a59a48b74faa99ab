"""A form, described once. Adapters render it, and keep nothing of it: what was typed comes back in a `Submit`."""

from dataclasses import dataclass
from enum import Enum, auto

from whenbot.platforms.cards import Button

# How the action of a button begins if it may open a form. Both platforms must know before they acknowledge the click.
OPENS_FORM = "form:"


class Entry(Enum):
    LINE = auto()
    LINES = auto()
    CHOICE = auto()  # the value is that of one of the choices
    CHANNELS = auto()  # a picker, where there is one; the value is up to 10 mention tokens, with spaces between
    PEOPLE = auto()  # likewise


@dataclass(frozen=True, slots=True)
class Choice:
    value: str  # 1 to 75 characters, like the label
    label: str


@dataclass(frozen=True, slots=True)
class Field:
    key: str  # lower-case letters and _
    label: str  # at most 45 characters
    entry: Entry = Entry.LINE
    value: str = ""  # within the adapter's `FormLimits`
    hint: str = ""  # at most 100 characters, like the example
    example: str = ""  # shown while it is empty
    choices: tuple[Choice, ...] = ()  # at most 25
    required: bool = False
    error: str = ""  # plain text of any length; an adapter shortens it to fit


@dataclass(frozen=True, slots=True)
class Form:
    id: str  # at most 60 characters of letters, digits and `:`
    title: str  # at most 24 characters, like the next
    submit: str
    fields: tuple[Field, ...]  # 1 to 40, and within the adapter's `FormLimits`
    buttons: tuple[Button, ...] = ()  # such as More; only where all the fields fit on one form


@dataclass(frozen=True, slots=True)
class FormLimits:
    fields: int | None = None  # on one form
    characters: int | None = None  # in one field
