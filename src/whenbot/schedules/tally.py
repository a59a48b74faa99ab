"""What comes of doing one thing to many schedules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from whenbot.config.errors import BadInput, NotAllowed

T = TypeVar("T")

# So that no post waits long behind a transaction: where each schedule takes several statements, and where all share.
FEW, MANY = 20, 500


@dataclass
class Tally:
    done: list[str] = field(default_factory=list)
    left: dict[str, list[str]] = field(default_factory=dict)  # by why

    def leave(self, id: str, why: str) -> None:
        general = f"It{why.removeprefix(id)}" if why.startswith(id) else why
        self.left.setdefault(general.replace(id, "ID"), []).append(id)

    @contextmanager
    def trying(self, id: str) -> Iterator[None]:
        """A refusal leaves that one schedule, and the rest go on."""
        try:
            yield
        except (BadInput, NotAllowed) as refusal:
            self.leave(id, str(refusal))


def in_batches(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))
