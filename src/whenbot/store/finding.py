"""Queries that pick schedules by place, author, kind, status and words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import JSON, ColumnElement, Connection, Select, and_, case, cast, func, or_, select, type_coerce

from whenbot.store import schedules
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import LIVE, Kind, Status
from whenbot.store.tables import place, schedule

_other = place.alias()
_its = select(_other.c.id).where(_other.c.schedule_id == schedule.c.id)
# It writes to someone other than its author.
SHARED = _its.where(_other.c.role != "sources", _other.c.id != schedule.c.author).exists()
TO_A_CHANNEL = _its.where(_other.c.role == "targets", ~_other.c.is_person).exists()


@dataclass(frozen=True)
class Filter:
    """A schedule must meet every part that is given."""

    platform: str = ""
    place: str = ""  # the id of a channel or person that it writes to
    author: str = ""
    kinds: tuple[Kind, ...] = ()
    statuses: tuple[Status, ...] = LIVE
    words: tuple[str, ...] = ()  # each in its id, name, description, text or what it watches
    shared: bool = False  # leaves out what people send only to themselves
    offset: int = 0
    limit: int | None = None

    @property
    def is_revealing(self) -> bool:
        """That a schedule meets it says something of its text or its place."""
        return bool(self.place or self.words)


@dataclass(frozen=True)
class Reader:
    """Has the database count and page by the rule of `rights.can_read`."""

    id: str
    channels: frozenset[str]
    abroad: bool  # may know of places on other platforms

    def clause(self) -> ColumnElement[bool]:
        known = case((_other.c.is_person, _other.c.id == self.id), else_=_other.c.id.in_(self.channels))
        at_home = _other.c.platform == schedule.c.platform
        hidden = at_home & ~known if self.abroad else ~at_home | ~known
        return (schedule.c.author == self.id) | ~_its.where(hidden).exists()


class Selection(NamedTuple):
    scope: Scope
    filter: Filter
    reader: Reader | None = None


class Author(NamedTuple):
    id: str
    name: str  # as last stored, since they may have left
    schedules: int
    orphaned: bool  # some were paused for one of the reasons asked about


def count(connection: Connection, among: Selection) -> int:
    return int(connection.execute(_select(connection, among, func.count())).scalar_one())


def ids(connection: Connection, among: Selection) -> list[str]:
    """The soonest first, and then those with no next slot."""
    order = (schedule.c.next_slot.nulls_last(), schedule.c.status.not_in(LIVE), schedule.c.created_at, schedule.c.id)
    query = _select(connection, among, schedule.c.id).order_by(*order)
    return list(connection.scalars(query.offset(among.filter.offset).limit(among.filter.limit)))


def listed(connection: Connection, among: Selection) -> list[Schedule]:
    return in_order(connection, ids(connection, among))


def in_order(connection: Connection, wanted: list[str]) -> list[Schedule]:
    """Less any that no longer exist."""
    found = {one.id: one for one in schedules.get_many(connection, wanted)}
    return [found[id] for id in wanted if id in found]


def channels(connection: Connection, among: Selection, leaving_out: str) -> dict[str, bool]:
    """Those that they name, less one author's schedules; and whether each was private when it was last checked."""
    query = _select(connection, among, place.c.id, func.max(case((place.c.private, 1), else_=0))).join(place)
    theirs = (schedule.c.author != leaving_out, place.c.platform == schedule.c.platform)
    query = query.where(*theirs, ~place.c.is_person, ~place.c.is_group).group_by(place.c.id)
    return {id: bool(private) for id, private in connection.execute(query)}


def authors(connection: Connection, among: Selection, reasons: tuple[str, ...]) -> list[Author]:
    orphaned = func.max(case((schedule.c.reason.in_(reasons), 1), else_=0))
    query = _select(connection, among, schedule.c.author, func.max(schedule.c.author_name), func.count(), orphaned)
    query = query.where(schedule.c.author != "").group_by(schedule.c.author)
    rows = connection.execute(query.order_by(orphaned.desc(), func.count().desc(), schedule.c.author))
    return [Author(id, name or id, number, bool(lost)) for id, name, number, lost in rows]


def _select(connection: Connection, among: Selection, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    query = select(*columns).select_from(schedule).where(*among.scope.clauses(), *_meets(connection, among.filter))
    return query.where(among.reader.clause()) if among.reader else query


def _meets(connection: Connection, filter: Filter) -> Iterator[ColumnElement[bool]]:
    yield from Scope(filter.platform or None, None, filter.author or None).clauses()
    yield schedule.c.status.in_(filter.statuses)
    if filter.kinds:
        yield schedule.c.kind.in_(filter.kinds)
    if filter.place:
        there = and_(_other.c.id.in_(filter.place.split()), _other.c.role != "sources")
        yield schedule.c.id.in_(select(_other.c.schedule_id).where(there))
    # SQLite stores JSON as text, and a cast would make a number of it.
    as_json = type_coerce if connection.dialect.name == "sqlite" else cast
    extras, options = (as_json(func.nullif(one, ""), JSON) for one in schedule.c["extras_json", "options_json"])
    parts = (
        *schedule.c["id", "name", "text"],
        extras["description"].as_string(),
        options["gate", "subjects"].as_string(),
    )
    for word in filter.words:
        # The databases may fold only ASCII letters.
        forms = {word} if word.isascii() else {word, word.lower(), word.title(), word.upper()}
        yield or_(*(part.icontains(form, autoescape=True) for part in parts for form in forms))
    if filter.shared:
        yield SHARED
