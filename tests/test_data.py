"""Pruning, backups, moving to PostgreSQL, and a database that cannot be written."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select

from tests.bot import Bot, id_in, on
from tests.cli import whenbot
from whenbot.config.errors import StoreUnavailable
from whenbot.config.settings import Settings
from whenbot.store import tables
from whenbot.store.copying import back_up, copy
from whenbot.store.database import Database
from whenbot.store.pruning import prune


@pytest.fixture
def sqlite(monkeypatch):
    monkeypatch.delenv("WHENBOT_DATABASE_URL", raising=False)


def everything(connection):
    return {table.name: set(connection.execute(select(table))) for table in tables.metadata.sorted_tables}


@on("slack")
async def test_pruning_removes_old_history_and_keeps_what_is_still_needed(stage, bot, model):
    await stage.command("member", "remind me in 1 hour to stretch")
    repeat = id_in(await stage.command("member", 'remind #eng every 2400 hours "tick"'))
    prompt = id_in(await stage.command("owner", "prompt every year on Feb 11 at 3:20pm: say hello"))
    await stage.command("member", f"run {repeat}")
    await bot.advance(hours=1)
    await bot.advance(hours=2399)
    await prune(bot.database, timedelta(days=90), bot.now)
    assert {schedule.id for schedule in await bot.stored()} == {repeat, prompt}
    assert await bot.outcomes() == ["succeeded"] * 2  # the prompt's last success, and today's post
    counts = [select(func.count()).select_from(table) for table in (tables.delivery, tables.place, tables.event)]
    assert await bot.database.read(lambda connection: list(map(connection.scalar, counts))) == [2, 2, 0]


@on("slack")
async def test_a_copy_holds_one_instant_of_a_database_that_is_being_written(stage, bot, tmp_path, monkeypatch):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.advance(hours=1)
    before, snapshot = await bot.database.read(everything), bot.database.snapshot

    class Interrupted:
        """A slot is claimed after the copy has begun to read."""

        def __enter__(self):
            self._inner = snapshot()
            connection = self._inner.__enter__()
            connection.execute(select(tables.approval)).all()
            asyncio.run(bot.database.write(bot.claimer._claim, bot.now + timedelta(hours=1)))
            return connection

        def __exit__(self, *error):
            return self._inner.__exit__(*error)

    with closing(Database(tmp_path / "copy.db")) as other:
        with monkeypatch.context() as patched:
            patched.setattr(bot.database, "snapshot", Interrupted)
            await copy(bot.database, other)
        assert await other.read(everything) == before != await bot.database.read(everything)


@on("slack")
async def test_a_backup_holds_every_row_and_needs_no_lock(stage, bot, tmp_path):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.advance(hours=1)
    before = await bot.database.read(everything)

    def back_up_in_mid_write(connection):
        connection.execute(tables.delivery.delete())
        asyncio.run(back_up(bot.database, tmp_path / "backup.db"))

    await bot.database.write(back_up_in_mid_write)
    with closing(Database(tmp_path / "backup.db")) as backup:
        assert await backup.read(everything) == before


def test_a_backup_is_private_restores_and_overwrites_nothing(monkeypatch):
    whenbot("add", "remind me in 1 hour to stretch")
    Path("restored").mkdir()
    assert whenbot("backup", "restored/whenbot.db").out.startswith("Saved 1 schedule")
    assert [(path.name, path.stat().st_mode & 0o077) for path in Path("restored").iterdir()] == [("whenbot.db", 0)]
    assert "already exists" in whenbot("backup", "restored/whenbot.db").err
    assert "Cannot write" in whenbot("backup", "nowhere/backup.db").err
    before = whenbot("list", "--json").out
    monkeypatch.setenv("WHENBOT_HOME", "restored")
    monkeypatch.delenv("WHENBOT_DATABASE_URL", raising=False)
    assert whenbot("list", "--json").out == before


def test_copy_database_moves_everything_once_and_only_from_a_stopped_bot(postgres, sqlite, monkeypatch):
    whenbot("add", "--name", "stretch", "remind me every hour to stretch 🚀")
    whenbot("run", "stretch")
    before = [json.loads(whenbot(what, "--json").out) for what in ("list", "history")]
    assert "WHENBOT_DATABASE_URL" in whenbot("copy-database").err
    monkeypatch.setenv("WHENBOT_DATABASE_URL", postgres.new_database())
    with closing(Database(Settings().sqlite_file)):
        assert "Stop the bot" in whenbot("copy-database").err
    assert whenbot("copy-database").out.startswith("Copied 1 schedule")
    assert [json.loads(whenbot(what, "--json").out) for what in ("list", "history")] == before
    assert "already holds" in whenbot("copy-database").err


def test_a_database_out_of_reach_is_named_without_its_password(monkeypatch, unused_tcp_port):
    monkeypatch.setenv("WHENBOT_DATABASE_URL", f"postgresql://me:hunter2@127.0.0.1:{unused_tcp_port}/bots")
    result = whenbot("list")
    assert (result.code, "bots" in result.err, "hunter2" in result.err) == (1, True, False)


async def test_processes_that_start_together_migrate_once_and_wake_each_other():
    location = Settings().database
    first, *others = await asyncio.gather(*(asyncio.to_thread(Database, location) for _ in range(3)))
    woken = asyncio.Queue()
    first.on_change(lambda: woken.put_nowait(None))
    watching = asyncio.create_task(first.watch())
    await woken.get()
    await others[0].change(lambda db: db.execute(tables.person.insert().values(platform="a", id="b", zone="UTC")))
    await asyncio.wait_for(woken.get(), 5)
    watching.cancel()
    await asyncio.wait([watching])
    for database in (first, *others):
        database.close()


@on("slack")
@pytest.mark.parametrize("trouble", ["locked", "full"])
async def test_a_locked_or_full_disk_loses_nothing(stage, sqlite, trouble):
    async with Bot(stage) as bot:
        for channel in ("eng", "support"):
            await stage.command("member", f'remind #{channel} in 1 hour "{"tick " * 700}"')
        bot.now += timedelta(hours=1)
        with closing(sqlite3.connect(bot.settings.sqlite_file, isolation_level=None)) as other:
            await bot.database.write(lambda db: db.exec_driver_sql("PRAGMA busy_timeout = 0").all())
            if trouble == "locked":
                other.execute("BEGIN IMMEDIATE")
            else:
                await bot.database.write(lambda db: db.exec_driver_sql("PRAGMA max_page_count = 1").all())
            with pytest.raises(StoreUnavailable, match=trouble):
                await bot.advance()
            refusal = await stage.command("member", f'remind me in 1 hour "{"keep " * 799}this"')
            assert "database" in refusal.text
            assert "keep this" in refusal.text
        await bot.database.write(lambda db: db.exec_driver_sql("PRAGMA max_page_count = 1000000").all())
        await bot.advance()
        assert (len(stage.posts("eng")), len(stage.posts("support")), await bot.outcomes()) == (1, 1, ["succeeded"] * 2)


@on("slack")
async def test_health_sees_a_run_that_nothing_takes_up(stage, bot):
    await stage.command("owner", "prompt in 1 hour: say hello")
    await bot.claimer.step(due := bot.now + timedelta(hours=1))
    assert await bot.operations.views.problems(due) == []
    assert "taken up" in (await bot.operations.views.problems(due + timedelta(minutes=2)))[0][1]


def test_health_says_what_is_overdue(monkeypatch):
    whenbot("add", "remind me in 1 second to stretch")
    assert whenbot("health") == (0, "All is well.\n", "")
    monkeypatch.setattr("whenbot.store.health._OVERDUE", timedelta(minutes=-1))
    assert whenbot("health")[:2] == (1, "Terminal (1): Overdue schedules. Is the bot running, and connected?\n")
