"""Queries on stored questions."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from whenbot.store.records import Approval
from whenbot.store.tables import approval


def add(connection: Connection, question: Approval) -> None:
    connection.execute(insert(approval), vars(question))


def get(connection: Connection, id: str) -> Approval | None:
    return next(iter(Approval.all_of(connection.execute(select(approval).where(approval.c.id == id)))), None)


def of_run(connection: Connection, run_id: str) -> list[Approval]:
    return Approval.all_of(connection.execute(select(approval).filter_by(run_id=run_id)))


def withdraw(connection: Connection, run_ids: Collection[str]) -> None:
    connection.execute(delete(approval).where(approval.c.run_id.in_(run_ids)))


def extend(connection: Connection, id: str, deadline: datetime) -> None:
    connection.execute(update(approval).filter_by(id=id).values(deadline=deadline))


def newest_open(connection: Connection, platform: str, decider: str, subject: str, now: datetime) -> Approval | None:
    query = select(approval).filter_by(platform=platform, decider=decider, subject=subject, answer=None)
    query = query.where(approval.c.deadline > now).order_by(approval.c.id.desc()).limit(1)
    return next(iter(Approval.all_of(connection.execute(query))), None)


def answer(connection: Connection, id: str, given: str, now: datetime) -> bool:
    """Whether this is the one answer: the first, and in time."""
    query = update(approval).where(approval.c.id == id, approval.c.answer.is_(None), approval.c.deadline > now)
    return bool(connection.execute(query.values(answer=given)).rowcount)


def revise(connection: Connection, id: str, details_json: str) -> bool:
    """Whether it was still unanswered."""
    query = update(approval).where(approval.c.id == id, approval.c.answer.is_(None))
    return bool(connection.execute(query.values(details_json=details_json)).rowcount)
