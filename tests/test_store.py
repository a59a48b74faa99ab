"""Opening the database."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import IntegrityError

from tests.cli import whenbot
from whenbot.config.errors import SettingError
from whenbot.config.settings import Settings
from whenbot.store.database import Database
from whenbot.store.tables import metadata


async def test_the_migrations_equal_the_tables():
    def differences(connection):
        # The full-text index differs between the databases, so only its migration describes it.
        options = {"include_name": lambda name, *_: not (name or "").startswith("note_search")}
        return compare_metadata(MigrationContext.configure(connection, opts=options), metadata)

    with closing(Database(Settings().database)) as database:
        assert await database.read(differences) == []


@pytest.mark.parametrize("column", ["kind", "status"])
def test_a_schedule_that_could_not_be_read_back_cannot_be_stored(column):
    whenbot("add", "remind me in 1 hour to stretch")
    with closing(Database(Settings().database)) as database, pytest.raises(IntegrityError):
        asyncio.run(database.write(lambda db: db.exec_driver_sql(f"UPDATE schedule SET {column} = 'other'")))


def test_the_files_are_private(tmp_path):
    with closing(Database(tmp_path / "new" / "whenbot.db")):
        assert {path.stat().st_mode & 0o077 for path in [tmp_path / "new", *tmp_path.glob("new/*")]} == {0}


def test_a_newer_schema_is_refused(tmp_path):
    Database(tmp_path / "whenbot.db").close()
    with closing(sqlite3.connect(tmp_path / "whenbot.db")) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SettingError, match="newer Whenbot"):
        Database(tmp_path / "whenbot.db")


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / "whenbot.db").write_text("my notes " * 100)
    with pytest.raises(SettingError, match="not a database"):
        Database(tmp_path / "whenbot.db")
    assert (tmp_path / "whenbot.db").read_text() == "my notes " * 100
