"""What adapters hand to Whenbot, and what they get back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto

from whenbot.platforms.cards import Card
from whenbot.platforms.posts import Address


@dataclass(frozen=True, kw_only=True)
class Interaction:
    id: str  # the same each time that the platform delivers this one act of a person's
    platform: str
    workspace: str
    person: str
    channel: str
    thread: str = ""  # set where a thread is not a channel of its own and the person wrote inside one
    by_bot: bool = False


class Via(Enum):
    COMMAND = auto()
    MENTION = auto()
    DM = auto()


@dataclass(frozen=True, kw_only=True)
class Typed(Interaction):
    text: str  # as `mentions` describes, less the command's name or the mention that addressed the bot
    via: Via
    message: str = ""  # the id of the person's message; a command has none
    link: str = ""  # a permalink to that message; the terminal has none
    replies_to: tuple[str, ...] = ()  # the messages that it may be answering, nearest first, each as a `Receipt.id`
    answer_at: Address | None = None  # where a later answer belongs; a command has no such place
    addressed: bool = True  # False for a reply to the bot in a channel that does not name it, and may be only talk


@dataclass(frozen=True, kw_only=True)
class Click(Interaction):
    action: str
    in_public: bool  # others can see the message that holds the button


@dataclass(frozen=True, kw_only=True)
class RightsChanged:
    """Someone left, or a role or channel changed. With neither id, it may concern anyone in the workspace."""

    platform: str
    workspace: str
    person: str = ""
    channel: str = ""


Event = Typed | Click | RightsChanged


class Placement(Enum):
    USUAL = auto()  # a command privately, a mention in its thread, a DM in the DM; a click, in place of its card
    PRIVATE = auto()  # a new message that only this person sees


@dataclass(frozen=True)
class Reply:
    card: Card
    placement: Placement = Placement.USUAL


# Never raises. None means that there is nothing to say.
Handler = Callable[[Event], Awaitable[Reply | None]]
