"""Writes thousands of rows in one statement. A column that is the same in all of them is sent only once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Insert, Select, Table, cast, insert, literal, update

from whenbot.store import batches
from whenbot.store.columns import Words

Columns = dict[str, Sequence[Any]]  # the first is the key
Insertion = tuple[Insert, Mapping[str, object]]
_ROOM = 100_000  # kilobytes at most, taken as they are needed


@contextmanager
def roomy(connection: Connection) -> Iterator[None]:
    """In its usual 2 MB, SQLite writes out and reads back each page of an index many times over."""
    if connection.dialect.name != "sqlite":
        yield
        return
    usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
    connection.exec_driver_sql(f"PRAGMA cache_size = -{_ROOM}")
    try:
        yield
    finally:
        connection.exec_driver_sql(f"PRAGMA cache_size = {usual}")


def by_column(names: Sequence[str], records: Sequence[object]) -> Columns:
    return dict(zip(names, zip(*map(itemgetter(*names), map(vars, records)), strict=True), strict=True))


def insert_all(connection: Connection, table: Table, columns: Columns) -> None:
    connection.execute(*insertion(table, columns))


def insertion(table: Table, columns: Columns) -> Insertion:
    """All the work that needs no database, and so no lock."""
    if len(next(iter(columns.values()))) == 1:
        return insert(table), {name: cells[0] for name, cells in columns.items()}
    rows, same, parameters = _split(table, columns)
    rows = rows.add_columns(*(cast(literal(one, table.c[name].type), table.c[name].type) for name, one in same.items()))
    names = [*(name for name in columns if name not in same), *same]
    return insert(table).from_select(names, rows, include_defaults=False), parameters


def update_all(connection: Connection, table: Table, columns: Columns) -> None:
    rows, same, parameters = _split(table, columns)
    key, *others = rows.subquery().c
    values = {**same, **{one.name: one for one in others}}
    connection.execute(update(table).where(table.c[key.name] == key).values(values), parameters)


def _split(table: Table, columns: Columns) -> tuple[Select[Any], dict[str, object], Mapping[str, object]]:
    _, *others = columns.items()
    same = {name: cells[0] for name, cells in others if cells.count(cells[0]) == len(cells)}
    varying = [table.c[name] for name in columns if name not in same]
    cells = (map(" ".join, columns[one.name]) if isinstance(one.type, Words) else columns[one.name] for one in varying)
    return batches.rows("rows", varying), same, {"rows": batches.encoded(zip(*cells, strict=True))}
