"""Steers both databases' planners, since SQLite has no statistics and PostgreSQL's can be out of date."""

from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, and_, case, false, func, literal, select, true

_MANY = 5_000


def unindexed(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """All of them, in a form for which no index can be chosen. As a CASE, SQLite stops at the first that fails."""
    return case((and_(*conditions), true()), else_=false()) if conditions else true()


def has(correlated: Select[*tuple[Any, ...]]) -> ColumnElement[bool]:
    """EXISTS, asked row by row. Without an offset, PostgreSQL may read the whole of the other table first."""
    return correlated.offset(0).exists()


def has_more_than(connection: Connection, query: Select[*tuple[Any, ...]], rows: int) -> bool:
    return connection.execute(query.offset(rows).limit(1)).first() is not None


def sweeping(connection: Connection, *indexed: ColumnElement[bool]) -> ColumnElement[bool]:
    """For a query that must read every row that meets these. For many, the table's own order is twice as quick."""
    many = indexed and has_more_than(connection, select(literal(1)).where(*indexed), _MANY)
    return unindexed(*indexed) if many else and_(true(), *indexed)


def read_in_order(connection: Connection) -> None:
    """Until the transaction ends. Expecting a short history, PostgreSQL would fetch all of a long one and sort it."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL enable_bitmapscan = off")


def platforms(connection: Connection, table: Table) -> list[str]:
    """Those in a table. Its indexes begin with the platform, and are no use without one."""
    return list(connection.scalars(_platforms(table)))


def each_value(column: ColumnElement[str], *where: ColumnElement[bool]) -> Select[str]:
    """The distinct values of a column that an index begins with, in a look-up apiece."""
    found = select(func.min(column).label("value")).where(*where).cte(recursive=True)
    following = select(func.min(column)).where(*where, column > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return select(found.c.value).where(found.c.value.is_not(None))


@cache
def _platforms(table: Table) -> Select[str]:
    return each_value(table.c.platform)
