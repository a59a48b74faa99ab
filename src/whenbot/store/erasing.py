"""Queries that remove one person from the database. `whose` is a platform, perhaps a workspace, and that person."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, func, literal, or_, select, update

from whenbot.store import batches, files, rollups, runs, standing
from whenbot.store.schedules import Scope
from whenbot.store.states import Outcome, RunStatus, Status
from whenbot.store.tables import (
    alert,
    approval,
    delivery,
    entry,
    file,
    gate_state,
    miss,
    note,
    pass_,
    person,
    place,
    remark,
    run,
    schedule,
    task,
)

NOBODY = "someone erased"
_COUNTED_FOR = timedelta(hours=1)  # a remark, towards its speaker's limit
_given = batches.each("ids")


def stop_schedules(connection: Connection, whose: Scope) -> list[str]:
    """Gives their ids."""
    stopped = {"status": Status.CANCELLED, "next_slot": None, "heads_up_at": None, "resume_at": None}
    query = update(schedule).where(*whose.clauses()).values(stopped)
    return list(connection.scalars(query.returning(schedule.c.id)))


def naming(connection: Connection, whose: Scope) -> list[str]:
    """Other people's schedules that write to them, run for them or read their DM."""
    them = place.c.platform == whose.platform, place.c.id == whose.author, place.c.is_person
    others = (schedule.c.platform != whose.platform) | (schedule.c.author != whose.author)
    query = select(schedule.c.id).join(place).where(*them, others, *_in_workspace(schedule, whose))
    return list(connection.scalars(query.distinct()))


def runs_of(connection: Connection, whose: Scope) -> list[str]:
    """Those of their schedules and conversations, and others that were for them or drew on their DM."""
    them = whose.author
    about = or_(schedule.c.author == them, run.c.person == them, run.c.viewer == them, _holds(run.c.circle, whose))
    scheduled = select(run.c.id).join(schedule).where(*_within(schedule, whose), about)
    return list(connection.scalars(scheduled.union(select(run.c.id).where(standing.conversing(whose)))))


def remove_runs(connection: Connection, ids: Sequence[str], now: datetime) -> None:
    rollups.count_ahead(connection, rollups.RUNS, ids, now)
    _remove(connection, ids, delivery.c.run_id, miss.c.run_id, approval.c.run_id, alert.c.run_id, run.c.id)


def remove_schedules(connection: Connection, ids: Sequence[str], now: datetime) -> None:
    # One may have begun since the rest were removed.
    remove_runs(connection, connection.scalars(select(run.c.id).where(run.c.schedule_id.in_(ids))).all(), now)
    connection.execute(update(entry).where(entry.c.schedule_id.in_(ids)).values(detail="", untold=None))
    kept = (table.c.schedule_id for table in (note, task, alert, gate_state, place))
    _remove(connection, ids, *kept, schedule.c.id)


def notices_about(connection: Connection, whose: Scope, schedule_ids: Collection[str]) -> list[str]:
    query = select(delivery.c.id, delivery.c.post_json).where(*_within(delivery, whose), delivery.c.run_id.is_(None))
    wanted = set(schedule_ids)
    return [id for id, post in connection.execute(query) if not wanted.isdisjoint(re.findall(r"\w+", post))]


def deliveries_to(connection: Connection, whose: Scope) -> list[str]:
    query = select(delivery.c.id).where(*_within(delivery, whose), delivery.c.channel == whose.author)
    return list(connection.scalars(query))


def remove_deliveries(connection: Connection, ids: Sequence[str], now: datetime) -> None:
    """A run that was waiting for nothing else ends."""
    theirs = list(filter(None, connection.scalars(select(delivery.c.run_id).where(delivery.c.id.in_(ids)))))
    rollups.count_ahead(connection, rollups.RUNS, theirs, now)
    connection.execute(delete(delivery).where(delivery.c.id.in_(ids)))
    waits = select(delivery.c.id).where(delivery.c.run_id == run.c.id, delivery.c.finished_at.is_(None)).exists()
    ended = select(run.c.id).where(run.c.id.in_(theirs), run.c.status == RunStatus.DELIVERING, ~waits)
    runs.finish(connection, connection.scalars(ended).all(), Outcome.CANCELLED, f"It was for {NOBODY}.", now)


def remove_remarks(connection: Connection, whose: Scope, everywhere: bool, now: datetime) -> None:
    """The latest stay without their words, so that this resets no limit."""
    theirs = [remark.c.platform == whose.platform, remark.c.person == whose.author]
    if not everywhere:
        theirs.append(remark.c.conversation.in_(select(run.c.lane).where(standing.conversing(whose))))
    connection.execute(delete(remark).where(*theirs, remark.c.at <= now - _COUNTED_FOR))
    connection.execute(update(remark).where(*theirs).values(text="", conversation="", about="", cleared=True))


def remove_the_rest(connection: Connection, whose: Scope, everywhere: bool, now: datetime) -> None:
    them = whose.author
    for table in (note, task):
        known = (table.c.author == them) | _holds(table.c.circle, whose)
        connection.execute(delete(table).where(*_within(table, whose), known))
    connection.execute(delete(pass_).where(*_within(pass_, whose), pass_.c.person == them))
    about = approval.c.run_id.is_(None) & approval.c.details_json.contains(f'"{them}"', autoescape=True)
    connection.execute(delete(approval).where(*_within(approval, whose), (approval.c.decider == them) | about))
    trail = update(entry).where(*_within(entry, whose))
    connection.execute(trail.where(entry.c.person == them).values(person="", person_name=NOBODY))
    mentioned = trail.where(entry.c.detail.contains(f"<@{them}>", autoescape=True))
    connection.execute(mentioned.values(detail=func.replace(entry.c.detail, f"<@{them}>", NOBODY)))
    rollups.forget_author(connection, whose)
    files.sweep(connection, now, them)
    if everywhere:
        connection.execute(update(file).filter_by(person=them).values(person=""))
        connection.execute(delete(miss).filter_by(platform=whose.platform, author=them))
        connection.execute(delete(person).filter_by(platform=whose.platform, id=them))


def _remove(connection: Connection, ids: Sequence[str], *columns: Column[Any]) -> None:
    for column in columns:
        connection.execute(delete(column.table).where(column.in_(_given)), {"ids": ids})


def _within(table: Table, whose: Scope) -> list[ColumnElement[bool]]:
    return [table.c.platform == whose.platform, *_in_workspace(table, whose)]


def _in_workspace(table: Table, whose: Scope) -> list[ColumnElement[bool]]:
    return [] if whose.workspace is None else [table.c.workspace == whose.workspace]


def _holds(circle: ColumnElement[str], whose: Scope) -> ColumnElement[bool]:
    return (literal(" ") + circle + " ").contains(f" {whose.author} ", autoescape=True)
