"""Reads the database as it is. Opening a `Database` would create it, migrate it and take the writers' lock."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, create_engine
from sqlalchemy.exc import DBAPIError

from whenbot.config.errors import StoreUnavailable
from whenbot.store.backends import Postgres


@contextmanager
def glance(location: Path | str) -> Iterator[Connection]:
    if isinstance(location, Path):
        # With mode=ro, SQLite would leave its -wal and -shm files behind.
        uri = f"{location.absolute().as_uri()}?mode=rw"
        engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True))
        name, begin = str(location), "PRAGMA query_only = ON"
    else:
        backend = Postgres(location)
        engine, name, begin = backend.engine, backend.name, backend.begin_reading
    try:
        with engine.connect() as connection:
            connection.exec_driver_sql(begin)
            yield connection
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        raise StoreUnavailable(f"Cannot use {name}: {cause}.") from None
    finally:
        engine.dispose()
