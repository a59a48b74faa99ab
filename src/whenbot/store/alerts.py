"""Queries on the alerts that routines have raised."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from whenbot.store.tables import alert

# A model may never say that a matter is over, and its coming back must not go unreported for ever.
STANDS_FOR = timedelta(days=7)


def standing(connection: Connection, schedule_id: str, circle: str, now: datetime) -> dict[str, str]:
    """Each one's title, by its key."""
    query = select(alert).filter_by(schedule_id=schedule_id, circle=circle).where(alert.c.raised_at > now - STANDS_FOR)
    return {row.key: row.title for row in connection.execute(query.order_by(alert.c.raised_at))}


def record(
    connection: Connection,
    schedule_id: str,
    circle: str,
    raised: Mapping[str, str],
    over: Collection[str],
    now: datetime,
) -> None:
    connection.execute(delete(alert).filter_by(schedule_id=schedule_id).where(alert.c.key.in_([*raised, *over])))
    for key, title in raised.items():
        connection.execute(
            insert(alert).values(schedule_id=schedule_id, key=key, title=title, circle=circle, raised_at=now)
        )
