"""Decides, row by row, whether it adds a schedule, changes one or leaves one as it is. Nothing here writes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from whenbot.config.errors import BadInput
from whenbot.schedules import privacy, rights, trail, transitions
from whenbot.schedules.exchange.cells import State, Whose, ids_in
from whenbot.schedules.exchange.drafting import Drafting
from whenbot.schedules.exchange.exporting import as_seen_by, row_of
from whenbot.schedules.exchange.matching import Existing, as_known, may_come_back, was_stopped
from whenbot.schedules.exchange.plans import Plan, Update
from whenbot.schedules.exchange.rows import Row, Sheet
from whenbot.schedules.exchange.skips import with_skips
from whenbot.schedules.exchange.times import Times
from whenbot.schedules.rights import Act
from whenbot.store.records import Schedule
from whenbot.store.states import LIVE, Kind, Status

# Left empty, these say nothing, where any other field is then back at its default.
_KEPT_IF_EMPTY = ("zone", "author", "asked_in", "confirmed")
_STATE = ("status", "paused_until", "skipped", "stopped", "workspace")
_TAKEN = ("kind", "text", "options_json", "extras_json", "late_limit", "heads_up")
_ROLES = ("targets", "recipients", "each")
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Snapshot:
    """Of the schedules that a file's rows may stand for."""

    schedules: Sequence[Schedule]
    unreadable: Collection[str]  # by the person who is importing
    contents: Mapping[str, bytes]
    retimed: Mapping[str, datetime]  # when each one's rule was last edited


class Planner:
    def __init__(self, drafting: Drafting, times: Times, sheet: Sheet, snapshot: Snapshot) -> None:
        self.plan = Plan()
        self._drafting, self._times, self._sheet, self._snapshot = drafting, times, sheet, snapshot
        self._actor, self._cells, self._checks, self._now = (
            drafting.actor,
            drafting.cells,
            drafting.checks,
            drafting.now,
        )
        self._blanks = {field: Row._field_defaults[field] for field in sheet.absent}
        gone = {one.id: one for one in snapshot.schedules if may_come_back(one, self._now)}
        self._existing = Existing([one for one in snapshot.schedules if one.id not in gone], self._as_in_the_file)
        self._cancelled = Existing(list(gone.values()), self._as_in_the_file) if gone else None

    async def take(self, number: int, row: Row) -> None:
        row = self._believed(row)
        whose = self._cells.whose(row)
        if not row.name:
            old = self._existing.exported_as(row._replace(skipped="") if row.skipped else row)
        else:
            old = self._existing.named(row.name, whose, f"{self._sheet.unit} {number}")
        if old and row.name and old.status in LIVE:
            await self._update(number, row, old, await self._edited(row, old))
        elif old and (not row.name or self._has_had_its_turn(row, old)):
            self._leave(row, old)
        else:
            await self._add(number, row, whose, old)

    async def _add(self, number: int, row: Row, whose: Whose, ended: Schedule | None) -> None:
        workspace = whose.workspace
        state, (rule, passed) = self._cells.state(row), self._times.even_if_past(row.when, row.zone)
        paused = bool(state and state.paused)
        # A microsecond apart, so that rows due together are posted in the file's order.
        at = self._now + len(self.plan.added) * _MICROSECOND
        origin = _origin(row) or self._actor.channel
        new = await self._drafting.draft(row, workspace, origin, rule, paused or bool(passed), at)
        for old in () if row.name else self._existing.like(new, rule):
            if (not workspace or old.workspace in ("", workspace)) and await self._says_the_same(row, old):
                self._existing.take(old)
                await self._update(number, row, old, old)
                return
        if passed and not paused:
            raise passed
        rights.check_kind(self._actor, new.kind, Act.CREATE)
        if row.confirmed or paused:
            new = new.but(confirmed=tuple(row.confirmed.split()), resume_at=state and state.until)
        new = await self._checked(number, new)
        if row.files:
            self.plan.contents[len(self.plan.added)] = row.files
        if row.skipped:
            new, self.plan.skips[len(self.plan.added)] = with_skips(new, row.skipped, self._times, self._now)
        if not row.zone and self._times.is_the_default(rule.zone_name):
            self.plan.zone = rule.zone_name
        if (last := self._cancelled_as(new, whose, ended) or ended) and last.status is Status.CANCELLED:
            self.plan.revived.append(last.name or last.id)
        self.plan.added.append(new)

    def _cancelled_as(self, new: Schedule, whose: Whose, ended: Schedule | None) -> Schedule | None:
        """The one that it brings back, unless another of that name has ended since."""
        if not self._cancelled:
            return None
        if new.name:
            found = self._cancelled.named(new.name, whose, "Another row")
        elif found := next(iter(self._cancelled.like(new, new.rule)), None):
            self._cancelled.take(found)
        return None if found and ended and ended.created_at > found.created_at else found

    async def _update(self, number: int, row: Row, old: Schedule, after: Schedule) -> None:
        stopped, state = tuple([id for id in ids_in(row.stopped) if id not in old.declined]), self._cells.state(row)
        if state == State(old.status is Status.PAUSED, old.resume_at) or (state and state.paused and old.reason):
            state = None
        if old.status not in LIVE or (after is old and not state and not stopped):
            self._leave(row, old)
            return
        rights.check_act(self._actor, Act.EDIT, old, readable=True)
        if after is not old:
            rights.check_kind(self._actor, after.kind, Act.EDIT)
            after = await self._checked(number, after)
        if state and not state.paused:
            if after.rule.next_after(self._now) is None:
                raise BadInput("Its time passed while it was paused. Give it a new one, or leave out its status.")
            await self._checks.to_start(after, self._now)
        self._note_pause(row, old)
        contents = row.files if after.extras.files != old.extras.files else ()
        self.plan.changed.append(Update(old, after, state, stopped, contents, trail.edit_of(old, after)))

    async def _edited(self, given: Row, old: Schedule) -> Schedule:
        """`old` itself, if the row says the same, perhaps in other words."""
        if old.id in self._snapshot.unreadable:
            rights.check_act(self._actor, Act.EDIT, old, readable=False)
        row = self._completed(given, was := self._row_of(old))
        kept = self._keeps_rule(row, old)
        if kept and (row == was or row._replace(when=was.when) == was):
            return old
        state = self._cells.state(given)
        paused = state.paused if state else old.status is Status.PAUSED
        rule, passed = (old.rule, None) if kept else self._times.even_if_past(row.when, row.zone)
        if passed and not paused:
            raise passed
        new = await self._drafting.draft(row, old.workspace, _origin(row) or old.origin, rule, True, self._now)
        if row.files and row.files == was.files:
            new = new.but(extras_json=new.extras.model_copy(update={"files": old.extras.files}).dumps())
        wanted = {name: getattr(new, name) for name in (*_TAKEN, "origin")}
        wanted |= {role: as_known(getattr(new, role), getattr(old, role)) for role in _ROLES}
        wanted |= (
            {} if kept else {"rule_json": new.rule_json, "next_slot": None if paused else rule.next_after(self._now)}
        )
        if self._actor.is_operator:
            wanted |= {"author": new.author, "confirmed": tuple(row.confirmed.split())}
        if all(value == getattr(old, name) for name, value in wanted.items()):
            return old
        after = Schedule.stored({**vars(old), **wanted, "author": new.author})
        if (after.text, after.origin) == (old.text, old.origin) and transitions.work_of(after) == transitions.work_of(
            old
        ):
            return after
        # What a file says may be private, and is not what was agreed to.
        return after.but(sources=new.sources, confirmed=tuple(given.confirmed.split()), typed_in_public=False)

    async def _says_the_same(self, row: Row, old: Schedule) -> bool:
        return self._keeps_rule(row, old) and await self._edited(row, old) is old

    async def _checked(self, number: int, schedule: Schedule) -> Schedule:
        schedule = await self._checks.to_save(self._actor, schedule, self._now)
        if schedule.sources and not self._actor.is_operator and (exposure := privacy.exposure(schedule)):
            self.plan.exposures.setdefault(exposure, []).append(number)
            return privacy.with_exposure_agreed(schedule)
        return schedule

    def _has_had_its_turn(self, row: Row, ended: Schedule) -> bool:
        to = {written.rpartition(":")[2].lstrip("@") for written in self._cells.whose(row).targets}
        stopped = was_stopped(ended) and not to.isdisjoint(ended.declined)
        return stopped or (ended.sound_rule is not None and self._keeps_rule(row, ended))

    def _keeps_rule(self, row: Row, old: Schedule) -> bool:
        rule, set_at = old.rule, (self._snapshot.retimed.get(old.id, old.created_at), old.changed_at)
        return self._times.gave(row.when, row.zone or rule.zone_name, rule, set_at)

    def _leave(self, row: Row, old: Schedule) -> None:
        self.plan.unchanged += 1
        self._note_pause(row, old)

    def _note_pause(self, row: Row, old: Schedule) -> None:
        if old.status is Status.PAUSED and not (row.status or row.paused_until):
            self.plan.left_paused.append(old.name or old.id)

    def _completed(self, row: Row, was: Row) -> Row:
        """With what the schedule has wherever the row is silent, and with its state, which is compared apart."""
        kept = {*self._sheet.absent, *_STATE, *(field for field in _KEPT_IF_EMPTY if not getattr(row, field))}
        if row.text == self._sheet.as_read(was.text):
            kept.add("text")
        if was.flow and ("text" not in kept or ("kind" not in kept and row.kind.lower() != Kind.FLOW)):
            kept -= {"flow", "flow_version"}
        return Row._make([old if field in kept else new for field, new, old in zip(Row._fields, row, was, strict=True)])

    def _as_in_the_file(self, one: Schedule) -> Row:
        return self._row_of(one)._replace(**{**self._blanks, "text": self._sheet.as_read(one.text)})

    def _row_of(self, one: Schedule) -> Row:
        return self._believed(as_seen_by(self._actor, row_of(one, self._snapshot.contents)))

    def _believed(self, row: Row) -> Row:
        """Only the operator can speak for others, or for another workspace."""
        return row if self._actor.is_operator else row._replace(author="", workspace="", confirmed="")


def _origin(row: Row) -> str:
    return "".join(ids_in(row.asked_in)[:1])
