"""Opens the database, and runs transactions off the event loop."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError, DBAPIError, OperationalError

from whenbot.config.errors import SettingError, StoreUnavailable
from whenbot.store import watermarks
from whenbot.store.backends import Postgres, Sqlite
from whenbot.store.columns import new_id

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_MIGRATIONS = Path(__file__).parent / "migrations" / "versions"
_giving_way = ContextVar("giving_way", default=False)


def give_way() -> None:
    """From here on this task, and those that it starts, queue apart: a post waits behind one of their transactions."""
    _giving_way.set(True)


class Database:
    def __init__(self, location: Path | str) -> None:
        """`location` is a SQLite file or a PostgreSQL URL."""
        self._listeners: list[Callable[[], None]] = []
        self._clock_ahead = timedelta()
        try:
            self._backend = Sqlite(location) if isinstance(location, Path) else Postgres(location)
            with self._explained():
                self._connection = self._backend.engine.connect()
            self._write(_migrate, self._backend.name)
            self._clock_ahead = new_id.clock_ahead = self._write(self._backend.clock_ahead)
            self._write(watermarks.rewind)
        except OSError as error:
            raise SettingError(f"Cannot open {error.filename}: {error.strerror}. Check WHENBOT_HOME.") from None
        except DatabaseError as error:
            raise SettingError(
                f"Cannot open {self._backend.name}: {_cause(error)}. Move it or choose another."
            ) from None
        # There is one writer at a time, and a queue in front of it is quicker than its lock's sleeps.
        self._writer = ThreadPoolExecutor(1, "whenbot-write")
        self._readers = ThreadPoolExecutor(2, "whenbot-read")
        self._side_queues = {self._writer: asyncio.Lock(), self._readers: asyncio.Lock()}

    def now(self) -> datetime:
        """By the database's clock, so that machines agree on what is due and whose lease is over."""
        return datetime.now(UTC) + self._clock_ahead

    async def set_clock(self) -> None:
        self._clock_ahead = new_id.clock_ahead = await self.read(self._backend.clock_ahead)

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def transact() -> T:
            with self.snapshot() as connection:
                return query(connection, *args, **kwargs)

        return await self._run(self._readers, transact)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self._explained(), self._backend.engine.connect() as connection:
            connection.exec_driver_sql(self._backend.begin_reading)
            yield connection

    async def write(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(self._writer, lambda: self._write(query, *args, **kwargs))

    async def change(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A write that may give the engine something to do, in this process or any other."""

        def and_tell(connection: Connection) -> T:
            self._backend.tell_others(connection)
            return query(connection, *args, **kwargs)

        result = await self.write(and_tell)
        self.announce()
        return result

    def announce(self) -> None:
        for listener in self._listeners:
            listener()

    def on_change(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    async def watch(self) -> None:
        """Announces other processes' changes, until cancelled."""
        while True:
            try:
                await self._backend.watch(
                    lambda sql: asyncio.wrap_future(self._writer.submit(self._ask, sql)), self.announce
                )
            except Exception as error:
                # The duties' own passes report an unusable database, and their rounds go on meanwhile.
                log.debug("Not watching the database for a moment: %s", type(error).__name__)
                await asyncio.sleep(1)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._connection.close()
        self._backend.engine.dispose()

    async def _run(self, threads: ThreadPoolExecutor, transact: Callable[[], T]) -> T:
        if not _giving_way.get():
            return await asyncio.wrap_future(threads.submit(transact))
        async with self._side_queues[threads]:
            return await asyncio.wrap_future(threads.submit(transact))

    def _ask(self, sql: str) -> object:
        with self._connection.begin():
            return self._connection.exec_driver_sql(sql).scalar_one()

    def _write(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._explained(), self._connection.begin():
            # Locking before the first read is what keeps two processes from claiming the same row.
            self._connection.exec_driver_sql(self._backend.begin_writing)
            return query(self._connection, *args, **kwargs)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if isinstance(error, OperationalError) or error.connection_invalidated:
                raise StoreUnavailable(f"Cannot use {self._backend.name}: {_cause(error)}.") from None
            raise


def _cause(error: DBAPIError) -> str:
    return str(error.orig).partition("\n")[0].rstrip(".")


def _migrate(connection: Connection, name: str) -> None:
    # Importing Alembic would slow every command.
    newest = max(file.name for file in _MIGRATIONS.glob("*.py")).partition("_")[0]
    if inspect(connection).has_table("alembic_version"):
        stored = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if stored == newest:
            return
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "whenbot.store:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise SettingError(f"A newer Whenbot wrote {name}. Upgrade Whenbot to open it.") from None
