"""Queries on what the platform last said of authors' rights, and on which schedules need it said again."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, select, update

from whenbot.store.planning import unindexed
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope, load, replace_places, set_columns
from whenbot.store.states import LIVE, Status
from whenbot.store.tables import place, schedule

_FACTS = ("workspace", "author_name", "pings", "needs_owner", "checked_at")
_WILL_RESUME = schedule.c.resume_at.is_not(None) & unindexed(schedule.c.status == Status.PAUSED)


def unchecked(connection: Connection, platform: str, before: datetime, limit: int) -> list[Schedule]:
    """Those that ask for a check of their author's rights, or else any that may fire and have had none since."""
    # In this order, those that one check can settle come together.
    ours = select(schedule).join(place).where(schedule.c.platform == platform, place.c.position == 0)
    ours = ours.order_by(place.c.id, schedule.c.author).limit(limit)
    asking = ours.where(schedule.c.status.in_(LIVE), schedule.c.checked_at.is_(None))
    stale = ours.where(schedule.c.status == Status.ACTIVE, schedule.c.checked_at < before)
    resting = ours.where(_WILL_RESUME, unindexed(schedule.c.checked_at < before))
    return load(connection, asking) or load(connection, stale) or load(connection, resting)


def set_facts(connection: Connection, of: Sequence[Schedule], checked: Schedule) -> list[str]:
    """Gives these schedules what a check found. Returns their ids, less any that were edited meanwhile."""
    versions = {one.id: one.version for one in of}
    current = connection.execute(select(schedule.c.id, schedule.c.version).where(schedule.c.id.in_(versions)))
    if ids := [id for id, version in current if versions[id] == version]:
        set_columns(connection, ids, **{fact: getattr(checked, fact) for fact in _FACTS})
        replace_places(connection, [checked.but(id=id) for id in ids])
    return ids


def ask_for_check(connection: Connection, scope: Scope, channel: str) -> None:
    which = [*scope.clauses(), (schedule.c.status == Status.ACTIVE) | _WILL_RESUME]
    if channel:
        which = [schedule.c.id.in_(select(place.c.schedule_id).where(place.c.id == channel)), unindexed(*which)]
    connection.execute(update(schedule).where(*which).values(checked_at=None))
