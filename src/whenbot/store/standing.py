"""Queries for a change in what one person may do: who has a grant, and what of theirs is under way."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, and_, select, update

from whenbot.store import batches
from whenbot.store.planning import unindexed
from whenbot.store.schedules import Scope
from whenbot.store.states import RunStatus, Status, Trigger
from whenbot.store.tables import USES_TOOLS, person, run, schedule

_live = run.c.status.in_([status for status in RunStatus if status is not RunStatus.DONE])


def granted(connection: Connection, platform: str) -> list[str]:
    return list(connection.scalars(select(person.c.id).filter_by(platform=platform, granted=True).order_by("id")))


def busy(connection: Connection, schedule_ids: Collection[str]) -> set[str]:
    """Those that have a live run."""
    query = select(run.c.schedule_id).where(run.c.schedule_id.in_(batches.each("ids")), _live)
    return set(connection.scalars(query, {"ids": schedule_ids}))


def active(connection: Connection, whose: Scope, only_tools: bool) -> list[str]:
    query = select(schedule.c.id).where(*_theirs(whose, only_tools))
    return list(connection.scalars(query.where(unindexed(schedule.c.status == Status.ACTIVE))))


def live_runs(connection: Connection, whose: Scope, only_tools: bool) -> list[str]:
    """Of their schedules, and of their conversations."""
    scheduled = run.c.schedule_id.in_(select(schedule.c.id).where(*_theirs(whose, only_tools)))
    query = select(run.c.id).where(run.c.platform == whose.platform, _live, scheduled | conversing(whose))
    return list(connection.scalars(query))


def conversing(whose: Scope) -> ColumnElement[bool]:
    """For the runs that answer this person."""
    theirs = and_(run.c.platform == whose.platform, run.c.trigger == Trigger.CONVERSATION, run.c.person == whose.author)
    if whose.workspace is None:
        return theirs
    return theirs & run.c.talk_json.contains(f'"workspace":"{whose.workspace}"', autoescape=True)


def keep_paused(connection: Connection, whose: Scope, only_tools: bool) -> None:
    """So that none starts again by itself."""
    connection.execute(update(schedule).where(*_theirs(whose, only_tools)).values(resume_at=None))


def drop_reason(connection: Connection, whose: Scope, reason: str) -> None:
    """Those paused for it stay paused, as if by hand."""
    connection.execute(update(schedule).where(*whose.clauses(), schedule.c.reason == reason).values(reason=""))


def _theirs(whose: Scope, only_tools: bool) -> list[ColumnElement[bool]]:
    return [*whose.clauses(), unindexed(USES_TOOLS)] if only_tools else whose.clauses()
