"""Queries on what routines are doing, and have lately done."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select

from whenbot.store import batches, schedules
from whenbot.store.figures import OWN_RUN
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import IDLE, LIVE, Kind, Outcome, Phase, RunStatus, Trigger
from whenbot.store.tables import run, schedule

_theirs = run.c.schedule_id.in_(batches.each("ids"))
_ended = (_theirs, OWN_RUN, run.c.status == RunStatus.DONE, or_(run.c.gate.is_(None), run.c.gate.not_in(IDLE)))


class Ended(NamedTuple):
    id: str
    schedule_id: str
    outcome: Outcome
    reason: str | None
    transient: bool | None
    circle: str | None
    started_at: datetime | None
    finished_at: datetime

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.started_at else None


def routines(connection: Connection, scope: Scope) -> list[Schedule]:
    """The live ones."""
    query = select(schedule.c.id).where(*scope.clauses(), schedule.c.kind == Kind.ROUTINE, schedule.c.status.in_(LIVE))
    return schedules.get_many(connection, connection.scalars(query).all())


def phases(connection: Connection, of: Collection[Schedule]) -> dict[str, Phase]:
    """By schedule id, for those that are running."""
    running = (run.c.platform.in_({one.platform for one in of}), run.c.status == RunStatus.RUNNING)
    query = select(run.c.schedule_id, run.c.phase).where(*running, run.c.trigger != Trigger.PREVIEW)
    return {id: phase for id, phase in connection.execute(query) if phase}


def latest(connection: Connection, ids: Collection[str], outcomes: Collection[Outcome], each: int) -> list[Ended]:
    """The last few runs of each schedule to end in one of these ways, the newest first."""
    newest = (run.c.finished_at.desc(), run.c.id.desc())
    place = func.row_number().over(partition_by=run.c.schedule_id, order_by=newest).label("place")
    ranked = select(run.c.id, place).where(*_ended, run.c.outcome.in_(outcomes)).subquery()
    query = select(*run.c[Ended._fields]).where(run.c.id.in_(select(ranked.c.id).where(ranked.c.place <= each)))
    return list(map(Ended._make, connection.execute(query.order_by(*newest), {"ids": ids})))


def totals(connection: Connection, ids: Collection[str], since: datetime) -> dict[tuple[str, Outcome], int]:
    """By schedule id and outcome."""
    by = (run.c.schedule_id, run.c.outcome)
    query = select(*by, func.count()).where(*_ended, run.c.finished_at >= since).group_by(*by)
    return {(id, outcome): count for id, outcome, count in connection.execute(query, {"ids": ids})}
