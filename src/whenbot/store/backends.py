"""The little that differs between SQLite and PostgreSQL.

Both have one writer at a time, so a transaction can read, decide and write with no race, by the same queries. A writer
needs about 0.1 ms for a message, which leaves the chat platforms' limits far the tighter.
"""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, make_url

AskWriter = Callable[[str], Awaitable[object]]

_POLL_SECONDS = 0.5
_LOCK = int.from_bytes(b"whenbot")
# A frozen process must let go of the lock well within a lease, whether or not it has read its last answer.
_SESSION = "SET idle_in_transaction_session_timeout = '5s'; SET tcp_user_timeout = '5s'; SET jit = off"
# Without these, a server that vanishes leaves its clients waiting for a quarter of an hour.
_NETWORK = {"connect_timeout": 5, "tcp_user_timeout": 30_000, "keepalives_idle": 10, "keepalives_interval": 5}


class Sqlite:
    begin_reading = "BEGIN"
    begin_writing = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        # Parameters are people's text, which must stay out of error messages and so out of logs.
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)), connect_args={"timeout": 30}, hide_parameters=True
        )

        @event.listens_for(self.engine, "connect")
        def configure(connection: sqlite3.Connection, _record: object) -> None:
            connection.isolation_level = None
            _use_wal(connection)
            for pragma in ("synchronous=FULL", "foreign_keys=ON", "temp_store=MEMORY"):
                connection.execute(f"PRAGMA {pragma}")

    def tell_others(self, connection: Connection) -> None:
        """They poll."""

    def clock_ahead(self, connection: Connection) -> timedelta:
        return timedelta()

    async def watch(self, ask_writer: AskWriter, changed: Callable[[], None]) -> None:
        seen = None
        while True:
            # This differs only once another connection has written.
            if (version := await ask_writer("PRAGMA data_version")) != seen:
                seen = version
                changed()
            await asyncio.sleep(_POLL_SECONDS)


def _use_wal(connection: sqlite3.Connection) -> None:
    try:
        connection.execute("PRAGMA journal_mode=WAL")
    except sqlite3.OperationalError:
        # Another process is switching the same new file. SQLite waits for its lock only at the start of a transaction.
        connection.executescript("BEGIN IMMEDIATE; COMMIT; PRAGMA journal_mode=WAL")


class Postgres:
    begin_reading = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
    begin_writing = f"SELECT pg_advisory_xact_lock({_LOCK})"

    def __init__(self, url: str) -> None:
        self._url = url
        parsed = make_url(url)
        self.name = f"the PostgreSQL database {parsed.database}"
        self.engine = create_engine(
            parsed.set(drivername="postgresql+psycopg"), connect_args=_NETWORK, pool_pre_ping=True, hide_parameters=True
        )

        @event.listens_for(self.engine, "connect")
        def configure(connection: sqlite3.Connection, _record: object) -> None:
            connection.execute(_SESSION)
            connection.commit()

    def tell_others(self, connection: Connection) -> None:
        connection.exec_driver_sql("NOTIFY whenbot")

    def clock_ahead(self, connection: Connection) -> timedelta:
        """How far the server's clock, which every process goes by, is ahead of this machine's."""
        theirs: datetime = connection.exec_driver_sql("SELECT clock_timestamp()").scalar_one()
        # Ours is read last, so that any error makes a post a moment late, and never early.
        return theirs - datetime.now(UTC)

    async def watch(self, ask_writer: AskWriter, changed: Callable[[], None]) -> None:
        import psycopg

        async with await psycopg.AsyncConnection.connect(self._url, autocommit=True, **_NETWORK) as connection:  # type: ignore[arg-type]
            await connection.execute("LISTEN whenbot")
            changed()
            async for _ in connection.notifies():
                changed()
