"""Finds the schedule that a person has just made or changed."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from whenbot.store import schedules
from whenbot.store.records import Schedule
from whenbot.store.states import Deed, Status
from whenbot.store.tables import entry


class Saved(NamedTuple):
    schedule: Schedule
    entry_id: str
    at: datetime


def last_saved(connection: Connection, platform: str, person: str, since: datetime) -> Saved | None:
    """None if it has since been cancelled, or has become someone else's."""
    query = select(*entry.c["schedule_id", "id", "at"]).filter_by(platform=platform, person=person)
    query = query.where(entry.c.deed.in_([Deed.CREATED, Deed.EDITED, Deed.MOVED])).order_by(entry.c.id.desc())
    if (last := connection.execute(query.limit(1)).first()) is None or last.at < since:
        return None
    for one in schedules.get_many(connection, [last.schedule_id]):
        if one.author == person and one.status is not Status.CANCELLED:
            return Saved(one, last.id, last.at)
    return None
