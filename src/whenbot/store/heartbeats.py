"""Queries on what routines are doing, and have lately done."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from whenbot.store import batches, finding, history
from whenbot.store.figures import OWN_RUN
from whenbot.store.finding import Filter, Selection
from whenbot.store.planning import read_in_order, unindexed
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import Kind, Outcome, Phase, RunStatus, Trigger
from whenbot.store.tables import IS_BEAT, run

_ENDED = (IS_BEAT, unindexed(OWN_RUN, run.c.finished_at.is_not(None)))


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
    among = Selection(scope, Filter(kinds=(Kind.ROUTINE,)))
    return finding.in_order(connection, finding.ids(connection, among))


def phases(connection: Connection, of: Collection[Schedule]) -> dict[str, Phase]:
    """By schedule id, for those that are running."""
    if not of:
        return {}
    running = (run.c.platform.in_({one.platform for one in of}), run.c.status == RunStatus.RUNNING)
    query = select(run.c.schedule_id, run.c.phase).where(*running, run.c.trigger != Trigger.PREVIEW)
    return {id: phase for id, phase in connection.execute(query) if phase}


def latest(connection: Connection, ids: Collection[str], outcomes: Collection[Outcome], each: int) -> list[Ended]:
    """The last few runs of each schedule to end in one of these ways, the newest first."""
    read_in_order(connection)
    these = [run.c.outcome.in_(outcomes), *_ENDED]
    few = history.last_few(batches.each("ids").subquery().c.value, run.c.finished_at, these)
    query = select(*run.c[Ended._fields]).where(*few).order_by(run.c.finished_at.desc(), run.c.id.desc())
    return list(map(Ended._make, connection.execute(query, {"ids": ids, "limit": each})))


def totals(connection: Connection, ids: Collection[str], since: datetime) -> dict[tuple[str, Outcome], int]:
    """By schedule id and outcome."""
    by = (run.c.schedule_id, run.c.outcome)
    query = (
        select(*by, func.count())
        .where(run.c.schedule_id.in_(batches.each("ids")), *_ENDED, run.c.finished_at >= since)
        .group_by(*by)
    )
    return {(id, outcome): count for id, outcome, count in connection.execute(query, {"ids": ids})}
