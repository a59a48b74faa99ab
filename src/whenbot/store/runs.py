"""Queries on runs: adding them, their outcomes and their history. `turns` has those on an agent's work."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, literal, select, update

from whenbot.store import batches, charges
from whenbot.store.charges import Spent
from whenbot.store.columns import new_id
from whenbot.store.history import newest
from whenbot.store.planning import has, platforms, unindexed
from whenbot.store.records import Delivery, Run, Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import DeliveryStatus, Kind, Outcome, RunStatus, Trigger
from whenbot.store.tables import delivery, miss, run

_CLOCK_SLACK = timedelta(minutes=5)


class NewRun(NamedTuple):
    id: str
    schedule_id: str
    platform: str
    kind: Kind
    trigger: Trigger
    slot: datetime | None
    status: RunStatus
    created_at: datetime
    expires_at: datetime | None
    gating: bool | None


@dataclass(frozen=True)
class PastRun:
    run: Run
    deliveries: tuple[Delivery, ...]
    spent: Spent | None

    @property
    def possibly_repeated(self) -> bool:
        return any(one.possibly_repeated for one in self.deliveries)

    @property
    def lateness(self) -> timedelta | None:
        """From its slot to its start, or else to its first receipt."""
        receipts = (one.finished_at for one in self.deliveries if one.status is DeliveryStatus.SENT and one.finished_at)
        began = self.run.started_at or min(receipts, default=None)
        return max(began - self.run.slot, timedelta()) if began and self.run.slot else None

    @property
    def duration(self) -> timedelta | None:
        """None until it has ended, and if it never began. A message begins with its request to the platform."""
        attempts = (one.attempted_at for one in self.deliveries if one.attempted_at)
        began = self.run.started_at or min(attempts, default=None)
        return max(self.run.finished_at - began, timedelta()) if began and self.run.finished_at else None

    @property
    def explanation(self) -> str:
        if self.possibly_repeated:
            return self.run.reason or "It may have been posted twice: I could not check the first attempt."
        return self.run.reason or next((one.error for one in self.deliveries if one.error), "")


def new(
    of: Schedule,
    slot: datetime | None,
    now: datetime,
    status: RunStatus = RunStatus.QUEUED,
    expires_at: datetime | None = None,
) -> NewRun:
    trigger = Trigger.SLOT if slot else Trigger.RUN_NOW
    return NewRun(new_id(), of.id, of.platform, of.kind, trigger, slot, status, now, expires_at, of.is_gated or None)


_new = batches.rows("runs", run.c[NewRun._fields]).subquery()
_has_run = select(run.c.id).where(run.c.schedule_id == _new.c.schedule_id, run.c.slot == _new.c.slot).exists()
_ADD = (
    insert(run)
    .from_select(NewRun._fields, select(_new).where(~_has_run), include_defaults=False)
    .execution_options(preserve_rowcount=True)
)


def add(connection: Connection, runs: Sequence[NewRun]) -> set[str]:
    """The ids of those added. One whose slot already has a run is left out."""
    ids = {one.id for one in runs}
    if not runs or connection.execute(_ADD, {"runs": runs}).rowcount == len(runs):
        return ids
    return set(connection.scalars(select(run.c.id).where(run.c.id.in_(ids))))


def record(connection: Connection, of: Schedule, slot: datetime, outcome: Outcome, reason: str, now: datetime) -> None:
    """Accounts for a slot that is not going to run."""
    finish(connection, add(connection, [new(of, slot, now)]), outcome, reason, now)


def take_back(connection: Connection, schedule_id: str) -> datetime | None:
    """Removes any runs that were claimed ahead of slots that have not come, and gives the first such slot."""
    early = select(delivery.c.run_id).where(delivery.c.run_id == run.c.id, delivery.c.status == DeliveryStatus.EARLY)
    query = select(run).where(*_unfinished(connection, schedule_id), unindexed(run.c.slot.is_not(None)), has(early))
    ahead = Run.all_of(connection.execute(query))
    for one in ahead:
        connection.execute(delete(delivery).where(delivery.c.run_id == one.id))
        connection.execute(delete(run).where(run.c.id == one.id))
    return min((one.due_at for one in ahead), default=None)


def skipped_ahead(connection: Connection, schedule_id: str, now: datetime) -> list[datetime]:
    """The slots still to come that someone chose to skip, in order."""
    return list(connection.scalars(select(run.c.slot).where(*_skipped(schedule_id, now)).order_by(run.c.slot)))


def before(connection: Connection, schedule_id: str, now: datetime, limit: int) -> list[Run]:
    """Of its latest slots, the newest first."""
    query = select(run).where(run.c.schedule_id == schedule_id, run.c.slot <= now).order_by(run.c.slot.desc())
    return Run.all_of(connection.execute(query.limit(limit)))


def unskip(connection: Connection, schedule_id: str, after: datetime) -> None:
    connection.execute(delete(run).where(*_skipped(schedule_id, after)))


def _skipped(schedule_id: str, after: datetime) -> tuple[ColumnElement[bool], ...]:
    return run.c.schedule_id == schedule_id, run.c.slot > after, run.c.outcome == Outcome.SKIPPED


def set_columns(connection: Connection, ids: Collection[str], **values: object) -> None:
    query = update(run).where(run.c.id.in_(batches.each("ids")), run.c.status != RunStatus.DONE)
    connection.execute(query, {"ids": ids, **values})


def finish(connection: Connection, ids: Collection[str], outcome: Outcome, reason: str, now: datetime) -> None:
    ended = {"outcome": outcome, "reason": reason, "finished_at": now, "progress_json": None, "gate_state_json": None}
    set_columns(connection, ids, status=RunStatus.DONE, **ended)


_SUCCEED = (
    update(run)
    .where(
        run.c.id.in_(batches.each("ids")),
        unindexed(run.c.status == RunStatus.DELIVERING),
        ~has(select(delivery.c.id).where(delivery.c.run_id == run.c.id, delivery.c.status != DeliveryStatus.SENT)),
    )
    .values(status=RunStatus.DONE, outcome=Outcome.SUCCEEDED, reason=None, finished_at=bindparam("now"))
)


def succeed_if_delivered(connection: Connection, ids: Collection[str], now: datetime) -> None:
    """Closes those of these runs whose deliveries all have receipts."""
    connection.execute(_SUCCEED, {"ids": ids, "now": now})


def get(connection: Connection, id: str) -> Run:
    return get_many(connection, [id])[0]


def get_many(connection: Connection, ids: Collection[str]) -> list[Run]:
    return Run.all_of(connection.execute(select(run).where(run.c.id.in_(batches.each("ids"))), {"ids": ids}))


def live(connection: Connection, schedule_id: str) -> list[Run]:
    return Run.all_of(connection.execute(select(run).where(*_unfinished(connection, schedule_id))))


_LONG_HISTORY = select(literal(1)).where(run.c.schedule_id == bindparam("id")).offset(200).limit(1)


def _unfinished(connection: Connection, schedule_id: str) -> tuple[ColumnElement[bool], ...]:
    """Looked for in its history, or if that is long, among all that are unfinished."""
    its = run.c.schedule_id == schedule_id
    if not connection.scalar(_LONG_HISTORY, {"id": schedule_id}):
        return its, run.c.status != RunStatus.DONE
    unfinished = [status for status in RunStatus if status is not RunStatus.DONE]
    return run.c.platform.in_(platforms(connection, run)), run.c.status.in_(unfinished), unindexed(its)


_EXPIRED = select(run.c.id, run.c.reason).where(
    run.c.platform == bindparam("platform"), run.c.status == RunStatus.QUEUED, run.c.expires_at <= bindparam("now")
)


def expired(connection: Connection, platform: str, now: datetime) -> dict[str, str | None]:
    """Those that it is too late to start, each with what last held it up."""
    return {row.id: row.reason for row in connection.execute(_EXPIRED, {"platform": platform, "now": now})}


def from_the_future(connection: Connection, now: datetime) -> list[Run]:
    """Those made by a clock that has since been set back. Missed ones that are still to come are removed."""
    future = run.c.created_at > now + _CLOCK_SLACK
    newest = select(func.max(run.c.id)).scalar_subquery()
    if not connection.execute(select(run.c.id).where(run.c.id == newest, future)).first():
        return []
    found = Run.all_of(connection.execute(select(run).where(future)))
    undone = select(run.c.id).where(future, run.c.outcome == Outcome.MISSED, run.c.slot > now).correlate(None)
    for column in (miss.c.run_id, delivery.c.run_id, run.c.id):
        connection.execute(delete(column.table).where(column.in_(undone)))
    connection.execute(update(run).where(future).values(created_at=now))
    return found


def history(
    connection: Connection, scope: Scope, schedule_id: str | None, limit: int | None, idle: bool = True
) -> list[PastRun]:
    """The newest first. `idle`: with the slots at which there was nothing to do."""
    return in_full(connection, [mark.id for mark in newest(connection, scope, schedule_id, limit, idle=idle)])


_DELIVERIES = select(delivery).where(delivery.c.run_id.in_(batches.each("ids"))).order_by(delivery.c.id)


def in_full(connection: Connection, ids: Sequence[str]) -> list[PastRun]:
    """In the same order, less any that no longer exist."""
    if not ids:
        return []
    posts: dict[str | None, list[Delivery]] = defaultdict(list)
    for one in Delivery.all_of(connection.execute(_DELIVERIES, {"ids": ids})):
        posts[one.run_id].append(one)
    spent, found = charges.by_run(connection, ids), {one.id: one for one in get_many(connection, ids)}
    return [PastRun(found[id], tuple(posts[id]), spent.get(id)) for id in ids if id in found]
