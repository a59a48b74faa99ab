"""Queries on what falls due: slots, heads-ups and the ends of pauses."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from sqlalchemy import (
    BigInteger,
    Connection,
    bindparam,
    case,
    func,
    or_,
    select,
    type_coerce,
    update,
)

from whenbot.store import batches
from whenbot.store.records import Schedule
from whenbot.store.schedules import HEADS_UP_AHEAD, load
from whenbot.store.states import Kind, Status
from whenbot.store.tables import schedule

_ACTIVE_THERE = (schedule.c.platform == bindparam("platform"), schedule.c.status == Status.ACTIVE)
_DUE = (
    select(schedule)
    .where(*_ACTIVE_THERE, schedule.c.next_slot <= bindparam("soon"))
    .where(
        or_(
            (schedule.c.kind == Kind.MESSAGE) & (schedule.c.options_json == ""),
            schedule.c.next_slot <= bindparam("now"),
        )
    )
    .order_by(schedule.c.next_slot, schedule.c.created_at)
    .limit(bindparam("limit"))
)
_EARLIEST = select(func.min(schedule.c.next_slot)).where(*_ACTIVE_THERE)
_slots = batches.rows("slots", schedule.c["id", "next_slot"]).subquery()
_ADVANCE = (
    update(schedule)
    .where(schedule.c.id == _slots.c.id)
    .values(
        next_slot=_slots.c.next_slot,
        heads_up_at=type_coerce(_slots.c.next_slot, BigInteger) - HEADS_UP_AHEAD,
        status=case((_slots.c.next_slot.is_(None), Status.FINISHED), else_=schedule.c.status),
    )
)


def due(connection: Connection, platform: str, now: datetime, soon: datetime, limit: int) -> list[Schedule]:
    """Those due by `now`, and plain messages due by `soon`."""
    return load(connection, _DUE, platform=platform, now=now, soon=soon, limit=limit)


def earliest_slot(connection: Connection, platform: str) -> datetime | None:
    earliest: datetime | None = connection.execute(_EARLIEST, {"platform": platform}).scalar_one()
    return earliest


_ALARMS = select(
    *(
        select(func.min(column))
        .where(schedule.c.platform == bindparam("platform"), column.is_not(None))
        .scalar_subquery()
        for column in schedule.c["heads_up_at", "resume_at"]
    )
)


def next_alarm(connection: Connection, platform: str) -> datetime | None:
    """When the next heads-up is due, or the next pause ends."""
    return min(filter(None, connection.execute(_ALARMS, {"platform": platform}).one()), default=None)


def reached(
    connection: Connection, alarm: Literal["heads_up_at", "resume_at"], platform: str, now: datetime, limit: int
) -> list[Schedule]:
    query = select(schedule).where(schedule.c.platform == platform, schedule.c[alarm] <= now)
    return load(connection, query.order_by(schedule.c[alarm]).limit(limit))


def advance(connection: Connection, next_slots: Iterable[tuple[str, datetime | None]]) -> None:
    """Moves each schedule to its next slot, or finishes it if it has none."""
    connection.execute(_ADVANCE, {"slots": next_slots})
