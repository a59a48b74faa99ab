"""A form that is sent twice is saved once."""

import hashlib

from sqlalchemy import Connection

from whenbot.store import once
from whenbot.store.records import Schedule
from whenbot.web.site import Visit


class AlreadySaved(Exception):
    """Another sending got there first."""


def key_of(visit: Visit, *parts: str) -> str:
    return hashlib.sha256("\n".join([visit.held.holder, *parts]).encode(errors="replace")).hexdigest()


def note(connection: Connection, saved: Schedule, visit: Visit, key: str) -> None:
    if once.get(connection, key):
        raise AlreadySaved
    once.add(connection, key, once.Done("", saved.id, ""), visit.now)


async def saved_as(visit: Visit, key: str) -> str:
    """The schedule's id, if that form has been saved."""
    done = await visit.site.database.read(once.get, key)
    return done.schedule_id if done else ""
