"""Queries on what agents remember."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, select, true

from whenbot.config.errors import BadInput
from whenbot.store import tables
from whenbot.store.records import Note
from whenbot.store.searching import ranked

MOST_NOTES = 10_000  # for one schedule in one circle
_BATCH = 10_000  # SQLite takes 32,766 parameters
_notes = tables.note


@dataclass(frozen=True)
class Shelf:
    platform: str
    workspace: str
    agent: str


def add(connection: Connection, note: Note) -> bool:
    """Whether it was not there already."""
    beside = _on(Shelf(note.platform, note.workspace, note.agent)) & _of(note.circle, note.schedule_id)
    held, same = connection.execute(
        select(func.count(), func.count().filter(_notes.c.text == note.text)).where(beside)
    ).one()
    if same:
        return False
    if held >= MOST_NOTES:
        raise BadInput(f"The memory is full, at {MOST_NOTES:,} notes, so this was not saved. An owner can forget some.")
    connection.execute(insert(_notes), vars(note))
    return True


def circles(connection: Connection, shelf: Shelf) -> list[str]:
    return sorted(connection.scalars(select(_notes.c.circle).where(_on(shelf)).distinct()))


def search(
    connection: Connection, shelf: Shelf, circles: Collection[str], own: tuple[str, str] | None, query: str, limit: int
) -> list[Note]:
    """Among the notes of those circles, and those of `own`: one circle and one schedule's id."""
    visible: ColumnElement[bool] = _notes.c.circle.in_(circles)
    if own:
        visible |= _of(*own)
    return ranked(connection, _on(shelf) & visible, query, limit)


def listed(
    connection: Connection, platform: str | None, workspace: str | None, query: str, limit: int | None
) -> list[Note]:
    filters = ((_notes.c.platform, platform), (_notes.c.workspace, workspace))
    among = and_(true(), *(column == value for column, value in filters if value is not None))
    return ranked(connection, among, query, limit)


def get(connection: Connection, id: str) -> Note | None:
    return next(iter(Note.all_of(connection.execute(select(_notes).where(_notes.c.id == id)))), None)


def forget(connection: Connection, ids: Collection[str]) -> int:
    every = list(ids)
    batches = (every[start : start + _BATCH] for start in range(0, len(every), _BATCH))
    return sum(connection.execute(delete(_notes).where(_notes.c.id.in_(batch))).rowcount for batch in batches)


def _on(shelf: Shelf) -> ColumnElement[bool]:
    return and_(
        _notes.c.platform == shelf.platform, _notes.c.workspace == shelf.workspace, _notes.c.agent == shelf.agent
    )


def _of(circle: str, schedule_id: str) -> ColumnElement[bool]:
    return and_(_notes.c.circle == circle, _notes.c.schedule_id == schedule_id)
