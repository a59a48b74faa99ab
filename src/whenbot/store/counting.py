"""Counts runs and charges by day, straight from their rows. `rollups` keeps the counts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum, auto
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, bindparam, case, cast, func, or_, select, type_coerce
from sqlalchemy import literal_column as as_written

from whenbot.store import batches
from whenbot.store.figures import DUE, LATENESS, OWN_RUN, saves_a_turn
from whenbot.store.planning import has
from whenbot.store.schedules import Scope
from whenbot.store.states import Kind, RunStatus
from whenbot.store.tables import charge, delivery, place, run, schedule

# In milliseconds, from 10 ms to three weeks. Whatever is later still goes in the last.
BUCKETS = tuple(step * 10**power for power in range(9) for step in (10, 15, 20, 30, 50, 70))[:-3]
BILLION = 10**9
_EPOCH = date(1970, 1, 1)
_DAY = 86_400_000_000


class Measure(StrEnum):
    """The first word of a key in `Counts`. Their values are in people's databases."""

    RUNS = auto()  # then platform, kind and outcome
    LATE = auto()  # then platform, kind and bucket
    LATENESS = auto()  # then platform and kind; in microseconds
    TURNS = auto()
    SAVED = auto()
    INPUT = auto()
    OUTPUT = auto()
    SPEND = auto()  # in billionths of a dollar, so that the order of adding makes no difference
    ASSUMED = auto()  # requests whose price is not known


class Counts(Counter[str]):
    def split(self, measure: Measure) -> Iterator[tuple[list[str], int]]:
        """Each count of that measure, with the other words of its key."""
        return ((words[1:], count) for key, count in sorted(self.items()) if (words := key.split())[0] == measure)


class Cell(NamedTuple):
    whose: Scope
    day: int
    public: bool | None = None  # whether its schedules' every place is a public channel; None for both sorts


_now = bindparam("now", type_=run.c.created_at.type)
_on_its_way = has(select(delivery.c.id).where(delivery.c.run_id == run.c.id, delivery.c.finished_at.is_(None)))
# Nothing that is counted of these can change. A skip can be undone until its slot.
RUN_IS_FINAL = (run.c.status == RunStatus.DONE) & (_now >= DUE) & or_(LATENESS.is_not(None), ~_on_its_way)
CHARGE_IS_FINAL = charge.c.open_until.is_(None) | (charge.c.open_until <= _now)


def day_of(at: datetime) -> int:
    return (at.astimezone(UTC).date() - _EPOCH).days


def date_of(day: int) -> date:
    return _EPOCH + timedelta(days=day)


def _day(at: ColumnElement[Any]) -> ColumnElement[int]:
    return type_coerce(at, BigInteger).op("/")(as_written(str(_DAY))).label("day")


_given = batches.each("ids")
_not_open = place.c.private | (place.c.platform != schedule.c.platform)
_is_private = has(select(place.c.id).where(place.c.schedule_id == schedule.c.id, _not_open))
_WHOSE = (*schedule.c["platform", "workspace", "author"], case((_is_private, 0), else_=1).label("public"))
_asked_a_model = (run.c.kind != Kind.MESSAGE) & has(select(charge.c.id).where(charge.c.run_id == run.c.id))
_RUNS = select(
    *(*_WHOSE, _day(DUE), *run.c["kind", "outcome", "gate"]),
    *(OWN_RUN.label("own"), _asked_a_model.label("turned"), LATENESS.label("lateness")),
).join_from(run, schedule)
_BUCKET = " ".join(["CASE", *(f"WHEN lateness <= {one * 1000} THEN {one}" for one in BUCKETS[:-1])])
_BUCKET += f" WHEN lateness IS NOT NULL THEN {BUCKETS[-1]} END"
_CHARGES = select(
    *(*_WHOSE, _day(charge.c.at), *charge.c["input_tokens", "output_tokens"]),
    cast(func.round(charge.c.dollars * BILLION), BigInteger).label("spend"),
    case((charge.c.assumed, 1), else_=0).label("assumed"),
).select_from(charge.outerjoin(schedule, schedule.c.id == charge.c.schedule_id))


def runs(connection: Connection, ids: Collection[str], whose: ColumnElement[bool], now: datetime) -> dict[Cell, Counts]:
    """Those that are final, on the day that each was due."""
    # An offset keeps the query from being flattened, which would look for each receipt many times over.
    *alike, lateness = _RUNS.where(run.c.id.in_(_given), whose, RUN_IS_FINAL).offset(0).subquery().c
    by = (*alike, as_written(_BUCKET, BigInteger))
    query = select(*by, func.count(), func.sum(case((lateness > 0, lateness), else_=0))).group_by(*by)
    found: dict[Cell, Counts] = defaultdict(Counts)
    for row in connection.execute(query, {"ids": ids, "now": now}):
        platform, workspace, author, public, day, kind, outcome, gate, own, turned, bucket, count, late_by = row
        its = {Measure.TURNS.value: count * turned}
        if own:
            its[f"{Measure.RUNS} {platform} {kind} {outcome}"] = count
            its[Measure.SAVED] = count * saves_a_turn(kind, gate)
        if own and bucket:
            its[f"{Measure.LATE} {platform} {kind} {bucket}"] = count
            its[f"{Measure.LATENESS} {platform} {kind}"] = int(late_by)
        found[Cell(Scope(platform, workspace, author), day, bool(public))].update(its)
    return found


def charges(
    connection: Connection, ids: Collection[str], whose: ColumnElement[bool], now: datetime
) -> dict[Cell, Counts]:
    """Those that are final. A conversation's are in no scope but the widest."""
    each = list(_CHARGES.where(charge.c.id.in_(_given), whose, CHARGE_IS_FINAL).subquery().c)
    query = select(*each[:5], *map(func.sum, each[5:])).group_by(*each[:5])
    measures = (Measure.INPUT, Measure.OUTPUT, Measure.SPEND, Measure.ASSUMED)
    return {
        Cell(Scope(platform, workspace, author), day, bool(public)): Counts(
            dict(zip(measures, map(int, sums), strict=True))
        )
        for platform, workspace, author, public, day, *sums in connection.execute(query, {"ids": ids, "now": now})
    }
