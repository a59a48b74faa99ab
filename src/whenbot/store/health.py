"""What is wrong just now, as far as the rows show."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Table, func, select

from whenbot.store import batches
from whenbot.store.deliveries import is_in
from whenbot.store.planning import platforms, unindexed
from whenbot.store.records import Schedule
from whenbot.store.states import DeliveryStatus as State
from whenbot.store.states import RunStatus, Status
from whenbot.store.tables import delivery, run, schedule

_OVERDUE = timedelta(minutes=1)
NOTICES_SHOWN_FOR = timedelta(days=7)
_UNSENT = is_in(State.EARLY, State.PENDING, State.SENDING, State.HELD)


def outbox(connection: Connection, now: datetime) -> dict[str, tuple[int, datetime]]:
    """By platform: how many posts are due and not yet sent, and when the oldest was due."""
    waiting = (delivery.c.platform.in_(platforms(connection, delivery)), _UNSENT, delivery.c.due_at <= now)
    query = select(delivery.c.platform, func.count(), func.min(delivery.c.due_at)).where(*waiting)
    return {name: (posts, oldest) for name, posts, oldest in connection.execute(query.group_by(delivery.c.platform))}


def problems(connection: Connection, now: datetime) -> list[tuple[str, str, int]]:
    """Each with its platform, and how many rows show it."""
    on = {table: table.c.platform.in_(platforms(connection, table)) for table in (schedule, run, delivery)}
    # A rate limit, or one failed attempt, is routine.
    stuck = (delivery.c.status == State.HELD, delivery.c.attempts > 1)
    notices = (
        delivery.c.status == State.FAILED,
        delivery.c.run_id.is_(None),
        delivery.c.due_at > now - NOTICES_SHOWN_FOR,
    )
    waiting = (run.c.status == RunStatus.QUEUED, run.c.reason.is_not(None))
    checks = (
        *((what, table, (), conditions) for what, table, conditions in _overdue(now, on[run])),
        ("Posts that keep failing:", delivery, (delivery.c.error,), stuck),
        ("Runs that are waiting to try again:", run, (run.c.reason,), waiting),
        ("Notices that could not be delivered this week:", delivery, (delivery.c.error,), notices),
    )
    return [
        (platform, " ".join([what, *cause]), count)
        for what, table, causes, conditions in checks
        for count, platform, *cause in connection.execute(
            select(func.count(), table.c.platform, *causes)
            .where(on[table], *conditions)
            .group_by(table.c.platform, *causes)
        )
    ]


def is_behind(connection: Connection, platform: str, now: datetime) -> bool:
    return any(
        connection.execute(select(table.c.id).where(table.c.platform == platform, *conditions).limit(1)).first()
        for _, table, conditions in _overdue(now, run.c.platform == platform)
    )


def overdue_among(connection: Connection, some: Collection[Schedule], now: datetime) -> set[str]:
    """The ids of those with a slot, run or post that is overdue."""
    found: set[str] = set()
    for platform in {one.platform for one in some}:
        for _, table, conditions in _overdue(now, run.c.platform == platform):
            query = select(schedule.c.id if table is schedule else run.c.schedule_id).distinct()
            query = query.join_from(delivery, run, delivery.c.run_id == run.c.id) if table is delivery else query
            theirs = query.selected_columns[0].in_(batches.each("ids"))
            query = query.where(table.c.platform == platform, theirs, *conditions)
            found.update(connection.scalars(query, {"ids": [one.id for one in some]}))
    return found


def _overdue(now: datetime, among: ColumnElement[bool]) -> list[tuple[str, Table, tuple[ColumnElement[bool], ...]]]:
    """`among` narrows the search for the runs that others may be waiting behind."""
    unsent = (_UNSENT, delivery.c.due_at < now - _OVERDUE)
    lane = func.coalesce(run.c.lane, run.c.schedule_id)
    alive = unindexed((run.c.status == RunStatus.WAITING) | (run.c.lease_until > now - _OVERDUE))
    running = select(lane).where(among, run.c.status.in_([RunStatus.RUNNING, RunStatus.WAITING]), alive)
    stranded = (
        run.c.status.in_([RunStatus.QUEUED, RunStatus.RUNNING]),
        func.coalesce(run.c.retry_at, run.c.created_at) < now - _OVERDUE,
        lane.not_in(running.correlate(None)),
        unindexed(run.c.parent_id.is_(None)),  # they take their turns
    )
    unclaimed = (schedule.c.status == Status.ACTIVE, schedule.c.next_slot < now - _OVERDUE)
    return [
        ("Overdue schedules. Is the bot running, and connected?", schedule, unclaimed),
        ("Runs that nothing has taken up for over a minute.", run, stranded),
        ("Posts over a minute late.", delivery, unsent),
    ]
