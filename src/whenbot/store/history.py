"""Finds the newest runs of a schedule or a scope, at a cost that does not grow with the history.

Only `run_slot` leads from a schedule to its runs, since another index would slow every claim. So a few schedules' runs
are merged in the order in which they were due, and a wide scope's are picked from all runs in the order made.
"""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Integer,
    Select,
    bindparam,
    func,
    literal,
    select,
    type_coerce,
)

from whenbot.config.errors import BadInput
from whenbot.store import batches
from whenbot.store.columns import microseconds
from whenbot.store.figures import OWN_RUN
from whenbot.store.planning import has, has_more_than, read_in_order, unindexed
from whenbot.store.schedules import Scope
from whenbot.store.states import IDLE
from whenbot.store.tables import UNSLOTTED, run, schedule

_FEW = 300  # schedules
_WINDOW = 5_000  # runs
_MARK = re.compile(r"(?:([0-9]{1,18})-)?([0-9a-f]{21})")
_LIMIT, _DUE = bindparam("limit", type_=Integer), bindparam("due", type_=BigInteger)
_BEFORE = bindparam("before", type_=run.c.id.type)
# When a run was due, for those with a slot and those without. Each has an index.
_STREAMS = (
    (type_coerce(run.c.slot, BigInteger), run.c.slot.is_not(None)),
    (type_coerce(run.c.created_at, BigInteger), UNSLOTTED),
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


class _Shape(NamedTuple):
    """What a statement depends on. Building one takes longer than running it, so each is built once."""

    columns: tuple[str, ...]  # of a schedule, that are given
    idle: bool
    later: bool  # than the first page

    @property
    def whose(self) -> _Conditions:
        return [schedule.c[name] == bindparam(f"its_{name}") for name in self.columns]

    @property
    def wanted(self) -> _Conditions:
        return [] if self.idle else [run.c.gate.is_(None) | run.c.gate.not_in(IDLE)]


def newest(
    connection: Connection,
    scope: Scope,
    schedule_id: str | None,
    limit: int | None,
    after: Mark | None = None,
    idle: bool = True,
) -> list[Mark]:
    """`idle`: with the slots at which there was nothing to do."""
    given = {name: value for name, value in (vars(scope) | {"id": schedule_id}).items() if value is not None}
    shape = _Shape(tuple(given), idle, after is not None)
    values: dict[str, object] = {f"its_{name}": value for name, value in given.items()}
    values |= {"limit": limit, "oldest": ""}
    values |= {"due": after.due, "before": after.id} if after else {}
    if limit is None:
        query = select(run.c.id).join(schedule).where(*shape.whose, *shape.wanted).order_by(run.c.id.desc())
        return [Mark(None, id) for id in connection.scalars(query, values)]
    if not given or (after and after.due is None):
        return [Mark(None, id) for id in connection.scalars(_as_made(shape), values)]
    if not (after or schedule_id) and has_more_than(connection, select(literal(1)).where(*scope.clauses()), _FEW):
        oldest = connection.scalar(select(run.c.id).order_by(run.c.id.desc()).offset(_WINDOW).limit(1))
        found = [Mark(None, id) for id in connection.scalars(_as_made(shape), values | {"oldest": oldest or ""})]
        if len(found) == limit or not oldest:
            return found
    read_in_order(connection)
    found = [Mark._make(row) for query in _as_due(shape) for row in connection.execute(query, values)]
    return sorted(found, reverse=True)[:limit]


def last_of_each(connection: Connection, schedule_ids: Collection[str], now: datetime) -> list[str]:
    """The id of each one's latest run of its own."""
    last: dict[str, Mark] = {}
    for query in _last():
        for id, *mark in connection.execute(query, {"ids": schedule_ids, "due": microseconds(now)}):
            last[id] = max(last.get(id, Mark(0, "")), Mark(*mark))
    return [mark.id for mark in last.values()]


def last_few(schedule_id: ColumnElement[str], at: ColumnElement[Any], these: _Conditions) -> _Conditions:
    """Picks the last such runs of each schedule in a subquery: as many as the parameter `limit`, and any that tie."""
    back = select(at).where(run.c.schedule_id == schedule_id, *these).order_by(at.desc()).offset(_LIMIT - 1).limit(1)
    since = func.coalesce(back.correlate_except(run).scalar_subquery(), literal(0))
    each = select(schedule_id.label("owner"), since.label("since")).offset(0).subquery()
    return [run.c.schedule_id == each.c.owner, at >= each.c.since, *these]


@cache
def _as_made(shape: _Shape) -> Select[str]:
    theirs = has(select(schedule.c.id).where(schedule.c.id == run.c.schedule_id, unindexed(*shape.whose)))
    within = run.c.id < _BEFORE if shape.later else run.c.id > bindparam("oldest")
    return select(run.c.id).where(within, *shape.wanted, theirs).order_by(run.c.id.desc()).limit(_LIMIT)


@cache
def _as_due(shape: _Shape) -> list[Select[int, str]]:
    queries = []
    for due, stream in _STREAMS:
        these, order = [stream, unindexed(*shape.wanted)], (due.desc(), run.c.id.desc())
        if shape.later:
            these += [due <= _DUE, unindexed((due < _DUE) | (run.c.id < _BEFORE))]
        # The newest runs all belong to the schedules that ran last, and are among the last few of each.
        leaders = _heads(shape.whose, due, these).order_by(*order).limit(_LIMIT).subquery()
        few = last_few(leaders.c.schedule_id, due, these)
        queries.append(select(due, run.c.id).where(*few).order_by(*order).limit(_LIMIT))
    return queries


@cache
def _last() -> list[Select[*tuple[Any, ...]]]:
    given = [schedule.c.id.in_(batches.each("ids"))]
    return [_heads(given, due, [stream, due <= _DUE, unindexed(OWN_RUN)]) for due, stream in _STREAMS]


def _heads(whose: _Conditions, due: ColumnElement[int], these: _Conditions) -> Select[*tuple[Any, ...]]:
    """Each schedule's id, with the mark of its latest such run."""
    its = select(run.c.id).where(run.c.schedule_id == schedule.c.id, *these).order_by(due.desc(), run.c.id.desc())
    heads = select(its.limit(1).correlate(schedule).scalar_subquery().label("id")).where(*whose).offset(0).subquery()
    return select(run.c.schedule_id, due, run.c.id).join_from(heads, run, run.c.id == heads.c.id)
