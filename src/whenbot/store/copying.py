"""Copies one database into another, as it stood at one instant."""

import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, insert, select

from whenbot.config.errors import BadInput
from whenbot.store import schedules, searching
from whenbot.store.database import Database
from whenbot.store.tables import file, metadata

_BATCH = 1_000


async def copy(source: Database, destination: Database) -> int:
    """All or nothing. Says how many schedules there are."""

    def fill(connection: Connection) -> int:
        if _count(connection):
            raise BadInput("That database already holds schedules, so I have copied nothing. Choose an empty one.")
        with source.snapshot() as snapshot:
            for table in metadata.sorted_tables:
                connection.execute(table.delete())
                batch = 1 if table is file else _BATCH
                for rows in snapshot.execute(select(table).execution_options(yield_per=batch)).mappings().partitions():
                    connection.execute(insert(table), [dict(row) for row in rows])
        return _count(connection)

    return await destination.write(fill)


async def back_up(source: Database, path: Path) -> int:
    """Into a SQLite file, whichever kind the source is. The file appears only once it is whole."""
    if path.exists():
        raise BadInput(f"{path} already exists. Choose another name, or remove it first.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (partial := Path(folder, path.name)).touch(0o600)
            written = await source.read(_write_out, partial)
            with closing(Database(partial)) as destination:
                count = await (destination.write(_finish) if written else copy(source, destination))
            partial.rename(path)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    return count


def _write_out(connection: Connection, path: Path) -> bool:
    """SQLite can copy itself, many times as fast as row by row. Says whether it has."""
    if on_sqlite := connection.dialect.name == "sqlite":
        connection.exec_driver_sql("COMMIT")  # VACUUM takes a snapshot of its own
        connection.exec_driver_sql("VACUUM INTO ?", (str(path.absolute()),))
    return on_sqlite


def _finish(connection: Connection) -> int:
    searching.purge(connection)
    return _count(connection)


def _count(connection: Connection) -> int:
    return schedules.count(connection, schedules.Scope(), ended=True)
