"""A page of schedules, at a cost that does not grow with how many there are.

A few are found by their author, place or words, and then sorted. Many are read in order from an index, a stretch for
each status, and merged.
"""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, func, literal, select, union_all

from whenbot.store import finding
from whenbot.store.finding import Selection
from whenbot.store.planning import platforms, unindexed
from whenbot.store.records import Schedule
from whenbot.store.states import Kind
from whenbot.store.tables import PLACED, USES_TOOLS, schedule

COUNTED = 500
COUNTED_IN_A_SEARCH = 100  # since no index holds only what it finds

_Stretch = list[ColumnElement[bool]]


class Found(NamedTuple):
    listed: list[Schedule]
    offset: int
    total: int
    more: bool  # than `total`


def page(connection: Connection, among: Selection) -> Found:
    """An offset beyond the end gives the last page."""
    offset, size = among.filter.offset, among.filter.limit
    if not size:
        listed = finding.in_order(connection, finding.ids(connection, among))
        return Found(listed, offset, offset + len(listed), False)
    most = most_counted(among)
    total, among = _count(connection, among, most + 1)
    if offset >= total:
        offset = max(total - 1, 0) // size * size
    wanted = _ids(connection, among, offset, size) if total else []
    return Found(finding.in_order(connection, wanted), offset, min(total, most), total > most)


def first(connection: Connection, among: Selection, limit: int) -> tuple[str, ...]:
    """Their ids."""
    total, among = _count(connection, among, limit + 1)
    return tuple(_ids(connection, among, 0, limit) if total else ())


def most_counted(among: Selection) -> int:
    """Always beyond the page after."""
    filter = among.filter
    return max(COUNTED_IN_A_SEARCH if filter.is_revealing else COUNTED, filter.offset + 2 * (filter.limit or 0))


def _count(connection: Connection, among: Selection, limit: int) -> tuple[int, Selection]:
    """With the quickest way to find them again."""
    if among.within is not None or among.author or among.filter.is_revealing:
        ids = tuple(connection.scalars(finding.picking(connection, among, schedule.c.id).limit(limit)))
        whole = len(ids) < limit
        return len(ids), Selection(among.scope, replace(among.filter, words=()), within=ids) if whole else among
    each = [select(literal(1)).select_from(schedule).where(*one) for one in _stretches(connection, among)]
    if not each:
        return 0, among
    some = union_all(*each).limit(limit).subquery()
    return connection.execute(select(func.count()).select_from(some)).scalar_one(), among


def _ids(connection: Connection, among: Selection, offset: int, size: int) -> list[str]:
    if among.within is not None:
        return finding.ids(connection, among._replace(filter=replace(among.filter, offset=offset, limit=size)))
    order = schedule.c["next_slot", "created_at", "id"]

    def leading(stretch: _Stretch) -> Select[Any]:
        return select(
            select(*order, schedule.c.status).where(*stretch).order_by(*order).limit(offset + size).subquery()
        )

    merged = union_all(*map(leading, _stretches(connection, among))).subquery().c
    query = select(merged.id).order_by(*finding.list_order(merged)).offset(offset).limit(size)
    return list(connection.scalars(query))


def _stretches(connection: Connection, among: Selection) -> list[_Stretch]:
    """Between them they hold each schedule once, and each is in order in an index."""
    scope, kinds, parts = among.scope, among.filter.kinds, finding.conditions(connection, among)
    if kinds and Kind.MESSAGE not in kinds:
        settled, starts = ["kind"], [[USES_TOOLS, schedule.c.kind == kind] for kind in set(kinds)]
    elif scope.platform and scope.workspace:
        settled, starts = ["platform", "workspace"], [[PLACED, parts["platform"], parts["workspace"]]]
    else:
        named = scope.platform or among.filter.platform
        settled = ["platform"] if scope.platform else ["its platform"]
        starts = [[schedule.c.platform == one] for one in ([named] if named else platforms(connection, schedule))]
    rest = unindexed(*(part for name, part in parts.items() if name not in (*settled, "status")))
    return [[*start, schedule.c.status == one, rest] for start, one in product(starts, set(among.filter.statuses))]
