"""Queries on what the requests with an idempotency key have done."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from whenbot.store.tables import once


class Done(NamedTuple):
    request: str
    schedule_id: str
    run_id: str


def get(connection: Connection, key: str) -> Done | None:
    row = connection.execute(select(*once.c[Done._fields]).where(once.c.key == key)).first()
    return Done(*row) if row else None


def add(connection: Connection, key: str, done: Done, now: datetime) -> None:
    connection.execute(insert(once).values(key=key, at=now, **done._asdict()))
