"""Finds what a person is going back to: the schedule that they have just saved, or a post that they were sent."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from whenbot.platforms.posts import Post
from whenbot.store import schedules
from whenbot.store.deliveries import POST
from whenbot.store.records import Schedule
from whenbot.store.states import Deed, Status
from whenbot.store.tables import delivery, entry, run

SAVING = (Deed.CREATED, Deed.EDITED, Deed.MOVED)


class Saved(NamedTuple):
    schedule: Schedule
    at: datetime
    said_in: str | None


def last_saved(connection: Connection, platform: str, person: str, since: datetime) -> Saved | None:
    """None if it has since been cancelled, or has become someone else's."""
    query = select(*entry.c["schedule_id", "at", "said_in"]).filter_by(platform=platform, person=person)
    query = query.where(entry.c.deed.in_(SAVING)).order_by(entry.c.id.desc())
    if (last := connection.execute(query.limit(1)).first()) is None or last.at < since:
        return None
    for one in schedules.get_many(connection, [last.schedule_id]):
        if one.author == person and one.status is not Status.CANCELLED:
            return Saved(one, last.at, last.said_in)
    return None


_theirs = select(entry.c.id).where(entry.c.platform == bindparam("on"), entry.c.person == bindparam("who"))
# A form's save can be followed by its pause.
_newest = _theirs.order_by(entry.c.id.desc()).limit(2).correlate(None)
_MOVE_ON = update(entry).where(entry.c.id.in_(_newest), entry.c.said_in.is_not(None)).values(said_in=None)


def move_on(connection: Connection, platform: str, person: str) -> None:
    """They have begun on something else."""
    connection.execute(_MOVE_ON, {"on": platform, "who": person})


def post_with(connection: Connection, schedule_id: str, person: str, action: str) -> Post | None:
    """One that this schedule sent them with such a button, if the history still has it."""
    query = select(delivery.c.post_json).join(run).where(run.c.schedule_id == schedule_id, delivery.c.channel == person)
    stored = connection.scalar(query.where(delivery.c.post_json.contains(f'"{action}"', autoescape=True)).limit(1))
    return POST.validate_json(stored) if stored else None
