"""Queries on the commitments that agents have noted."""

from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from whenbot.store.records import Task
from whenbot.store.states import Priority, TaskStatus
from whenbot.store.tables import task


def add(connection: Connection, new: Task) -> None:
    connection.execute(insert(task), vars(new))


def get(connection: Connection, id: str) -> Task | None:
    return next(iter(Task.all_of(connection.execute(select(task).filter_by(id=id)))), None)


def listed(connection: Connection, platform: str | None, workspace: str | None, closed: bool) -> list[Task]:
    """The most pressing first, and then the oldest. None is no limit."""
    where = {"platform": platform, "workspace": workspace, "status": None if closed else TaskStatus.OPEN}
    query = select(task).filter_by(**{column: value for column, value in where.items() if value is not None})
    return sorted(Task.all_of(connection.execute(query)), key=lambda one: (list(Priority).index(one.priority), one.id))


def close(connection: Connection, id: str, status: TaskStatus, now: datetime) -> None:
    connection.execute(update(task).filter_by(id=id).values(status=status, closed_at=now))
