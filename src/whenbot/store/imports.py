"""Queries that let an import know the schedules that its rows stand for, and change many at once."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, func, or_, select, update

from whenbot.store import batches
from whenbot.store.records import Schedule
from whenbot.store.states import Deed, Outcome, RunStatus
from whenbot.store.tables import entry, gate_state, run, schedule

_later = schedule.alias()
_namesakes = select(_later.c.id).where(
    _later.c.name == schedule.c.name,
    # As an expression, or SQLite might search a whole workspace by its index, and not the one name.
    _later.c.platform + "" == schedule.c.platform,
    _later.c.workspace == schedule.c.workspace,
    _later.c.created_at > schedule.c.created_at,
)
# It outlives its history, or a file that still has its row would start it again.
LAST_OF_ITS_NAME = (schedule.c.name != "") & ~_namesakes.exists()
_WORDS = ("text", "options_json", "extras_json", "reason")
HAS_WORDS = or_(*(column != "" for column in schedule.c[_WORDS]))


def forget_words(connection: Connection, ids: Sequence[str]) -> None:
    """Leaves what a row is matched by: the name, rule and places, and who stopped it."""
    connection.execute(delete(gate_state).where(gate_state.c.schedule_id.in_(ids)))
    connection.execute(update(schedule).where(schedule.c.id.in_(ids)).values(dict.fromkeys(_WORDS, "")))


def skipped_ahead(connection: Connection, now: datetime) -> dict[str, list[datetime]]:
    """By schedule, the slots still to come that someone chose to skip, in order."""
    query = (
        select(run.c.schedule_id, run.c.slot)
        .where(run.c.slot > now, run.c.outcome == Outcome.SKIPPED)
        .order_by(run.c.slot)
    )
    slots: dict[str, list[datetime]] = {}
    for id, slot in connection.execute(query):
        slots.setdefault(id, []).append(slot)
    return slots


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
