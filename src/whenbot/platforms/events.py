"""What adapters hand to Whenbot, and what they get back."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from whenbot.platforms.cards import Card
from whenbot.platforms.forms import OPENS_FORM, Form
from whenbot.platforms.posts import Address

_FOR_A_FORM = re.compile(r"|new(?: schedule)?|edit\s+\S+", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Interaction:
    id: str  # the same each time that the platform delivers this one act of a person's
    platform: str
    workspace: str
    person: str
    channel: str  # empty in the App Home, and in a form that was opened there
    thread: str = ""  # set where a thread is not a channel of its own and the person wrote inside one
    by_bot: bool = False


class Via(Enum):
    COMMAND = auto()
    MENTION = auto()
    DM = auto()


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that a person attached. Only `Adapter.download` can fetch it, and perhaps not for long."""

    name: str
    size: int
    url: str


@dataclass(frozen=True, kw_only=True)
class Typed(Interaction):
    text: str  # as `mentions` describes, less the command's name or the mention that addressed the bot
    via: Via
    message: str = ""  # the id of the person's message; a command has none
    link: str = ""  # a permalink to that message; the terminal has none
    replies_to: tuple[str, ...] = ()  # the messages that it may be answering, nearest first, each as a `Receipt.id`
    answer_at: Address | None = None  # where a later answer belongs; a command has no such place
    addressed: bool = True  # False for a reply to the bot in a channel that does not name it, and may be only talk
    files: tuple[Upload, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Click(Interaction):
    action: str
    in_public: bool  # others can see the message that holds the button


@dataclass(frozen=True, kw_only=True)
class Submit(Interaction):
    """A form was sent, or a button on it was pressed. Its channel and thread are where the form was opened."""

    form: str
    values: Mapping[str, str]  # of each of its fields, empty ones too
    button: str = ""  # the action


@dataclass(frozen=True, kw_only=True)
class Shortcut(Interaction):
    """Someone chose “Remind me about this” on a message."""

    text: str  # the message's, as `mentions` describes; perhaps empty
    link: str


@dataclass(frozen=True, kw_only=True)
class HomeOpened(Interaction):
    """Asks for `Reply.home`, and changes nothing."""


@dataclass(frozen=True, kw_only=True)
class Typing(Interaction):
    """A command that is not yet sent. Asks for `Reply.suggestions`, and changes nothing."""

    text: str


@dataclass(frozen=True, kw_only=True)
class RightsChanged:
    """Someone left, or a role or channel changed. With neither id, it may concern anyone in the workspace."""

    platform: str
    workspace: str
    person: str = ""
    channel: str = ""


Doing = Typed | Click | Submit | Shortcut | HomeOpened | Typing
Event = Doing | RightsChanged


def opens_form(event: Event) -> bool:
    """Whether the reply is likely to be a form, which must be opened within three seconds."""
    match event:
        case Typed():
            return event.via is Via.COMMAND and not event.files and bool(_FOR_A_FORM.fullmatch(event.text))
        case Click():
            return event.action.startswith(OPENS_FORM)
    return isinstance(event, Shortcut)


class Placement(Enum):
    USUAL = auto()  # a command privately, a mention in its thread, a DM in the DM; a click, in place of its card
    PRIVATE = auto()  # a new message that only this person sees


@dataclass(frozen=True, slots=True)
class Suggestion:
    label: str  # 1 to 100 characters, like the text
    text: str  # the whole command, as it would be sent


@dataclass(frozen=True)
class Reply:
    """The answer to a `Submit` is always private. Unless it has a form, it closes the one that was sent."""

    card: Card
    placement: Placement = Placement.USUAL
    # Shown in place of the card wherever one can be opened, or shown again. The card has a button that opens it.
    form: Form | None = None
    home: tuple[Card, ...] = ()  # at most 20; with none, the card is all that the home shows
    suggestions: tuple[Suggestion, ...] = ()  # at most 25


# Never raises. None means that there is nothing to say.
Handler = Callable[[Event], Awaitable[Reply | None]]
