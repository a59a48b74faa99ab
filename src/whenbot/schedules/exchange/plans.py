"""What an import would do, once all of it has been checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from whenbot.schedules import trail
from whenbot.schedules.exchange.cells import State
from whenbot.schedules.exchange.rows import Contents
from whenbot.store.records import Schedule

_LISTED = 10
_NAMED = 20


@dataclass(frozen=True)
class Update:
    before: Schedule
    after: Schedule  # the same object, if only its state changes or someone stops it
    state: State | None  # if that changes
    stopped: tuple[str, ...]  # those who are new among them
    contents: Contents  # of its files, if those are new
    edit: trail.Done  # worked out before the write lock is taken

    @property
    def new_rule(self) -> bool:
        return self.after.rule_json != self.before.rule_json

    def describe(self) -> str:
        state = "" if self.state is None else "paused" if self.state.paused else "resumed"
        parts = ", ".join(filter(None, (self.edit.detail, state)))
        return f"{self.before.name or self.before.id}: {parts or 'settings'}"

    def describe_authors(self) -> str:
        old = self.before
        return f"{old.name or old.id} (from {old.author_name or old.author or 'the operator'} to {self.after.author})"


@dataclass(repr=False)  # asyncio takes the repr of a task's result, which would be seconds of work
class Plan:
    added: list[Schedule] = field(default_factory=list)
    contents: dict[int, Contents] = field(default_factory=dict)  # by position among the added
    skips: dict[int, list[datetime]] = field(default_factory=dict)  # likewise
    revived: list[str] = field(default_factory=list)  # the cancelled schedules that are among the added
    zone: str = ""  # the default, if an added row was read in it
    changed: list[Update] = field(default_factory=list)
    unchanged: int = 0
    left_paused: list[str] = field(default_factory=list)
    exposures: dict[str, list[int]] = field(default_factory=dict)  # what saving it agrees to, and in which rows
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return len(self.added) + len(self.changed) + self.unchanged

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.changed)

    def counts(self) -> str:
        return f"{len(self.added):,} added, {len(self.changed):,} changed, {self.unchanged:,} unchanged"

    def details(self) -> list[str]:
        """What undoes someone's choice comes first, as a card may have no room for the rest."""
        lines = []
        if self.revived:
            lines.append(f"Cancelled before, and brought back by this file: {_some(self.revived)}.")
        if moved := [one.describe_authors() for one in self.changed if one.after.author != one.before.author]:
            lines.append(f"Given to another author: {_some(moved)}.")
        if self.zone:
            lines.append(f"New rows with no zone were read in {self.zone}.")
        lines += [f"Changed {one.describe()}." for one in self.changed[:_LISTED]]
        if (more := len(self.changed) - _LISTED) > 0:
            lines.append(f"And {more:,} more.")
        if self.left_paused:
            lines.append(f"Still paused, as the file gives no status: {_some(self.left_paused)}.")
        return lines + self.notes


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
