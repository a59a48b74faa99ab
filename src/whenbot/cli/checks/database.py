"""Checks the database, its clock, and what its rows show to be overdue."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from whenbot.cli.checks.clock import check_clock
from whenbot.cli.checks.verdicts import limited, together, unchecked
from whenbot.cli.glance import glance
from whenbot.cli.guides import tokenless
from whenbot.cli.salvage import Salvage
from whenbot.config.errors import StoreUnavailable
from whenbot.platforms.guide import Finding, Verdict
from whenbot.store import health, places

T = TypeVar("T")

_SUBJECT = "Database"
_NOT_WRITABLE = "Give it to the bot's user, or set WHENBOT_HOME to another folder."
_FILE_MEND = "If it is damaged, stop the bot and put a backup in its place. Otherwise check WHENBOT_HOME."
_SERVER_MEND = "Check that the server is up, and the host, name, user and password in WHENBOT_DATABASE_URL."


async def check_database(found: Salvage) -> list[Finding]:
    if "WHENBOT_DATABASE_URL" in found.faults:
        return unchecked(_SUBJECT, "WHENBOT_DATABASE_URL")
    return await limited(_SUBJECT, _check(found.settings.database, tokenless(found.settings)))


async def _check(location: Path | str, unconnected: list[str]) -> list[Finding]:
    if isinstance(location, Path):
        if obstacle := _unwritable(location.absolute()):
            return [Finding(Verdict.PROBLEM, _SUBJECT, f"{obstacle} cannot be written to. {_NOT_WRITABLE}")]
        if not location.exists():
            return [Finding(Verdict.FINE, _SUBJECT, f"There is none yet. The bot will create {location}.")]
    state, has_rows = await _read(location, lambda connection: _state(connection, location))
    rest = (
        [limited("Schedules", _read(location, lambda connection: _schedules(connection, unconnected)))]
        if has_rows
        else []
    )
    if isinstance(location, str):
        rest.append(limited("Clock", check_clock("PostgreSQL", lambda: _read(location, _now))))
    return [state, *await together(rest)]


def _unwritable(file: Path) -> Path | None:
    folder = next(one for one in file.parents if os.path.exists(one))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        return folder
    return file if file.exists() and not os.access(file, os.W_OK) else None


def _state(connection: Connection, location: Path | str) -> tuple[Finding, bool]:
    """With whether its tables are those that this version reads."""
    name = str(location) if isinstance(location, Path) else f"PostgreSQL's {connection.engine.url.database}"
    scripts = ScriptDirectory(str(files("whenbot.store") / "migrations"))
    revision = MigrationContext.configure(connection).get_current_revision()
    verdict, text = Verdict.FINE, f"{name} is in order."
    if isinstance(location, Path) and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
        verdict, text = Verdict.PROBLEM, f"{name} is damaged. Stop the bot, and put a backup in its place."
    elif isinstance(location, str) and connection.scalar(select(func.pg_is_in_recovery())):
        verdict, text = Verdict.PROBLEM, f"{name} is a read-only standby. Point WHENBOT_DATABASE_URL at the primary."
    elif revision is None:
        text = f"{name} is empty. The bot will create its tables."
    elif revision not in {script.revision for script in scripts.walk_revisions()}:
        verdict, text = Verdict.PROBLEM, f"A newer Whenbot wrote {name}. Upgrade Whenbot."
    elif revision != scripts.get_current_head():
        verdict, text = Verdict.WARNING, f"An older Whenbot wrote {name}. Restart the bot, which brings it up to date."
    return Finding(verdict, _SUBJECT, text), verdict is Verdict.FINE and revision is not None


def _schedules(connection: Connection, unconnected: list[str]) -> list[Finding]:
    # With PostgreSQL, the token may be on another machine.
    verdict = Verdict.PROBLEM if connection.dialect.name == "sqlite" else Verdict.WARNING
    text = "They are active, but there is no token here to send them with. Run `whenbot init` to add it."
    return _overdue(connection) + [
        Finding(verdict, "Schedules", f"{platform.title()} ({count:,}): {text}")
        for platform, count in places.active_by_platform(connection).items()
        if platform in unconnected
    ]


def _overdue(connection: Connection) -> list[Finding]:
    mend = "`whenbot serve` sends what is due, and `whenbot history` shows why a run failed."
    return [
        Finding(Verdict.PROBLEM, "Schedules", f"{platform.title()} ({count:,}): {what} {mend}")
        for platform, what, count in health.problems(connection, _now(connection))
    ] or [Finding(Verdict.FINE, "Schedules", "Nothing is overdue or stuck.")]


def _now(connection: Connection) -> datetime:
    if connection.dialect.name == "sqlite":
        return datetime.now(UTC)
    now: datetime = connection.exec_driver_sql("SELECT clock_timestamp()").scalar_one()
    return now


async def _read(location: Path | str, query: Callable[[Connection], T]) -> T:
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            with glance(location) as connection:
                result = query(connection)
            outcome.set_result(result)
        except Exception as error:
            outcome.set_exception(error)

    # The process would wait at its exit for an executor's thread, however long a frozen server kept it.
    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wrap_future(outcome)
    except StoreUnavailable as error:
        raise StoreUnavailable(f"{error} {_FILE_MEND if isinstance(location, Path) else _SERVER_MEND}") from None
