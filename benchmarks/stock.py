"""Fills a database with schedules and a month of their history, by statements that make the rows themselves."""

import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import psycopg
from sqlalchemy import Connection, text

from benchmarks.running import Env, environment, location
from tests.postgres import Cluster
from tests.stages.discord.world import World
from tests.stages.slack.workspace import TEAM
from whenbot.store import rollups, watermarks
from whenbot.store.columns import microseconds
from whenbot.store.database import Database
from whenbot.timing import Viewpoint, read_phrase


class Tenant(NamedTuple):
    """Whose it all is."""

    platform: str
    workspace: str
    owner: str
    member: str
    sign: str  # begins each channel's id

    @property
    def channels(self) -> list[str]:
        return [f"{self.sign}{100_000 + n}" for n in range(_CHANNELS)]


# As in the tests' stand-ins.
SLACK = Tenant("slack", TEAM, "U0OWNER", "U0MEMBER", "C")
DISCORD = Tenant("discord", *map(World().ids.get, ("server", "owner", "member")), "800000000000")
TERMINAL = Tenant("terminal", "terminal", "me", "me", "#c")
BUSY = "b000003"  # the member's; a twentieth of all runs are its
RUNS_EACH = 10
_CHANNELS = 50
_MONTH = 30 * 86_400 * 10**6

_COUNTING = (
    "WITH RECURSIVE numbers(n) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {})"
)
# The member has 20 schedules and the owner 3 routines, whatever the size. Half of all have ended.
_SCHEDULES = f"""
    INSERT INTO schedule (id, platform, workspace, name, kind, text, rule_json, status, reason, next_slot, author,
        author_name, origin, typed_in_public, pings, needs_owner, confirmed, checked_at, options_json, extras_json,
        declined, failures, causes_told, version, created_at, changed_at)
    SELECT {{id_of_n}}, :platform, :workspace, '', kind, 'Reminder ' || n || ': standup in 5, bring your notes', :rule,
        status, '', CASE WHEN status = 'active' THEN :now + 3600000000 + (n * 7919 % 10007) * 60000000 END,
        CASE WHEN kind != 'message' THEN :owner WHEN n < 23 THEN :member ELSE 'U' || (n * 31 % 2003) END,
        'someone', '', false, '', false, '', :now, '', '', '', CASE WHEN n % 97 = 3 THEN 1 ELSE 0 END, '', 1,
        :now - {_MONTH} + n, :now - {_MONTH} + n
    FROM (
        SELECT n, CASE WHEN n < 3 THEN 'routine' WHEN n > 23 AND n % 20 < 2 THEN 'prompt' ELSE 'message' END AS kind,
            CASE WHEN n < 23 OR n % 2 = 0 AND n % 14 != 0 THEN 'active' WHEN n % 2 = 0 THEN 'paused'
                WHEN n % 10 = 1 THEN 'cancelled' ELSE 'finished' END AS status
        FROM numbers
    ) AS planned
"""
# A fifth are people's own reminders, which an admin cannot read.
_PLACES = f"""
    INSERT INTO place (schedule_id, position, role, platform, id, is_person, is_group, thread, name, private)
    SELECT id, 0, 'targets', platform,
        CASE WHEN own THEN author ELSE CAST(:sign AS TEXT) || (100000 + created_at % {_CHANNELS}) END, own, false, '',
        'bench', own
    FROM (SELECT id, platform, author, created_at, created_at % 5 = 4 AND kind = 'message' AS own FROM schedule) AS one
"""
_RUNS = """
    INSERT INTO run (id, schedule_id, platform, kind, "trigger", slot, status, outcome, reason, result, circle, gate,
        created_at, started_at, finished_at)
    SELECT {hex_of_at} || '00000000', owner, :platform, kind, CASE WHEN n % 101 = 0 THEN 'run_now' ELSE 'slot' END,
        CASE WHEN n % 101 != 0 THEN at END, 'done',
        CASE WHEN idle THEN 'skipped' WHEN n % 53 = 0 THEN 'failed' ELSE 'succeeded' END,
        CASE WHEN n % 53 = 0 THEN 'The channel is archived.' END,
        CASE WHEN kind != 'message' AND NOT idle THEN 'All is well.' END, CASE WHEN kind != 'message' THEN '' END,
        CASE WHEN idle THEN 'skip' END, at, CASE WHEN kind != 'message' THEN at + n % 997 * 300 END,
        at + 20000 + n % 997 * 900
    FROM (
        SELECT n, at, owner, kind, kind = 'routine' AND n % 7 != 0 AS idle
        FROM (SELECT n, :now - 60000000 - n * :gap AS at, {id_of_owner} AS owner FROM numbers LIMIT :runs) AS due
        CROSS JOIN schedule WHERE schedule.id = owner
    ) AS planned ORDER BY at
"""
_OWNER_OF_RUN = "CASE WHEN n % 20 = 0 THEN 3 WHEN n % 20 = 1 THEN n % 3 ELSE n * 7919 % :schedules END"
_REST = (
    """
    INSERT INTO delivery (id, run_id, platform, workspace, channel, is_person, thread, post_json, due_at, recovers,
        status, attempted_at, post_id, link, finished_at)
    SELECT run.id, run.id, :platform, :workspace, place.id, is_person, '',
        '{{"text": "Standup in 5"}}', created_at, false,
        CASE WHEN outcome = 'failed' THEN 'failed' ELSE 'sent' END, created_at, '1.2', 'https://bench.example/p12',
        finished_at
    FROM run CROSS JOIN place WHERE place.schedule_id = run.schedule_id AND gate IS NULL
    """,
    """
    INSERT INTO charge (id, run_id, schedule_id, for_members, at, input_tokens, output_tokens, dollars, assumed)
    SELECT id, id, schedule_id, false, created_at, 900, 80, 0.004, false FROM run WHERE result IS NOT NULL
    """,
    """
    INSERT INTO task (id, agent, platform, workspace, circle, schedule_id, author, title, priority, link, status,
        created_at)
    SELECT id, 'default', platform, workspace, '', '', author, text, 'medium', '',
        CASE WHEN id < 'b000010' THEN 'open' ELSE 'completed' END, created_at
    FROM schedule WHERE id < 'b000010' OR kind = 'prompt'
    """,
    """
    INSERT INTO note (id, agent, platform, workspace, circle, schedule_id, author, text, created_at)
    SELECT {hex_of_created_at} || '00000000', 'default', platform, workspace, '', id, author, text, created_at
    FROM schedule WHERE kind != 'message'
    """,
    """
    INSERT INTO entry (id, platform, workspace, schedule_id, person, person_name, deed, detail, at)
    SELECT {hex_of_created_at} || '00000000', platform, workspace, id, author, author_name, 'created', '', created_at
    FROM schedule
    """,
)


async def stocked(
    folder: Path, cluster: Cluster | None, schedules: int, runs_each: int = RUNS_EACH, tenant: Tenant = SLACK
) -> Env:
    """The settings of a new installation within the folder."""
    home, url = Path(tempfile.mkdtemp(dir=folder)), cluster.new_database() if cluster else ""
    await fill(location(env := environment(home, WHENBOT_DATABASE_URL=url)), schedules, runs_each, tenant)
    return env


async def fill(store: Path | str, schedules: int, runs_each: int = RUNS_EACH, tenant: Tenant = SLACK) -> None:
    with closing(Database(store)) as database:
        await database.write(_insert, schedules, runs_each, tenant)
        _analyse(store)
        while await database.write(_roll_up):
            pass
        _analyse(store)


def _insert(connection: Connection, schedules: int, runs_each: int, tenant: Tenant) -> None:
    now, runs = datetime.now(UTC).replace(microsecond=0), schedules * runs_each
    on_sqlite = connection.dialect.name == "sqlite"
    if on_sqlite:
        connection.exec_driver_sql("PRAGMA cache_size = -1000000")
    else:
        # Checking two million foreign keys one by one would take most of the time.
        connection.exec_driver_sql("SET LOCAL session_replication_role = replica")
    id_of = "'b' || substr(CAST(1000000 + {} AS TEXT), 2)".format
    names = {"id_of_n": id_of("n"), "id_of_owner": id_of(_OWNER_OF_RUN)}
    hex_of = ("printf('%013x', {})" if on_sqlite else "to_hex({})").format
    names |= {"hex_of_at": hex_of("at"), "hex_of_created_at": hex_of("created_at")}
    values = {"now": microseconds(now), "gap": _MONTH // runs, "schedules": schedules, "runs": runs}
    rule = read_phrase("every weekday at 9am", Viewpoint(now, UTC)).dumps()
    for statement in (_COUNTING.format(schedules) + _SCHEDULES, _PLACES, _COUNTING.format(runs) + _RUNS, *_REST):
        connection.execute(text(statement.format(**names)), {**values, **tenant._asdict(), "rule": rule})


def _roll_up(connection: Connection) -> bool:
    """What the engine would have done as the runs ended, a large batch at a time. Says whether there was any."""
    batches = [(one, watermarks.following(connection, one.table, "g", 20_000)) for one in rollups.SOURCES]
    for source, ids in batches:
        if ids:
            rollups.advance(connection, source, ids, datetime.now(UTC) + timedelta(minutes=1))
    return any(ids for _, ids in batches)


def _analyse(store: Path | str) -> None:
    """As PostgreSQL would soon do by itself. SQLite never does."""
    if isinstance(store, str):
        with psycopg.connect(store, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
