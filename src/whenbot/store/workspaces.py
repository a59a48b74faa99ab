"""Queries on what an owner has set for a workspace."""

from sqlalchemy import Connection, delete, insert, select

from whenbot.store.tables import workspace


def members_converse(connection: Connection, platform: str, id: str) -> bool:
    return bool(connection.scalar(select(workspace.c.members_converse).filter_by(platform=platform, id=id)))


def let_members_converse(connection: Connection, platform: str, id: str, allowed: bool) -> None:
    connection.execute(delete(workspace).filter_by(platform=platform, id=id))
    connection.execute(insert(workspace).values(platform=platform, id=id, members_converse=allowed))
