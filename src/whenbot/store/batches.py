"""Hands the database a whole batch as one JSON value.

One statement then does the work of hundreds, outside the interpreter's lock, while the event loop goes on sending.
"""

import json
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Dialect,
    Select,
    Text,
    TypeDecorator,
    bindparam,
    cast,
    literal,
    literal_column,
    select,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from whenbot.store.columns import microseconds


def each(name: str) -> Select[Any]:
    """The strings in the parameter `name`, for an IN."""
    return select(_item(_Strings, name))


def these(strings: Collection[str]) -> Select[Any]:
    """The same, for strings that are at hand."""
    return select(_Strings(literal(strings, _Batch)).table_valued("value").c.value)


def rows(name: str, columns: Iterable[Column[Any]]) -> Select[Any]:
    """The tuples in the parameter `name`, as rows with these columns."""
    item = _item(_Tuples, name)
    cells = (cast(_Cell(item, literal_column(str(n))), one.type).label(one.name) for n, one in enumerate(columns))
    return select(*cells)


def encoded(batch: Iterable[object]) -> str:
    """A parameter may be given in this form too."""
    return json.dumps(list(batch), default=microseconds, check_circular=False)


def _item(items: "type[_Portable]", name: str) -> ColumnElement[Any]:
    return items(bindparam(name, type_=_Batch)).table_valued("value").c.value


class _Batch(TypeDecorator[Iterable[object]]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Iterable[object] | None, dialect: Dialect) -> str:
        return value if isinstance(value, str) else encoded(value or ())


class _Portable(FunctionElement[Any]):
    name = "batch"
    sql: tuple[str, str]  # for SQLite, and for PostgreSQL


class _Strings(_Portable):
    inherit_cache = True
    sql = "json_each({})", "jsonb_array_elements_text(CAST({} AS jsonb))"


class _Tuples(_Portable):
    inherit_cache = True
    sql = "json_each({})", "jsonb_array_elements(CAST({} AS jsonb))"


class _Cell(_Portable):
    inherit_cache = True
    sql = "json_extract({}, '$[{}]')", "{} ->> {}"


@compiles(_Portable)
def _compile(element: _Portable, compiler: SQLCompiler, **options: Any) -> str:
    template = element.sql[compiler.dialect.name != "sqlite"]
    return template.format(*(compiler.process(argument, **options) for argument in element.clauses))
