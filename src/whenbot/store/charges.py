"""Queries on what model requests have cost, or may yet."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, insert, select, update

from whenbot.store import batches
from whenbot.store.records import Charge
from whenbot.store.tables import charge, run


class Spent(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    assumed: bool = False  # some of it at an assumed price


class Standing(NamedTuple):
    """Of one budget."""

    spent: float
    reserved: float  # by requests under way
    tokens: int


class Settlement(NamedTuple):
    charge_id: str
    input_tokens: int
    output_tokens: int
    dollars: float


def _sum(column: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.coalesce(func.sum(column), 0)


_open = charge.c.open_until > bindparam("now")
_STANDING = select(
    _sum(case((_open, 0), else_=charge.c.dollars)),
    _sum(case((_open, charge.c.dollars), else_=0)),
    _sum(charge.c.input_tokens + charge.c.output_tokens),
)
_since = charge.c.at >= bindparam("since")
_OF_RUN = _STANDING.where(charge.c.run_id == bindparam("id"))
_OF_SCHEDULE = _STANDING.where(charge.c.schedule_id == bindparam("id"), _since)
_OF_DAY = _STANDING.where(charge.c.for_members == bindparam("members"), _since)
_ADD = insert(charge)
_SETTLE = update(charge).where(charge.c.id == bindparam("charge_id")).values(open_until=None)
_SPENT = (
    _sum(charge.c.input_tokens),
    _sum(charge.c.output_tokens),
    _sum(charge.c.dollars),
    _sum(case((charge.c.assumed, 1), else_=0)) > 0,
)
_BY_RUN = select(charge.c.run_id, *_SPENT).where(charge.c.run_id.in_(batches.each("ids"))).group_by(charge.c.run_id)


def add(connection: Connection, reserved: Charge) -> None:
    connection.execute(_ADD, vars(reserved))


def settle(connection: Connection, settlements: Iterable[Settlement]) -> None:
    for one in settlements:
        connection.execute(_SETTLE, one._asdict())


def of_run(connection: Connection, id: str, now: datetime) -> Standing:
    return Standing(*connection.execute(_OF_RUN, {"id": id, "now": now}).one())


def of_schedule(connection: Connection, id: str, since: datetime, now: datetime) -> Standing:
    return Standing(*connection.execute(_OF_SCHEDULE, {"id": id, "since": since, "now": now}).one())


def of_day(connection: Connection, for_members: bool, since: datetime, now: datetime) -> Standing:
    return Standing(*connection.execute(_OF_DAY, {"members": for_members, "since": since, "now": now}).one())


def by_run(connection: Connection, run_ids: Collection[str]) -> dict[str, Spent]:
    return {id: Spent(*figures) for id, *figures in connection.execute(_BY_RUN, {"ids": run_ids})}


def lately(connection: Connection, schedule_id: str, since: datetime) -> tuple[Spent, int]:
    """What a schedule has spent, and over how many runs. Those for each person count as their parent."""
    runs = func.count(func.coalesce(run.c.parent_id, charge.c.run_id).distinct())
    query = select(runs, *_SPENT).select_from(charge.outerjoin(run, run.c.id == charge.c.run_id))
    theirs = (charge.c.schedule_id == schedule_id, charge.c.at >= since, charge.c.dollars > 0)
    count, *figures = connection.execute(query.where(*theirs, charge.c.open_until.is_(None))).one()
    return Spent(*figures), count
