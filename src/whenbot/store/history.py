"""Finds the newest runs of a schedule or a scope, at a cost that does not grow with the history.

Only `run_slot` leads from a schedule to its runs, since another index would slow every claim. So a few schedules' runs
are merged in the order in which they were due, and a wide scope's are picked from all runs in the order made.
"""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, func, literal, select, tuple_, type_coerce

from whenbot.config.errors import BadInput
from whenbot.store import batches
from whenbot.store.columns import microseconds
from whenbot.store.figures import OWN_RUN
from whenbot.store.planning import has, has_more_than, unindexed
from whenbot.store.schedules import Scope
from whenbot.store.states import IDLE
from whenbot.store.tables import run, schedule

_FEW = 300  # schedules
_WINDOW = 5_000  # runs
_MARK = re.compile(r"(?:([0-9]{1,18})-)?([0-9a-f]{21})")
_NOT_IDLE = run.c.gate.is_(None) | run.c.gate.not_in(IDLE)
# When a run was due, for those with a slot and those without. Each has an index.
_STREAMS = (
    (type_coerce(run.c.slot, BigInteger), run.c.slot.is_not(None)),
    (type_coerce(run.c.created_at, BigInteger), run.c.slot.is_(None)),
)
_Conditions = Sequence[ColumnElement[bool]]


class Mark(NamedTuple):
    """A run's place in a list. Later pages keep to the order of the first."""

    due: int | None  # None in the order made
    id: str

    def __str__(self) -> str:
        return self.id if self.due is None else f"{self.due}-{self.id}"

    @staticmethod
    def read(cursor: str) -> "Mark":
        if not (found := _MARK.fullmatch(cursor)):
            raise BadInput("That is not a place in a list of runs. Start again from the first page.", about="cursor")
        return Mark(int(found[1]) if found[1] else None, found[2])


def newest(
    connection: Connection,
    scope: Scope,
    schedule_id: str | None,
    limit: int | None,
    after: Mark | None = None,
    idle: bool = True,
) -> list[Mark]:
    """`idle`: with the slots at which there was nothing to do."""
    whose = [*scope.clauses(), *([schedule.c.id == schedule_id] if schedule_id else [])]
    wanted = [] if idle else [_NOT_IDLE]
    if limit is None:
        query = select(run.c.id).join(schedule).where(*whose, *wanted).order_by(run.c.id.desc())
        return [Mark(None, id) for id in connection.scalars(query)]
    if not whose or (after and after.due is None):
        return _as_made(connection, whose, [*wanted, *([run.c.id < after.id] if after else [])], limit)
    if not (after or schedule_id) and has_more_than(connection, select(literal(1)).where(*whose), _FEW):
        oldest = connection.scalar(select(run.c.id).order_by(run.c.id.desc()).offset(_WINDOW).limit(1))
        found = _as_made(connection, whose, [*wanted, run.c.id > (oldest or "")], limit)
        if len(found) == limit or not oldest:
            return found
    return sorted(_as_due(connection, whose, wanted, limit, after), reverse=True)[:limit]


def last_of_each(connection: Connection, schedule_ids: Collection[str], now: datetime) -> list[str]:
    """The id of each one's latest run of its own."""
    last: dict[str, Mark] = {}
    for due, stream in _STREAMS:
        these = [schedule.c.id.in_(batches.each("ids"))]
        query = _heads(these, due, [stream, due <= microseconds(now), unindexed(OWN_RUN)])
        for id, *mark in connection.execute(query, {"ids": schedule_ids}):
            last[id] = max(last.get(id, Mark(0, "")), Mark(*mark))
    return [mark.id for mark in last.values()]


def last_few(schedule_id: ColumnElement[str], at: ColumnElement[Any], these: _Conditions, few: int) -> _Conditions:
    """Picks the last few such runs of each schedule in a subquery, and any that tie with them."""
    back = select(at).where(run.c.schedule_id == schedule_id, *these).order_by(at.desc()).offset(few - 1).limit(1)
    since = func.coalesce(back.correlate_except(run).scalar_subquery(), literal(0))
    each = select(schedule_id.label("owner"), since.label("since")).offset(0).subquery()
    return [run.c.schedule_id == each.c.owner, at >= each.c.since, *these]


def _as_made(connection: Connection, whose: _Conditions, wanted: _Conditions, limit: int) -> list[Mark]:
    theirs = has(select(schedule.c.id).where(schedule.c.id == run.c.schedule_id, unindexed(*whose)))
    query = select(run.c.id).where(*wanted, theirs).order_by(run.c.id.desc()).limit(limit)
    return [Mark(None, id) for id in connection.scalars(query)]


def _as_due(
    connection: Connection, whose: _Conditions, wanted: _Conditions, limit: int, after: Mark | None
) -> list[Mark]:
    found: list[Mark] = []
    for due, stream in _STREAMS:
        these = [stream, unindexed(*wanted)]
        if after:
            these += [due <= after.due, unindexed(tuple_(due, run.c.id) < tuple_(literal(after.due), after.id))]
        # The newest runs all belong to the schedules that ran last, and are among the last few of each.
        leaders = _heads(whose, due, these).order_by(due.desc(), run.c.id.desc()).limit(limit).subquery()
        query = select(due, run.c.id).where(*last_few(leaders.c.schedule_id, due, these, limit))
        found += map(Mark._make, connection.execute(query.order_by(due.desc(), run.c.id.desc()).limit(limit)))
    return found


def _heads(whose: _Conditions, due: ColumnElement[int], these: _Conditions) -> Select[*tuple[Any, ...]]:
    """Each schedule's id, with the mark of its latest such run."""
    its = select(run.c.id).where(run.c.schedule_id == schedule.c.id, *these).order_by(due.desc(), run.c.id.desc())
    heads = select(its.limit(1).correlate(schedule).scalar_subquery().label("id")).where(*whose).offset(0).subquery()
    return select(run.c.schedule_id, due, run.c.id).join_from(heads, run, run.c.id == heads.c.id)
