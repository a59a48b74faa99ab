"""Queries that let an import know the schedules that its rows stand for, and change many at once."""

from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter

from sqlalchemy import Connection, delete, func, or_, select, update

from whenbot.store import batches, schedules
from whenbot.store.planning import sweeping, unindexed
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope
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
_SPACES = list(filter(str.isspace, map(chr, range(0x3001))))  # the last is the ideographic space
# A row's text may be filled in from a saved prompt, or have lost the spaces around it.
_IN_OTHER_WORDS = or_(
    schedule.c.options_json != "",
    *(func.substr(schedule.c.text, at, 1).in_(_SPACES) for at in (1, func.length(schedule.c.text))),
    schedule.c.text.contains("\r"),
)
_given = batches.each("ids")


def candidates(connection: Connection, scope: Scope, names: Collection[str], texts: Collection[str]) -> list[Schedule]:
    """Anyone's with these names, and the scope's unnamed that a row with such a text may stand for. Oldest first."""
    anyones = unindexed(*Scope(scope.platform, scope.workspace).clauses())
    named = select(schedule.c.id).where(schedule.c.name.in_(batches.these(names)), anyones)
    alike = unindexed(schedule.c.name == "", schedule.c.text.in_(batches.these(texts)) | _IN_OTHER_WORDS)
    unnamed = select(schedule.c.id).where(sweeping(connection, *scope.clauses()), alike)
    ids = [*connection.scalars(named), *(connection.scalars(unnamed) if texts else ())]
    return sorted(schedules.get_many(connection, ids), key=attrgetter("created_at"))


def forget_words(connection: Connection, ids: Sequence[str]) -> None:
    """Leaves what a row is matched by: the name, rule and places, and who stopped it."""
    connection.execute(delete(gate_state).where(gate_state.c.schedule_id.in_(ids)))
    connection.execute(update(schedule).where(schedule.c.id.in_(ids)).values(dict.fromkeys(_WORDS, "")))


def skipped_ahead(connection: Connection, ids: Collection[str], now: datetime) -> dict[str, list[datetime]]:
    """By schedule, the slots still to come that someone chose to skip, in order."""
    query = (
        select(run.c.schedule_id, run.c.slot)
        .where(run.c.schedule_id.in_(_given), run.c.slot > now, run.c.outcome == Outcome.SKIPPED)
        .order_by(run.c.slot)
    )
    slots: dict[str, list[datetime]] = {}
    for id, slot in connection.execute(query, {"ids": ids}):
        slots.setdefault(id, []).append(slot)
    return slots


def retimed(connection: Connection, ids: Collection[str]) -> dict[str, datetime]:
    """When each schedule's rule was last edited, as far as the trail says."""
    edits = entry.c.schedule_id.in_(_given), entry.c.deed.in_([Deed.EDITED, Deed.MOVED])
    query = select(entry.c.schedule_id, func.max(entry.c.at)).where(*edits, entry.c.detail.startswith("time"))
    return dict(connection.execute(query.group_by(entry.c.schedule_id), {"ids": ids}).all())


def at_rest(connection: Connection, read: Sequence[Schedule], now: datetime) -> set[str]:
    """The ids of those that are as they were read, with no slot due or skipped and no run under way."""
    seen = {one.id: (one.version, one.changed_at, one.next_slot) for one in read}
    busy = select(run.c.id).where(
        run.c.schedule_id == schedule.c.id, or_(run.c.status != RunStatus.DONE, run.c.slot > now)
    )
    query = select(*schedule.c["id", "version", "changed_at", "next_slot"]).where(schedule.c.id.in_(_given))
    query = query.where(or_(schedule.c.next_slot.is_(None), schedule.c.next_slot > now), ~busy.exists())
    return {row[0] for row in connection.execute(query, {"ids": seen}) if row[1:] == seen[row[0]]}
