"""What an import would do, once all of it has been checked."""

from dataclasses import dataclass, field

from whenbot.schedules import trail
from whenbot.schedules.exchange.cells import State
from whenbot.schedules.exchange.rows import Contents
from whenbot.store.records import Schedule

_LISTED = 10


@dataclass(frozen=True)
class Update:
    before: Schedule
    after: Schedule  # the same object, if only its state changes or someone stops it
    state: State | None  # if that changes
    stopped: tuple[str, ...]  # those who are new among them
    contents: Contents  # of its files, if those are new

    @property
    def new_rule(self) -> bool:
        return self.after.rule_json != self.before.rule_json

    def describe(self) -> str:
        state = "" if self.state is None else "paused" if self.state.paused else "resumed"
        parts = ", ".join(filter(None, (trail.differences(self.before, self.after), state)))
        return f"{self.before.name or self.before.id}: {parts or 'settings'}"


@dataclass(repr=False)  # asyncio takes the repr of a task's result, which would be seconds of work
class Plan:
    added: list[Schedule] = field(default_factory=list)
    contents: dict[int, Contents] = field(default_factory=dict)  # by position among the added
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
        lines = [f"Changed {one.describe()}." for one in self.changed[:_LISTED]]
        if (more := len(self.changed) - _LISTED) > 0:
            lines.append(f"And {more:,} more.")
        if paused := self.left_paused:
            names = ", ".join(paused[:_LISTED]) + (", …" if paused[_LISTED:] else "")
            lines.append(f"Still paused, as the file gives no status: {names}.")
        return lines + self.notes
