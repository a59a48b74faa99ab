"""Steers both databases' planners, since SQLite has no statistics and PostgreSQL's can be out of date."""

from functools import cache
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Connection, Select, Table, and_, false, func, select, true


def unindexed(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """All of them, in a form for which no index can be chosen."""
    return func.coalesce(and_(*conditions), false(), type_=Boolean) if conditions else true()


def has(correlated: Select[*tuple[Any, ...]]) -> ColumnElement[bool]:
    """EXISTS, asked row by row. Without an offset, PostgreSQL may read the whole of the other table first."""
    return correlated.offset(0).exists()


def has_more_than(connection: Connection, query: Select[*tuple[Any, ...]], rows: int) -> bool:
    return connection.execute(query.offset(rows).limit(1)).first() is not None


def platforms(connection: Connection, table: Table) -> list[str]:
    """Those in a table, in a look-up apiece. Its indexes begin with the platform, and are no use without one."""
    return list(connection.scalars(_platforms(table)))


@cache
def _platforms(table: Table) -> Select[str]:
    found = select(func.min(table.c.platform).label("name")).cte(recursive=True)
    following = select(func.min(table.c.platform)).where(table.c.platform > found.c.name).scalar_subquery()
    found = found.union_all(select(following).where(found.c.name.is_not(None)))
    return select(found.c.name).where(found.c.name.is_not(None))
