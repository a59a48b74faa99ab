"""What a person asks for, before it is checked: a new schedule, or a change to one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from whenbot.config.errors import BadInput
from whenbot.platforms.posts import File
from whenbot.schedules.clauses import Clauses
from whenbot.store.states import Kind
from whenbot.timing import Change, Question, Rule


@dataclass(frozen=True)
class Proposal:
    kind: Kind
    rule: Rule
    text: str
    targets: Sequence[str]  # as written
    read_at: datetime  # when the time phrase was read
    clauses: Clauses = field(default_factory=Clauses)
    author: str = ""  # the operator alone may name one
    confirmed: bool = False
    paused: bool = False
    declined: tuple[str, ...] = ()
    files: tuple[File, ...] = ()  # already stored


@dataclass(frozen=True)
class Revision:
    read_at: datetime
    change: Change = field(default_factory=lambda: Change(None, None, None))
    clauses: Clauses = field(default_factory=Clauses)
    confirmed: bool = False
    version: int | None = None  # that the editor saw; it is refused if the schedule has been edited since
    kind: Kind | None = None  # a routine can become a prompt
    files: tuple[File, ...] | None = None  # in place of those that it has


def unclear(question: Question) -> BadInput:
    """A question, where nobody can press a button."""
    readings = " or ".join(f"“{choice.label}”" for choice in question.choices)
    return BadInput(f"{question.prompt} It could be {readings}. Write it so that it can only be one.", about="when")
