"""Queries on the alerts that routines have raised."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from whenbot.store.records import Run
from whenbot.store.tables import alert, run
from whenbot.store.turns import settled

# A model may never say that a matter is over, and its coming back must not go unreported for ever.
STANDS_FOR = timedelta(days=7)


def standing(connection: Connection, schedule_id: str, circle: str, now: datetime) -> dict[str, str]:
    """Each one's title, by its key. One whose run came to nothing has not been raised."""
    not_in_vain = select(run.c.id).where(run.c.id == alert.c.run_id, settled).exists()
    query = (
        select(alert)
        .filter_by(schedule_id=schedule_id, circle=circle)
        .where(alert.c.raised_at > now - STANDS_FOR, not_in_vain)
    )
    return {row.key: row.title for row in connection.execute(query.order_by(alert.c.raised_at))}


def record(
    connection: Connection, by: Run, circle: str, raised: Mapping[str, str], over: Collection[str], now: datetime
) -> None:
    connection.execute(delete(alert).filter_by(schedule_id=by.schedule).where(alert.c.key.in_([*raised, *over])))
    whose = {"schedule_id": by.schedule, "run_id": by.id, "circle": circle, "raised_at": now}
    for key, title in raised.items():
        connection.execute(insert(alert).values(key=key, title=title, **whose))
