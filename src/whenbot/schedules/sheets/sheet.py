"""A form's values while they are being filled in, beside those that it was opened with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.platforms.mentions import Mention, pieces


class Key(StrEnum):
    KIND = auto()
    TEXT = auto()
    SAVED = auto()
    WHEN = auto()
    PRESET = auto()
    ZONE = auto()
    START = auto()
    END = auto()
    TO = auto()  # channels
    PEOPLE = auto()
    STATUS = auto()
    NAME = auto()
    DESCRIPTION = auto()
    PLACES = auto()  # what a picker cannot say
    LATE = auto()
    HEADS_UP = auto()
    REPLACES = auto()
    ABOVE = auto()
    GATE = auto()
    AGENT = auto()
    BUDGET = auto()
    CONTEXT = auto()
    ROUTES = auto()
    HOLD = auto()
    SETTINGS = auto()  # all the rest, as clauses


Values = Mapping[Key, str]
Errors = dict[Key, str]

YES, NO = "yes", "no"
TIME = frozenset((Key.WHEN, Key.PRESET, Key.ZONE, Key.START, Key.END))
TARGETS = (Key.TO, Key.PEOPLE, Key.PLACES)


@dataclass(frozen=True)
class Sheet:
    opened: Values  # of every key, like the next
    values: Values
    schedule_id: str = ""  # empty for a new one
    version: int = 0  # that `opened` is of

    @property
    def changed(self) -> frozenset[Key]:
        return frozenset(key for key in Key if differ(key, self.opened, self.values))

    def filled(self, typed: Mapping[str, str]) -> "Sheet":
        """A field that is left out keeps its value."""
        fixed = {Key.KIND} if self.schedule_id else set()
        given = {key: tidied(typed[key]) for key in Key if key in typed and key not in fixed}
        return replace(self, values={**self.values, **given})


def tidied(value: str) -> str:
    """As any client would send it back, and fit to be stored."""
    return UNSENDABLE.sub("\N{REPLACEMENT CHARACTER}", value).replace("\r\n", "\n").strip()


def differ(key: Key, these: Values, those: Values) -> bool:
    if key in (Key.TO, Key.PEOPLE):
        return _picked(these[key]) != _picked(those[key])
    return these[key] != those[key]


def _picked(value: str) -> set[str]:
    """A picker has an order of its own, and may add labels."""
    return {one for piece in pieces(value) for one in ([piece.token] if isinstance(piece, Mention) else piece.split())}


@contextmanager
def noting(errors: Errors, key: Key) -> Iterator[None]:
    """Puts a refusal at its field, and goes on to the next."""
    try:
        yield
    except BadInput as error:
        errors.setdefault(key, str(error))


def chosen(value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise BadInput(f"Choose {', '.join(choices[:-1])} or {choices[-1]}.")
    return value
