"""Steers both databases' planners, since SQLite has no statistics and PostgreSQL's can be out of date."""

from typing import Any

from sqlalchemy import Boolean, Column, ColumnElement, Connection, Select, and_, false, func, select, true


def unindexed(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """All of them, in a form for which no index can be chosen."""
    return func.coalesce(and_(*conditions), false(), type_=Boolean) if conditions else true()


def has(correlated: Select[*tuple[Any, ...]]) -> ColumnElement[bool]:
    """EXISTS, asked row by row. Without an offset, PostgreSQL may read the whole of the other table first."""
    return correlated.offset(0).exists()


def has_more_than(connection: Connection, query: Select[*tuple[Any, ...]], rows: int) -> bool:
    return connection.execute(query.offset(rows).limit(1)).first() is not None


def each_value(column: Column[str]) -> Select[str]:
    """The few values of a column that an index begins with, in a look-up apiece."""
    other = column.table.alias().c[column.name]
    found = select(func.min(other).label("value")).cte(recursive=True)
    following = select(func.min(other)).where(other > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return select(found.c.value).where(found.c.value.is_not(None))
