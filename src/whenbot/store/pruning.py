"""Removes old history, and what else is no longer needed."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Column, Connection, Select, delete, or_, select

from whenbot.store import alerts, files, rollups
from whenbot.store.counting import day_of
from whenbot.store.database import Database
from whenbot.store.states import LIVE, Kind, Outcome, RunStatus, Trigger
from whenbot.store.tables import (
    alert,
    approval,
    charge,
    delivery,
    entry,
    event,
    gate_state,
    miss,
    once,
    pass_,
    place,
    remark,
    rollup,
    run,
    schedule,
    task,
)

_BATCH = 500  # short transactions, so that no post waits behind one
_REMEMBER = timedelta(days=2)  # Slack can deliver an event again for a day
_YEAR = timedelta(days=366)  # of the audit trail
_MONTH = timedelta(days=32)  # a budget's charges outlive even a shorter history


async def prune(database: Database, keep: timedelta, now: datetime) -> None:
    before = now - keep
    later = run.alias()
    # A live prompt reads from its last success, however long ago that was.
    superseded = select(later.c.id).where(
        later.c.schedule_id == run.c.schedule_id,
        later.c.person.is_not_distinct_from(run.c.person),
        later.c.outcome == Outcome.SUCCEEDED,
        later.c.trigger.not_in([Trigger.PREVIEW, Trigger.HEADS_UP]),
        later.c.id > run.c.id,
    )
    ended = select(schedule.c.id).where(schedule.c.id == run.c.schedule_id, schedule.c.status.not_in(LIVE))
    passing = or_(run.c.kind == Kind.MESSAGE, run.c.trigger.in_([Trigger.PREVIEW, Trigger.CONVERSATION]))
    spare = or_(passing, run.c.outcome != Outcome.SUCCEEDED, superseded.exists(), ended.exists())
    has_runs = select(run.c.id).where(run.c.schedule_id == schedule.c.id).exists()
    alerting = select(alert.c.run_id).where(alert.c.raised_at > now - alerts.STANDS_FOR)
    old = (run.c.status == RunStatus.DONE, run.c.finished_at < before, run.c.id.not_in(alerting))
    old_runs = select(run.c.id).where(*old, spare)
    old_notices = select(delivery.c.id).where(delivery.c.run_id.is_(None), delivery.c.finished_at < before)
    old_schedules = select(schedule.c.id).where(
        schedule.c.status.not_in(LIVE), schedule.c.changed_at < before, ~has_runs
    )
    await _remove(database, old_runs, delivery.c.run_id, miss.c.run_id, run.c.id, counted_at=now)
    await _remove(database, old_notices, delivery.c.id)
    await _remove(database, old_schedules, place.c.schedule_id, gate_state.c.schedule_id, schedule.c.id)
    await _remove(database, select(remark.c.id).where(remark.c.at < before), remark.c.id)
    old_charges = select(charge.c.id).where(charge.c.at < min(before, now - _MONTH))
    await _remove(database, old_charges, charge.c.id, counted_at=now)
    # Those of a whole workspace are few, and are kept for as long as trends can show them.
    ages = or_(rollup.c.day < day_of(now - _YEAR), (rollup.c.day < day_of(before)) & rollup.c.author.is_not(None))
    await _remove(database, select(rollup.c.id).where(rollup.c.day != rollups.ALL_TIME, ages), rollup.c.id)
    await _remove(database, select(task.c.id).where(task.c.closed_at < before), task.c.id)
    await _remove(database, select(entry.c.id).where(entry.c.at < min(before, now - _YEAR)), entry.c.id)
    await database.write(_forget, now)


async def _remove(
    database: Database, old: Select[Any], *columns: Column[Any], counted_at: datetime | None = None
) -> None:
    """Deletes the rows in which any of `columns` holds an id that `old` finds. The long search holds no lock."""

    def remove(connection: Connection, found: Sequence[str]) -> None:
        ids = connection.scalars(old.where(columns[-1].in_(found))).all()
        for source in rollups.SOURCES:
            if counted_at and source.table is columns[-1].table:
                rollups.count_ahead(connection, source, ids, counted_at)
        for column in columns:
            connection.execute(delete(column.table).where(column.in_(ids)))

    found = await database.read(lambda connection: connection.scalars(old).all())
    for start in range(0, len(found), _BATCH):
        await database.write(remove, found[start : start + _BATCH])


def _forget(connection: Connection, now: datetime) -> None:
    before = now - _REMEMBER
    connection.execute(delete(alert).where(alert.c.raised_at < now - alerts.STANDS_FOR))
    files.sweep(connection, before)
    connection.execute(delete(once).where(once.c.at < before))
    connection.execute(delete(pass_).where(pass_.c.expires_at < now))
    connection.execute(delete(event).where(event.c.seen_at < before))
    awaited = select(run.c.id).where(run.c.id == approval.c.run_id, run.c.status != RunStatus.DONE)
    connection.execute(delete(approval).where(approval.c.deadline < before, ~awaited.exists()))
