"""Queries that count what schedules did over a period. None of them reads a finding, a result or a reason."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, case, func, or_, select, type_coerce

from whenbot.store import batches
from whenbot.store.charges import Spent
from whenbot.store.planning import has, has_more_than, unindexed
from whenbot.store.schedules import Scope
from whenbot.store.states import LIVE, DeliveryStatus, GateAnswer, Kind, Outcome, Trigger
from whenbot.store.tables import TROUBLED, charge, delivery, gate_state, run, schedule

# Previews, heads-ups and the runs that a for-each begins for its people, are not runs of the schedule itself.
OWN_RUN = run.c.trigger.not_in([Trigger.PREVIEW, Trigger.HEADS_UP]) & run.c.parent_id.is_(None)


class Among(NamedTuple):
    scope: Scope
    only: tuple[str, ...] | None = None  # ids

    @property
    def is_few(self) -> bool:
        return bool(self.scope.author) or self.only is not None

    @property
    def ids(self) -> Select[Any]:
        whose = self.scope.clauses()
        if self.only is not None:
            whose = [schedule.c.id.in_(batches.these(self.only)), unindexed(*whose)]
        return select(schedule.c.id).where(*whose)


class Alike(NamedTuple):
    """Runs of one schedule that ended in the same way, and were about as late."""

    schedule_id: str
    kind: Kind
    outcome: Outcome | None
    gate: GateAnswer | None
    runs: int
    gate_calls: int
    lateness: int | None  # of the latest of them, in microseconds


_first_receipt = (
    select(func.min(delivery.c.finished_at))
    .where(delivery.c.run_id == run.c.id, delivery.c.status == DeliveryStatus.SENT)
    .scalar_subquery()
)
DUE = func.coalesce(run.c.slot, run.c.created_at)
# In microseconds. `PastRun.lateness` is the same for a run that has been read.
LATENESS = type_coerce(func.coalesce(run.c.started_at, _first_receipt) - run.c.slot, BigInteger)


def saves_a_turn(kind: Kind, gate: GateAnswer | None) -> bool:
    return kind.uses_a_model and gate in (GateAnswer.BASELINE, GateAnswer.SKIP, GateAnswer.SAY)


def runs(connection: Connection, among: Among, since: datetime, now: datetime) -> list[Alike]:
    """Those that were due in the period."""
    # A few schedules' runs are found by index. A workspace's are read in stored order, which is three times as quick.
    whose = run.c.schedule_id if among.is_few else func.coalesce(run.c.schedule_id, "")
    due = DUE.between(since, now)
    columns = (*run.c["schedule_id", "kind", "outcome", "gate", "gate_calls"], LATENESS.label("lateness"))
    # An offset keeps the query from being flattened, which would look for each receipt many times over.
    each = select(*columns).where(due, OWN_RUN, whose.in_(among.ids)).offset(0).subquery().c
    alike = each["schedule_id", "kind", "outcome", "gate"]
    query = select(*alike, func.count(), func.coalesce(func.sum(each.gate_calls), 0), func.max(each.lateness))
    return list(map(Alike._make, connection.execute(query.group_by(*alike, _rounded(each.lateness))).all()))


def spend(connection: Connection, among: Among, since: datetime, now: datetime) -> dict[str, Spent]:
    """By schedule id, and with no limit on whose, conversations' under "". Requests under way are left out."""
    sums = map(func.sum, charge.c["input_tokens", "output_tokens", "dollars"])
    query = select(charge.c.schedule_id, *sums, func.max(case((charge.c.assumed, 1), else_=0)) > 0)
    query = query.where(charge.c.at.between(since, now), or_(charge.c.open_until.is_(None), charge.c.open_until <= now))
    if among != Among(Scope()):
        query = query.where(charge.c.schedule_id.in_(among.ids))
    return {id: Spent(*figures) for id, *figures in connection.execute(query.group_by(charge.c.schedule_id))}


def perhaps_gated(connection: Connection, among: Among) -> set[str]:
    """The live schedules whose options mention a gate. A step's arguments may do so too."""
    query = among.ids.where(schedule.c.status.in_(LIVE), schedule.c.options_json.contains('"gate":'))
    return set(connection.scalars(query))


def never_woken(connection: Connection, among: Among) -> dict[str, int]:
    """By schedule id, how many checks each such gate has made. One that is edited starts again, at a baseline."""
    its = run.c.schedule_id == gate_state.c.schedule_id
    baseline = select(func.max(run.c.id)).where(its, OWN_RUN, run.c.gate == GateAnswer.BASELINE).scalar_subquery()
    query = select(gate_state.c.schedule_id, func.coalesce(baseline, "").label("first"))
    gates = query.where(~gate_state.c.woken, gate_state.c.schedule_id.in_(among.ids)).offset(0).subquery().c
    checks = select(func.count()).where(
        run.c.schedule_id == gates.schedule_id, run.c.id >= gates.first, OWN_RUN, run.c.gate != GateAnswer.ASLEEP
    )
    return dict(connection.execute(select(gates.schedule_id, checks.scalar_subquery())).all())


def more_live_than(connection: Connection, scope: Scope, number: int) -> bool:
    return has_more_than(connection, Among(scope).ids.where(schedule.c.status.in_(LIVE)), number)


def more_runs_than(connection: Connection, scope: Scope, since: datetime, number: int) -> bool:
    """Counting only those with a slot, which takes only indexes."""
    theirs = select(run.c.slot).where(run.c.schedule_id.in_(Among(scope).ids), run.c.slot >= since)
    return has_more_than(connection, theirs, number)


def standing_out(connection: Connection, scope: Scope, since: datetime, each: int) -> tuple[str, ...]:
    """The ids of some that are failing, some whose gate has never woken, and the costliest. It reads no run."""

    def is_ours(id: ColumnElement[str], *also: ColumnElement[bool]) -> ColumnElement[bool]:
        return has(select(schedule.c.id).where(schedule.c.id == id, unindexed(*scope.clauses(), *also)))

    failing = select(schedule.c.id).where(*scope.clauses(), TROUBLED, schedule.c.failures > 0)
    live = is_ours(gate_state.c.schedule_id, schedule.c.status.in_(LIVE))
    costs = select(charge.c.schedule_id, func.sum(charge.c.dollars).label("dollars")).where(charge.c.at >= since)
    cost = costs.group_by(charge.c.schedule_id).offset(0).subquery().c
    queries = (
        failing.order_by(schedule.c.failures.desc()),
        select(gate_state.c.schedule_id).where(~gate_state.c.woken, live),
        select(cost.schedule_id).where(is_ours(cost.schedule_id)).order_by(cost.dollars.desc()),
    )
    return tuple({id for query in queries for id in connection.scalars(query.limit(each))})


def _rounded(microseconds: ColumnElement[int]) -> ColumnElement[int]:
    """Down to two digits, and to 10 ms at the finest. Medians from such counts need no second pass, even an agent's."""
    steps = ((microseconds < 100 * step, microseconds - microseconds % step) for step in (10**n for n in range(4, 9)))
    return case(*steps, else_=microseconds)
