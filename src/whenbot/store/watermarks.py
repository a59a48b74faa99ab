"""Which rows of a table have been counted: those up to its watermark, but for a few exceptions on either side.

A straggler was unfinished when the watermark passed it. One above the watermark was counted ahead of it.
"""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, insert, select

from whenbot.store import batches, bulk
from whenbot.store.columns import new_id
from whenbot.store.planning import has
from whenbot.store.tables import metadata, straggler, watermark

_MARK = select(watermark.c.id).where(watermark.c.source == bindparam("source"))
_its = straggler.c.source == bindparam("source")
_given = straggler.c.id.in_(batches.each("ids"))
_EXCEPTIONS = select(straggler.c.id).where(_its)


def uncounted(connection: Connection, table: Table) -> set[str]:
    above = select(table.c.id).where(table.c.id > _mark(connection, table)).order_by(table.c.id)
    return set(connection.scalars(above)) ^ set(connection.scalars(_EXCEPTIONS, {"source": table.name}))


def uncounted_of(connection: Connection, table: Table, ids: Collection[str]) -> set[str]:
    mark = _mark(connection, table)
    exceptions = connection.scalars(_EXCEPTIONS.where(_given), {"source": table.name, "ids": ids})
    return {id for id in ids if id > mark} ^ set(exceptions)


def following(connection: Connection, table: Table, horizon: str, limit: int) -> list[str]:
    query = select(table.c.id).where(table.c.id > _mark(connection, table), table.c.id < horizon)
    return list(connection.scalars(query.order_by(table.c.id).limit(limit)))


def stragglers_now(
    connection: Connection, table: Table, is_final: ColumnElement[bool], now: datetime, limit: int
) -> list[str]:
    """Those that have since become final, or been removed."""
    unfinished = has(select(table.c.id).where(table.c.id == straggler.c.id, ~is_final))
    query = _EXCEPTIONS.where(straggler.c.id <= _mark(connection, table), ~unfinished).limit(limit)
    return list(connection.scalars(query, {"source": table.name, "now": now}))


def note_counted(connection: Connection, table: Table, ids: Collection[str]) -> None:
    _toggle(connection, table, set(ids))


def move(connection: Connection, table: Table, to: str, counted: Collection[str]) -> None:
    """Forwards only. `counted` are rows that have just been."""
    _set(connection, table, max(to, _mark(connection, table)), counted)


def rewind(connection: Connection) -> None:
    """If the clock has been set back, this process would make ids below a watermark."""
    first = new_id()
    for source in connection.scalars(select(watermark.c.source).where(watermark.c.id >= first)).all():
        _set(connection, metadata.tables[source], first, ())


def _set(connection: Connection, table: Table, to: str, counted: Collection[str]) -> None:
    """Each row that it passes, in either direction, becomes an exception or ceases to be one."""
    low, high = sorted([_mark(connection, table), to])
    passed = set(connection.scalars(select(table.c.id).where(table.c.id > low, table.c.id <= high)))
    # A row that was removed while it was an exception leaves nothing to remember.
    gone = ~has(select(table.c.id).where(table.c.id == straggler.c.id))
    between = (straggler.c.id > low, straggler.c.id <= high)
    _toggle(connection, table, passed ^ set(counted))
    connection.execute(delete(straggler).where(_its, *between, gone), {"source": table.name})
    connection.execute(delete(watermark).filter_by(source=table.name))
    connection.execute(insert(watermark).values(source=table.name, id=to))


def _toggle(connection: Connection, table: Table, ids: set[str]) -> None:
    dropping = delete(straggler).where(_its, _given).returning(straggler.c.id)
    if new := list(ids - set(connection.scalars(dropping, {"source": table.name, "ids": ids}))):
        bulk.insert_all(connection, straggler, {"id": new, "source": [table.name] * len(new)})


def _mark(connection: Connection, table: Table) -> str:
    mark: str | None = connection.scalar(_MARK, {"source": table.name})
    return mark or ""
