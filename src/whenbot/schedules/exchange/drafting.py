"""Makes the schedule that a row describes, as if it were new. It has yet to be checked."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from operator import attrgetter

from whenbot.platforms.posts import File
from whenbot.schedules import limits, rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.checks import Checks
from whenbot.schedules.exchange.cells import Cells, ids_in
from whenbot.schedules.exchange.pinning import pinned
from whenbot.schedules.exchange.rows import Row
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal
from whenbot.store.records import Schedule
from whenbot.store.schedules import short_id
from whenbot.store.states import Kind
from whenbot.timing import Rule

_FRAME = attrgetter(*(name for name in Row._fields if name not in ("name", "text", "when", "zone", "skipped")))


@dataclass(frozen=True)
class Drafting:
    operations: Operations
    checks: Checks
    actor: Actor
    cells: Cells
    now: datetime
    _frames: dict[Hashable, Schedule] = field(default_factory=dict)

    async def draft(self, row: Row, workspace: str, origin: str, rule: Rule, paused: bool, at: datetime) -> Schedule:
        """Shaping a plain message has nothing to do with its words, so rows that are otherwise alike share that."""
        key = _FRAME(row), workspace, origin, paused
        if (frame := self._frames.get(key)) is None:
            frame = await self._shaped(row, workspace, origin, rule, paused, at)
            if frame.uses_tools:
                return frame
            self._frames[key] = frame
        limits.check_name(row.name)
        rule_json, slot = _timing(rule, self.now)
        own = {"id": short_id(), "name": row.name, "text": row.text, "rule_json": rule_json, "created_at": at}
        return Schedule.stored({**vars(frame), **own, "next_slot": frame.next_slot and slot})

    async def _shaped(self, row: Row, workspace: str, origin: str, rule: Rule, paused: bool, at: datetime) -> Schedule:
        whose, kind = self.cells.whose(row), Kind.named(row.kind.lower() or Kind.MESSAGE)
        if kind is Kind.FLOW:
            rights.check_agents(self.actor, "import a flow")  # before a refusal could name the saved ones
        clauses = self.cells.clauses(row, whose.platform)
        if row.flow:
            call = await pinned(self.checks, self.actor, kind, row)
            clauses = replace(clauses, options={**clauses.options, "flow": call})
        # They get their ids once they are stored.
        files = tuple(File("", name, len(content)) for name, content in row.files)
        proposal = Proposal(
            *(kind, rule, row.text, whose.targets, self.now, clauses, whose.author),
            paused=paused,
            declined=ids_in(row.stopped),
            files=files,
        )
        there = replace(self.actor, platform=whose.platform, workspace=workspace, channel=origin)
        return await self.operations.shape(there, proposal, at)


@lru_cache(maxsize=16_384)
def _timing(rule: Rule, now: datetime) -> tuple[str, datetime | None]:
    return rule.dumps(), rule.next_after(now)
