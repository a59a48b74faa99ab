"""Queries that pick schedules by place, author, kind, status and words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Select,
    and_,
    case,
    cast,
    func,
    or_,
    select,
    type_coerce,
)
from sqlalchemy.sql.base import ReadOnlyColumnCollection

from whenbot.store import batches, schedules
from whenbot.store.planning import has, sweeping, unindexed
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import LIVE, Kind, Status
from whenbot.store.tables import USES_TOOLS, place, schedule

_other = place.alias()
_its = select(_other.c.id).where(_other.c.schedule_id == schedule.c.id)
# It writes to someone other than its author.
SHARED = _its.where(_other.c.role != "sources", _other.c.id != schedule.c.author).exists()
TO_A_CHANNEL = _its.where(_other.c.role == "targets", ~_other.c.is_person).exists()


@dataclass(frozen=True)
class Filter:
    """A schedule must meet every part that is given."""

    platform: str = ""
    place: str = ""  # the id of a channel or person that it writes to; or several, with spaces between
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
    """Has the database count and page by the rule of `privacy.can_read`."""

    id: str
    channels: frozenset[str]
    abroad: bool  # may know of places on other platforms

    def clause(self) -> ColumnElement[bool]:
        known = case((_other.c.is_person, _other.c.id == self.id), else_=_other.c.id.in_(self.channels))
        at_home = _other.c.platform == schedule.c.platform
        hidden = at_home & ~known if self.abroad else ~at_home | ~known
        return (schedule.c.author == self.id) | ~has(_its.where(hidden))


class Selection(NamedTuple):
    scope: Scope
    filter: Filter
    reader: Reader | None = None
    within: tuple[str, ...] | None = None  # ids

    @property
    def author(self) -> str:
        return self.scope.author or self.filter.author


class Author(NamedTuple):
    id: str
    name: str  # as last stored, since they may have left
    schedules: int
    orphaned: bool  # some were paused for one of the reasons asked about


def ids(connection: Connection, among: Selection) -> list[str]:
    """It sorts them all. For a page of many, see `listing`."""
    query = picking(connection, among, schedule.c.id).order_by(*list_order(schedule.c))
    return list(connection.scalars(query.offset(among.filter.offset).limit(among.filter.limit)))


def list_order(of: ReadOnlyColumnCollection[str, Any]) -> tuple[ColumnElement[Any], ...]:
    """The soonest first, and then those with no next slot."""
    return of.next_slot.nulls_last(), of.status.not_in(LIVE), of.created_at, of.id


def in_order(connection: Connection, wanted: list[str]) -> list[Schedule]:
    """Less any that no longer exist."""
    found = {one.id: one for one in schedules.get_many(connection, wanted)}
    return [found[id] for id in wanted if id in found]


def channels(connection: Connection, among: Selection, leaving_out: str) -> dict[str, bool]:
    """Those that they name, less one author's schedules; and whether each was private when it was last checked."""
    query = picking(connection, among, place.c.id, func.max(case((place.c.private, 1), else_=0))).join(place)
    theirs = (schedule.c.author != leaving_out, place.c.platform == schedule.c.platform)
    query = query.where(*theirs, ~place.c.is_person, ~place.c.is_group).group_by(place.c.id)
    return {id: bool(private) for id, private in connection.execute(query)}


def authors(connection: Connection, among: Selection, reasons: tuple[str, ...]) -> list[Author]:
    orphaned = func.max(case((schedule.c.reason.in_(reasons), 1), else_=0))
    query = picking(connection, among, schedule.c.author, func.max(schedule.c.author_name), func.count(), orphaned)
    query = query.where(schedule.c.author != "").group_by(schedule.c.author)
    rows = connection.execute(query.order_by(orphaned.desc(), func.count().desc(), schedule.c.author))
    return [Author(id, name or id, number, bool(lost)) for id, name, number, lost in rows]


def picking(connection: Connection, among: Selection, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """By the narrowest index that applies."""
    parts, filter = conditions(connection, among), among.filter
    by: list[ColumnElement[bool]]
    if among.within is not None:
        by = [schedule.c.id.in_(batches.these(among.within))]
    elif filter.place and not among.author:
        by = [schedule.c.id.in_(select(_other.c.schedule_id).where(*_writes_to(filter.place)))]
    elif filter.kinds and Kind.MESSAGE not in filter.kinds and not among.author:
        by = [USES_TOOLS, parts.pop("kind")]
    else:
        by = [parts.pop(name) for name in ("platform", "workspace", "author", "its author") if name in parts]
        by = [sweeping(connection, *by)] if filter.words else by
    return select(*columns).select_from(schedule).where(*by, unindexed(*parts.values()))


def conditions(connection: Connection, among: Selection) -> dict[str, ColumnElement[bool]]:
    """By name, so that a caller can take out those that its index settles. The cheapest come first."""
    filter = among.filter
    parts = {name: schedule.c[name] == value for name, value in vars(among.scope).items() if value is not None}
    parts |= {f"its {name}": schedule.c[name] == one for name in ("platform", "author") if (one := vars(filter)[name])}
    parts["status"] = schedule.c.status.in_(filter.statuses)
    if filter.kinds:
        parts["kind"] = schedule.c.kind.in_(filter.kinds)
    if filter.words:
        parts["words"] = and_(*_holds(connection, filter.words))
    if filter.place:
        parts["place"] = has(_its.where(unindexed(*_writes_to(filter.place))))
    if filter.shared:
        parts["shared"] = SHARED
    if among.reader:
        parts["reader"] = among.reader.clause()
    return parts


def _writes_to(ids: str) -> tuple[ColumnElement[bool], ...]:
    return _other.c.id.in_(ids.split()), _other.c.role != "sources"


def _holds(connection: Connection, words: tuple[str, ...]) -> Iterator[ColumnElement[bool]]:
    # SQLite stores JSON as text, and a cast would make a number of it. Its LIKE ignores case with no need of `lower`.
    on_sqlite = connection.dialect.name == "sqlite"
    as_json, contains = (type_coerce, ColumnElement.contains) if on_sqlite else (cast, ColumnElement.icontains)
    extras, options = (as_json(func.nullif(one, ""), JSON) for one in schedule.c["extras_json", "options_json"])
    parts = (
        *schedule.c["id", "name", "text"],
        extras["description"].as_string(),
        options["gate", "subjects"].as_string(),
    )
    for word in words:
        # The databases may fold only ASCII letters.
        forms = {word} if word.isascii() else {word, word.lower(), word.title(), word.upper()}
        yield or_(*(contains(part, form, autoescape=True) for part in parts for form in forms))
