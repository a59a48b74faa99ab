"""Queries on the files that posts carry. Platforms' links expire, so the content is kept here."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, select

from whenbot.platforms.posts import File
from whenbot.store.deliveries import POST
from whenbot.store.extras import Extras
from whenbot.store.states import LIVE
from whenbot.store.tables import delivery, file, schedule


def add(connection: Connection, name: str, content: bytes, person: str, now: datetime) -> File:
    id = hashlib.sha256(content).hexdigest()[:32]
    connection.execute(delete(file).filter_by(id=id))
    connection.execute(insert(file).values(id=id, content=content, size=len(content), person=person, stored_at=now))
    return File(id, name, len(content))


def with_content(connection: Connection, files: Sequence[File]) -> tuple[File, ...]:
    """Any that is no longer stored is left out."""
    query = select(file.c.id, file.c.content).where(file.c.id.in_([one.id for one in files]))
    contents = dict(connection.execute(query).all())
    return tuple(replace(one, content=contents[one.id]) for one in files if one.id in contents)


def size_stored_by(connection: Connection, person: str) -> int:
    return int(connection.scalar(select(func.sum(file.c.size)).filter_by(person=person)) or 0)


def sweep(connection: Connection, before: datetime, person: str | None = None, of_ended: bool = False) -> None:
    """Removes the older files that no schedule or waiting post carries."""
    old = select(file.c.id).where(file.c.stored_at <= before)
    if not (spare := set(connection.scalars(old if person is None else old.filter_by(person=person)))):
        return
    extras = select(schedule.c.extras_json).where(schedule.c.extras_json.contains('"files":'))
    extras = extras.where(schedule.c.status.in_(LIVE)) if of_ended else extras
    spare -= {one.id for stored in connection.scalars(extras) for one in Extras.loads(stored).files}
    posts = select(delivery.c.post_json).where(delivery.c.finished_at.is_(None))
    spare -= {one.id for stored in connection.scalars(posts) for one in POST.validate_json(stored).files}
    connection.execute(delete(file).where(file.c.id.in_(spare)))
