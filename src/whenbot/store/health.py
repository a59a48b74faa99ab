"""What is wrong just now, as far as the rows show."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select

from whenbot.store.deliveries import is_in
from whenbot.store.states import DeliveryStatus as State
from whenbot.store.states import RunStatus
from whenbot.store.tables import delivery, run, schedule

_OVERDUE = timedelta(minutes=1)
NOTICES_SHOWN_FOR = timedelta(days=7)


def problems(connection: Connection, now: datetime) -> list[tuple[str, str, int]]:
    """Each with its platform, and how many rows show it."""
    unsent = (is_in(State.EARLY, State.PENDING, State.SENDING, State.HELD), delivery.c.due_at < now - _OVERDUE)
    # A rate limit, or one failed attempt, is routine.
    stuck = (delivery.c.status == State.HELD, delivery.c.attempts > 1)
    notices = (
        delivery.c.status == State.FAILED,
        delivery.c.run_id.is_(None),
        delivery.c.due_at > now - NOTICES_SHOWN_FOR,
    )
    waiting = (run.c.status == RunStatus.QUEUED, run.c.reason.is_not(None))
    lane = func.coalesce(run.c.lane, run.c.schedule_id)
    alive = (run.c.status == RunStatus.RUNNING) & (run.c.lease_until > now - _OVERDUE)
    running = select(lane).where(alive | (run.c.status == RunStatus.WAITING))
    stranded = (
        run.c.status.in_([RunStatus.QUEUED, RunStatus.RUNNING]),
        func.coalesce(run.c.retry_at, run.c.created_at) < now - _OVERDUE,
        lane.not_in(running.correlate(None)),
        run.c.parent_id.is_(None),  # they take their turns
    )
    checks = (
        (
            "Overdue schedules. Is the bot running, and connected?",
            schedule,
            (),
            (schedule.c.next_slot < now - _OVERDUE,),
        ),
        ("Runs that nothing has taken up for over a minute.", run, (), stranded),
        ("Posts over a minute late.", delivery, (), unsent),
        ("Posts that keep failing:", delivery, (delivery.c.error,), stuck),
        ("Runs that are waiting to try again:", run, (run.c.reason,), waiting),
        ("Notices that could not be delivered this week:", delivery, (delivery.c.error,), notices),
    )
    return [
        (platform, " ".join([what, *cause]), count)
        for what, table, causes, conditions in checks
        for count, platform, *cause in connection.execute(
            select(func.count(), table.c.platform, *causes).where(*conditions).group_by(table.c.platform, *causes)
        )
    ]
