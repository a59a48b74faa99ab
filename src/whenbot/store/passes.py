"""Queries on sign-in links, sessions and API tokens. Only a digest of each secret is kept."""

from datetime import datetime

from sqlalchemy import Connection, delete, insert, or_, select

from whenbot.store.records import Pass
from whenbot.store.states import PassKind
from whenbot.store.tables import pass_


def add(connection: Connection, new: Pass) -> None:
    connection.execute(insert(pass_), vars(new))


def get(connection: Connection, kind: PassKind, digest: str, now: datetime) -> Pass | None:
    query = select(pass_).filter_by(kind=kind, digest=digest)
    query = query.where(or_(pass_.c.expires_at.is_(None), pass_.c.expires_at > now))
    return next(iter(Pass.all_of(connection.execute(query))), None)


def held(connection: Connection, kind: PassKind, holder: tuple[str, str] | None) -> list[Pass]:
    """Oldest first. `holder` is a platform and a person; None for everybody."""
    query = select(pass_).filter_by(kind=kind).order_by(pass_.c.created_at)
    return Pass.all_of(connection.execute(query.filter_by(platform=holder[0], person=holder[1]) if holder else query))


def remove(connection: Connection, digest: str) -> None:
    connection.execute(delete(pass_).filter_by(digest=digest))
