"""Keeps `counting`'s counts by day, for each author, each workspace's public schedules and the whole installation.

A row is counted once it is final, in the transaction that records that it has been. That record is a watermark over
ids, and a list of exceptions on either side of it, so no run is written to. Readers add whatever is not yet counted.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, select

from whenbot.store import batches, bulk, counting, watermarks
from whenbot.store.counting import Cell, Counts
from whenbot.store.planning import unindexed
from whenbot.store.schedules import Scope
from whenbot.store.tables import charge, rollup, run

BATCH = 300  # short transactions, so that no post waits long behind one
ALL_TIME = -1  # in place of a day


class Source(NamedTuple):
    table: Table
    is_final: ColumnElement[bool]
    counts: Callable[[Connection, Collection[str], ColumnElement[bool], datetime], dict[Cell, Counts]]


RUNS = Source(run, counting.RUN_IS_FINAL, counting.runs)
CHARGES = Source(charge, counting.CHARGE_IS_FINAL, counting.charges)
SOURCES = (RUNS, CHARGES)

_theirs = rollup.c.id.in_(batches.each("ids"))
_KEPT = select(rollup.c.id, rollup.c.counts_json).where(_theirs)


def by_day(
    connection: Connection, scope: Scope, days: Sequence[int], now: datetime, reader: str = ""
) -> dict[int, Counts]:
    """`scope` is one that `rights.scope` gives. Only the widest has `ALL_TIME`, and others' private schedules."""
    parts: Sequence[tuple[Scope, bool | None]]
    parts = [(scope, True), (replace(scope, author=reader), False)] if scope.platform else [(scope, None)]
    kept = _kept(connection, [Cell(whose, day, public) for day in days for whose, public in parts])
    for source in SOURCES:
        if ids := watermarks.uncounted(connection, source.table):
            for cell, counts in _spread(source.counts(connection, ids, unindexed(*scope.clauses()), now)).items():
                if cell in kept:
                    kept[cell].update(counts)
    found = {day: Counts() for day in days}
    for cell, counts in kept.items():
        found[cell.day].update(counts)
    return found


def ready(connection: Connection, source: Source, horizon: str, now: datetime) -> list[str]:
    """A batch for `advance`. No id below `horizon` may be made any more."""
    behind = watermarks.stragglers_now(connection, source.table, source.is_final, now, BATCH)
    return behind + watermarks.following(connection, source.table, horizon, BATCH - len(behind))


def advance(connection: Connection, source: Source, ids: Sequence[str], now: datetime) -> None:
    """It does no harm if another process has done so first."""
    watermarks.move(connection, source.table, max(ids), _count(connection, source, ids, now))


def count_ahead(connection: Connection, source: Source, ids: Collection[str], now: datetime) -> None:
    """For rows that are about to be removed, whatever the watermark has reached."""
    watermarks.note_counted(connection, source.table, _count(connection, source, ids, now))


def _count(connection: Connection, source: Source, ids: Collection[str], now: datetime) -> list[str]:
    """Counts those that are final and not yet counted. Gives their ids, with those of any that are gone."""
    asked = select(source.table.c.id).where(source.table.c.id.in_(batches.each("ids")), ~source.is_final)
    new = watermarks.uncounted_of(connection, source.table, ids)
    final = list(new - set(connection.scalars(asked, {"ids": new, "now": now})))
    if more := _spread(source.counts(connection, final, unindexed(), now)):
        for cell, counts in _kept(connection, more).items():
            more[cell].update(counts)
        _keep(connection, more)
    return final


def forget_author(connection: Connection, whose: Scope) -> None:
    """Their workspace's counts stay as they are."""
    connection.execute(delete(rollup).filter_by(**{name: one for name, one in vars(whose).items() if one is not None}))


def _spread(found: Mapping[Cell, Counts]) -> dict[Cell, Counts]:
    spread: dict[Cell, Counts] = defaultdict(Counts)
    for cell, counts in found.items():
        for wider in _containing(cell):
            spread[wider].update(counts)
    return spread


def _containing(cell: Cell) -> Iterator[Cell]:
    yield from (Cell(Scope(), ALL_TIME), Cell(Scope(), cell.day))
    if cell.whose.platform and cell.public:
        yield cell._replace(whose=Scope(cell.whose.platform, cell.whose.workspace))
    if cell.whose.author:
        yield cell


def _id(cell: Cell) -> str:
    """The day comes first, so that new rows are written together."""
    sort = {True: "public", False: "private", None: None}[cell.public]
    return " ".join(part for part in (str(cell.day), *vars(cell.whose).values(), sort) if part is not None)


def _kept(connection: Connection, cells: Collection[Cell]) -> dict[Cell, Counts]:
    stored = dict(connection.execute(_KEPT, {"ids": map(_id, cells)}).all())
    return {cell: Counts(json.loads(stored.get(_id(cell), "{}"))) for cell in cells}


def _keep(connection: Connection, counted: Mapping[Cell, Counts]) -> None:
    ids = list(map(_id, counted))
    connection.execute(delete(rollup).where(_theirs), {"ids": ids})
    columns: bulk.Columns = {"id": ids, "day": [cell.day for cell in counted]}
    columns |= bulk.by_column(("platform", "workspace", "author"), [cell.whose for cell in counted])
    columns["counts_json"] = [json.dumps(+counts, separators=(",", ":")) for counts in counted.values()]
    bulk.insert_all(connection, rollup, columns)
