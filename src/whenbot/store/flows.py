"""Queries on flows, of which every version is kept."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from whenbot.store.states import LIVE
from whenbot.store.tables import flow, schedule


class Version(NamedTuple):
    name: str
    version: int
    source: str


def save(connection: Connection, name: str, source: str, now: datetime) -> Version:
    """The same text again makes no new version."""
    newest = get(connection, name, None)
    if newest and newest.source == source:
        return newest
    saved = Version(name, newest.version + 1 if newest else 1, source)
    connection.execute(insert(flow).values(**saved._asdict(), saved_at=now))
    return saved


def get(connection: Connection, name: str, version: int | None) -> Version | None:
    """None asks for the newest."""
    query = select(*flow.c[Version._fields]).filter_by(name=name).order_by(flow.c.version.desc()).limit(1)
    row = connection.execute(query if version is None else query.filter_by(version=version)).first()
    return Version(*row) if row else None


def newest(connection: Connection) -> dict[str, int]:
    query = select(flow.c.name, func.max(flow.c.version)).group_by(flow.c.name).order_by(flow.c.name)
    return {row[0]: row[1] for row in connection.execute(query)}


def forget(connection: Connection, name: str) -> None:
    connection.execute(delete(flow).filter_by(name=name))


def users(connection: Connection, name: str) -> list[str]:
    """The ids of the live schedules that run it."""
    runs_it = schedule.c.options_json.contains(f'"flow":{{"flow":{{"name":"{name}"', autoescape=True)
    return list(connection.scalars(select(schedule.c.id).where(runs_it, schedule.c.status.in_(LIVE))))
