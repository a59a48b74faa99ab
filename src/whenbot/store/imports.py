"""Queries that let an import change many schedules at once."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, func, or_, select

from whenbot.store import batches
from whenbot.store.records import Schedule
from whenbot.store.states import Deed, RunStatus
from whenbot.store.tables import entry, run, schedule


def retimed(connection: Connection) -> dict[str, datetime]:
    """When each schedule's rule was last edited, as far as the trail says."""
    edits = select(entry.c.schedule_id, func.max(entry.c.at)).where(entry.c.deed.in_([Deed.EDITED, Deed.MOVED]))
    return dict(connection.execute(edits.where(entry.c.detail.startswith("time")).group_by(entry.c.schedule_id)).all())


def at_rest(connection: Connection, read: Sequence[Schedule], now: datetime) -> set[str]:
    """The ids of those that are as they were read, with no slot due or skipped and no run under way."""
    seen = {one.id: (one.version, one.changed_at, one.next_slot) for one in read}
    busy = select(run.c.id).where(
        run.c.schedule_id == schedule.c.id, or_(run.c.status != RunStatus.DONE, run.c.slot > now)
    )
    query = select(*schedule.c["id", "version", "changed_at", "next_slot"]).where(
        schedule.c.id.in_(batches.each("ids"))
    )
    query = query.where(or_(schedule.c.next_slot.is_(None), schedule.c.next_slot > now), ~busy.exists())
    return {row[0] for row in connection.execute(query, {"ids": seen}) if row[1:] == seen[row[0]]}
