"""Queries on schedules and their places."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    cast,
    delete,
    func,
    literal,
    or_,
    select,
    update,
)

from whenbot.store import batches, bulk
from whenbot.store.columns import microseconds
from whenbot.store.planning import has, has_more_than, unindexed
from whenbot.store.records import Place, Schedule
from whenbot.store.states import LIVE, Kind, Status
from whenbot.store.tables import TROUBLED, place, schedule

# No 0, 1, i, l, o or u, which are misread; no vowels, so no words; a letter first, so no spreadsheet sees a number.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_ID_CHARACTERS = _LETTERS + "23456789"
_COLUMNS = schedule.c.keys()
_PLACE_COLUMNS = tuple(Place.model_fields)
_ROLES = ("targets", "sources", "recipients", "each")
_NO_PLACES = dict.fromkeys(_ROLES, ())
_CHUNK = 500
_BATCH = 5_000
_AS_CHARACTERS = bytes(ord(_ID_CHARACTERS[byte % len(_ID_CHARACTERS)]) for byte in range(256))
HEADS_UP_AHEAD = cast(schedule.c.heads_up, BigInteger) * 1_000_000

_TAKEN = select(schedule.c.id).where(schedule.c.id.in_(batches.each("ids")))
_PLACES = (
    select(place.c.schedule_id, place.c.role, *place.c[_PLACE_COLUMNS])
    .where(place.c.schedule_id.in_(batches.each("ids")))
    .order_by(place.c.schedule_id, place.c.position)
)
_GET = select(schedule).where(schedule.c.id.in_(batches.each("ids")))
_DROP_PLACES = delete(place).where(place.c.schedule_id.in_(batches.each("ids")))


@dataclass(frozen=True)
class Scope:
    """Whose schedules to look at. None is no limit."""

    platform: str | None = None
    workspace: str | None = None
    author: str | None = None

    def clauses(self) -> list[ColumnElement[bool]]:
        return [schedule.c[column] == value for column, value in vars(self).items() if value is not None]


class Packed(NamedTuple):
    schedules: Sequence[Schedule]
    insertions: Sequence[bulk.Insertion]


def add(connection: Connection, schedules: Sequence[Schedule], packed: Sequence[Packed] = ()) -> list[Schedule]:
    """Saves new schedules, and gives each its id, unless it has a `short_id` that is still free."""
    added: list[Schedule] = []
    for chunk, ready in zip_longest(_chunks(schedules), packed):
        chunk = with_free_ids(connection, chunk)
        for insertion in ready.insertions if ready and ready.schedules == chunk else _insertions(chunk):
            connection.execute(*insertion)
        added += chunk
    return added


def pack(schedules: Sequence[Schedule]) -> list[Packed]:
    """Does much of `add`'s work beforehand, for those that will then need no other id."""
    return [Packed(chunk, _insertions(chunk)) for chunk in _chunks(schedules)]


def rewrite(connection: Connection, changed: Sequence[Schedule]) -> None:
    """`save`, for many."""
    for chunk in _chunks(changed):
        bulk.update_all(connection, schedule, _by_column(chunk))
        replace_places(connection, chunk)


def short_id() -> str:
    drawn = secrets.token_bytes(6)
    return _LETTERS[drawn[0] % len(_LETTERS)] + drawn[1:].translate(_AS_CHARACTERS).decode()


def save(connection: Connection, changed: Schedule) -> Schedule:
    connection.execute(update(schedule).where(schedule.c.id == changed.id), _columns(changed))
    replace_places(connection, [changed])
    return changed


def set_columns(connection: Connection, ids: Sequence[str], **values: object) -> None:
    if "next_slot" in values:
        slot = values["next_slot"]
        values["heads_up_at"] = microseconds(slot) - HEADS_UP_AHEAD if isinstance(slot, datetime) else None
    connection.execute(update(schedule).where(schedule.c.id.in_(ids)).values(values))


def get(connection: Connection, id: str) -> Schedule:
    return get_many(connection, [id])[0]


def get_many(connection: Connection, ids: Sequence[str]) -> list[Schedule]:
    return load(connection, _GET, ids=ids)


def called(connection: Connection, reference: str) -> list[Schedule]:
    """Those with this id or name: live ones first, and then the newest."""
    query = select(schedule).where(or_(schedule.c.id == reference.lower(), schedule.c.name == reference))
    return load(connection, query.order_by(schedule.c.status.not_in(LIVE), schedule.c.created_at.desc()))


def listed(connection: Connection, scope: Scope, ended: bool) -> list[Schedule]:
    """The soonest first, and then those with no next slot."""
    query = select(schedule).where(*_listing(scope, ended))
    order = (schedule.c.next_slot.nulls_last(), schedule.c.status.not_in(LIVE), schedule.c.created_at)
    return load(connection, query.order_by(*order))


def of_kind(connection: Connection, kind: Kind, statuses: Collection[Status]) -> list[Schedule]:
    query = select(schedule).where(schedule.c.kind == kind, schedule.c.status.in_(statuses))
    return load(connection, query.order_by(schedule.c.created_at))


def count(connection: Connection, scope: Scope, ended: bool = False) -> int:
    return connection.execute(select(func.count()).select_from(schedule).where(*_listing(scope, ended))).scalar_one()


def might_exceed(connection: Connection, scope: Scope, number: int) -> bool:
    """Whether there are more than that with the ended ones, which takes only an index."""
    return number < 0 or has_more_than(connection, select(literal(1)).where(*scope.clauses()), number)


def alike(connection: Connection, new: Schedule) -> list[Schedule]:
    """Those that do the same work in its workspace and are next due at the same time; at least, all for its targets."""
    then = [schedule.c.platform == new.platform, schedule.c.status == Status.ACTIVE]
    then.append(schedule.c.next_slot == new.next_slot)
    there = [schedule.c.id.in_(select(place.c.schedule_id).where(place.c.id.in_([to.id for to in new.targets])))]
    same = [schedule.c[name] == getattr(new, name) for name in ("workspace", "kind", "text", "options_json")]
    # Nine o'clock on Monday may have a great many.
    crowded = has_more_than(connection, select(literal(1)).where(*then), _CHUNK)
    by, rest = (there, then) if crowded else (then, [])
    return load(connection, select(schedule).where(*by, unindexed(*rest, *same)).limit(_CHUNK))


def troubled(connection: Connection, scope: Scope, reader: str, limit: int) -> list[Schedule]:
    """Those that are failing or were paused for a reason, the latest first, less what others send to themselves."""
    own_dm = has(select(place).where(place.c.schedule_id == schedule.c.id, unindexed(place.c.id == schedule.c.author)))
    in_trouble = unindexed(TROUBLED) if scope.author else TROUBLED
    query = select(schedule).where(*scope.clauses(), in_trouble, (schedule.c.author == reader) | ~own_dm)
    return load(connection, query.order_by(schedule.c.changed_at.desc()).limit(limit))


def paused_alike(connection: Connection, one: Schedule, reason: str, since: datetime, limit: int) -> int:
    """How many of its author's schedules have lately been paused for this reason, counting up to `limit`."""
    theirs = Scope(one.platform, one.workspace, one.author).clauses()
    query = select(schedule.c.id).where(*theirs, schedule.c.reason == reason, schedule.c.changed_at > since)
    return len(connection.execute(query.limit(limit)).all())


def names_in_use(connection: Connection, names: Collection[str]) -> dict[tuple[str, str], set[str]]:
    """The workspaces in which a live schedule has one of these names, by platform and name."""
    query = select(*schedule.c["platform", "name", "workspace"]).where(schedule.c.name.in_(batches.each("names")))
    taken: dict[tuple[str, str], set[str]] = {}
    for platform, name, workspace in connection.execute(query.where(schedule.c.status.in_(LIVE)), {"names": names}):
        taken.setdefault((platform, name), set()).add(workspace)
    return taken


def _listing(scope: Scope, ended: bool) -> list[ColumnElement[bool]]:
    return scope.clauses() if ended else [*scope.clauses(), unindexed(schedule.c.status.in_(LIVE))]


def load(connection: Connection, query: Select[Any], **parameters: object) -> list[Schedule]:
    rows = connection.execute(query, parameters).all()
    found = {row[0]: dict(zip(_COLUMNS, row, strict=True), **_NO_PLACES) for row in rows}
    for id, role, *cells in connection.execute(_PLACES, {"ids": found}).all() if found else ():
        one = Place.stored(dict(zip(_PLACE_COLUMNS, cells, strict=True)))
        found[id][role] += (one,)
    return [Schedule.stored(fields) for fields in found.values()]


def _columns(record: Schedule) -> dict[str, object]:
    return {column: getattr(record, column) for column in _COLUMNS} | {"heads_up_at": _heads_up_at(record)}


def _by_column(records: Sequence[Schedule]) -> bulk.Columns:
    columns = bulk.by_column(_COLUMNS, records)
    timed = any(columns["heads_up"])
    return columns | {"heads_up_at": list(map(_heads_up_at, records)) if timed else [None] * len(records)}


def _heads_up_at(record: Schedule) -> datetime | None:
    return record.next_slot - timedelta(seconds=record.heads_up) if record.heads_up and record.next_slot else None


def _chunks(schedules: Sequence[Schedule]) -> Iterator[Sequence[Schedule]]:
    return (schedules[start : start + _BATCH] for start in range(0, len(schedules), _BATCH))


def replace_places(connection: Connection, schedules: Sequence[Schedule]) -> None:
    connection.execute(_DROP_PLACES, {"ids": [record.id for record in schedules]})
    bulk.insert_all(connection, place, _places_by_column(schedules))


def _insertions(new: Sequence[Schedule]) -> Sequence[bulk.Insertion]:
    return bulk.insertion(schedule, _by_column(new)), bulk.insertion(place, _places_by_column(new))


def _places_by_column(schedules: Sequence[Schedule]) -> bulk.Columns:
    rows, roles = [], bulk.by_column(("id", *_ROLES), schedules)
    for id, *places in zip(*roles.values(), strict=True):
        position = 0
        for role, some in zip(_ROLES, places, strict=True):
            for one in some:
                rows.append((id, position, role, one))
                position += 1
    ids, positions, names, ones = zip(*rows, strict=True)
    keys = {"schedule_id": ids, "position": positions, "role": names}
    return {**keys, **bulk.by_column(_PLACE_COLUMNS, ones)}


def with_free_ids(connection: Connection, new: Sequence[Schedule]) -> list[Schedule]:
    ids = [one.id or short_id() for one in new]
    taken = set(connection.scalars(_TAKEN, {"ids": ids}))
    for position, id in enumerate(ids):
        while id in taken:
            taken.update(connection.scalars(_TAKEN, {"ids": [id := short_id()]}))
        taken.add(id)
        ids[position] = id
    return [one if one.id == id else one.but(id=id) for one, id in zip(new, ids, strict=True)]
