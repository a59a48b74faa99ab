"""Queries that read the audit trail."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, func, insert, select, update

from whenbot.store.columns import new_id
from whenbot.store.finding import SHARED, TO_A_CHANNEL
from whenbot.store.records import Entry
from whenbot.store.states import Deed
from whenbot.store.tables import entry, schedule

# Stands for the name of someone who stopped what was sent to them, since whom a schedule writes to is private.
RECIPIENT = "its recipient"
_by_a_recipient = entry.c.person_name == RECIPIENT


def listed(
    connection: Connection,
    where: dict[str, str],
    person: str,
    offset: int,
    limit: int | None,
    unreadable: Collection[str] = (),
) -> list[Entry]:
    """The newest first. `where` holds columns' values; `person` made the change, or it was about them.

    What was done to the `unreadable` schedules by their recipients is left out.
    """
    query = select(entry).filter_by(**where).order_by(entry.c.id.desc()).offset(offset).limit(limit)
    if person:
        query = query.where((entry.c.person == person) | entry.c.detail.contains(f"<@{person}>", autoescape=True))
    if unreadable:
        query = query.where(~(_by_a_recipient & entry.c.schedule_id.in_(unreadable)))
    return Entry.all_of(connection.execute(query))


def received(connection: Connection, where: dict[str, str], person: str) -> list[str]:
    """The schedules that this person has acted on as their recipient."""
    query = select(entry.c.schedule_id).filter_by(**where, person=person).where(_by_a_recipient)
    return list(connection.scalars(query.distinct()))


def last_pauses(connection: Connection, schedule_ids: Collection[str]) -> dict[str, Entry]:
    """By schedule, for those that have ever been paused."""
    paused = entry.c.schedule_id.in_(schedule_ids), entry.c.deed == Deed.PAUSED
    latest = select(func.max(entry.c.id)).where(*paused).group_by(entry.c.schedule_id).correlate(None)
    found = Entry.all_of(connection.execute(select(entry).where(entry.c.id.in_(latest))))
    return {one.schedule_id: one for one in found}


def last_edits(connection: Connection, schedule_ids: Collection[str]) -> dict[str, str]:
    """For each schedule that has been edited, the id of the latest such entry."""
    edits = entry.c.schedule_id.in_(schedule_ids), entry.c.deed.in_([Deed.EDITED, Deed.MOVED])
    query = select(entry.c.schedule_id, func.max(entry.c.id)).where(*edits).group_by(entry.c.schedule_id)
    return dict(connection.execute(query).all())


def repeat(connection: Connection, of: str, schedule_ids: Sequence[str]) -> None:
    """Gives other schedules the entry that one has just been given."""
    (latest,) = listed(connection, {"schedule_id": of}, "", 0, 1)
    connection.execute(insert(entry), [vars(latest) | {"id": new_id(), "schedule_id": id} for id in schedule_ids])


_untold = entry.c.untold.is_not(None)


def untold_since(connection: Connection, platform: str) -> dict[str, datetime]:
    """By workspace, the time of the oldest entry that its log channel has yet to hear of."""
    # Grouping in SQL would tempt SQLite to read the whole trail in the order of its workspaces.
    query = select(entry.c.workspace, entry.c.at).where(entry.c.platform == platform, _untold)
    return dict(sorted(connection.execute(query.order_by(entry.c.id).limit(1_000)).all(), reverse=True))


def take_untold(
    connection: Connection, platform: str, workspace: str, most: int
) -> tuple[dict[Deed, int], list[Entry]]:
    """Marks them as told. Of those that are news, gives how many there are of each deed, and the first few."""
    waiting = select(entry.c.id).where(entry.c.platform == platform, _untold).order_by(entry.c.id).correlate(None)
    ours = entry.c.id.in_(waiting), entry.c.workspace == workspace
    news = select(entry).join(schedule, schedule.c.id == entry.c.schedule_id).where(*ours, SHARED)
    news = news.where(entry.c.deed.not_in([Deed.CREATED, Deed.MOVED]) | TO_A_CHANNEL)
    counts = dict(connection.execute(news.with_only_columns(entry.c.deed, func.count()).group_by(entry.c.deed)).all())
    first = Entry.all_of(connection.execute(news.order_by(entry.c.id).limit(most)))
    connection.execute(update(entry).where(*ours).values(untold=None))
    return counts, first
