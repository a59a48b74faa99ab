"""Queries on the runs that an agent works on: their leases, their waits, and what earlier ones left."""

from collections.abc import Collection
from datetime import datetime, timedelta
from enum import Enum, auto

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, insert, or_, select, update

from whenbot.store import batches
from whenbot.store.columns import new_id
from whenbot.store.planning import platforms
from whenbot.store.records import Run, Schedule
from whenbot.store.states import WENT_WRONG, DeliveryStatus, GateAnswer, Kind, Outcome, Phase, RunStatus, Trigger
from whenbot.store.tables import approval, delivery, run

# A run may fail for one place or route, and still have been posted.
_posted = select(delivery.c.id).where(delivery.c.run_id == run.c.id, delivery.c.status == DeliveryStatus.SENT).exists()
went_out = (run.c.outcome == Outcome.SUCCEEDED) | _posted
# Or it chose to say nothing, or its result was held and refused.
settled = went_out | (run.c.outcome == Outcome.QUIET) | ((run.c.outcome == Outcome.SKIPPED) & run.c.result.is_not(None))


def queue(connection: Connection, platform: str, kind: Kind, trigger: Trigger, now: datetime, **columns: object) -> str:
    """Adds a run that has no slot, and gives its id."""
    id = new_id()
    new = {"id": id, "platform": platform, "kind": kind, "trigger": trigger, "created_at": now, "lane": id}
    connection.execute(insert(run), new | {"status": RunStatus.QUEUED} | columns)
    return id


def renew(connection: Connection, platform: str, holders: Collection[str], until: datetime) -> set[str]:
    """Extends the leases that these holders still have, and says whose they are."""
    query = update(run).where(*_held(platform, holders)).values(lease_until=until)
    return set(connection.scalars(query.returning(run.c.holder)))


def release(connection: Connection, platform: str, holders: Collection[str]) -> None:
    connection.execute(update(run).where(*_held(platform, holders)).values(status=RunStatus.QUEUED))


def keep_progress(connection: Connection, platform: str, holder: str, progress: str, acted: bool) -> bool:
    """Says whether the run is still the holder's. Once under way like this, it is never too late to go on."""
    query = update(run).where(*_held(platform, [holder])).values(progress_json=progress, acted=acted, expires_at=None)
    return bool(connection.execute(query).rowcount)


def name_person(connection: Connection, id: str, name: str) -> None:
    connection.execute(update(run).filter_by(id=id).values(person_name=name))


def set_phase(connection: Connection, id: str, phase: Phase, card_id: str | None) -> None:
    connection.execute(update(run).filter_by(id=id).values(phase=phase, card_id=card_id))


def _held(platform: str, holders: Collection[str]) -> tuple[ColumnElement[bool], ...]:
    return run.c.platform == platform, run.c.status == RunStatus.RUNNING, run.c.holder.in_(holders)


def abandoned(connection: Connection, platform: str, now: datetime) -> list[Run]:
    query = select(run).where(run.c.platform == platform, run.c.status == RunStatus.RUNNING, run.c.lease_until < now)
    return Run.all_of(connection.execute(query))


_child = run.alias()
_undecided = select(approval.c.id).where(
    approval.c.run_id == run.c.id, approval.c.answer.is_(None), approval.c.deadline > bindparam("now")
)
_unfinished = select(_child.c.id).where(_child.c.parent_id == run.c.id, _child.c.status != RunStatus.DONE)
_waiting = (run.c.status == RunStatus.WAITING) & ~_undecided.exists()
_END_WAITS = (
    update(run)
    .where(run.c.platform == bindparam("on"), _waiting, ~_unfinished.exists())
    .values(status=RunStatus.QUEUED, reason=None)
)


def end_waits(connection: Connection, platform: str, now: datetime) -> None:
    """Queues the runs whose approvals are all answered or out of time, and whose people are all done."""
    connection.execute(_END_WAITS, {"on": platform, "now": now})


def any_working(connection: Connection, platform: str, now: datetime) -> bool:
    """Leaving aside those that wait for a person, or to be tried again."""
    starting = (run.c.status == RunStatus.QUEUED) & run.c.retry_at.is_(None) & _lane_is_free
    working = or_(starting, run.c.status == RunStatus.RUNNING, _waiting & ~_unfinished.exists())
    query = select(run.c.id).where(run.c.platform == bindparam("platform"), working).limit(1)
    return connection.execute(query, {"platform": platform, "now": now}).first() is not None


class Pool(Enum):
    """Each has its own room, so that none waits behind another."""

    MESSAGES = auto()
    CONVERSATIONS = auto()
    MODELS = auto()
    TOOLS = auto()  # gates, flows, and whatever else needs no model


_lane = func.coalesce(run.c.lane, run.c.schedule_id)
_attended = run.c.trigger == Trigger.CONVERSATION
_plain = (run.c.kind == Kind.MESSAGE) & run.c.gating.is_(None)
_no_model = or_(run.c.kind.in_([Kind.MESSAGE, Kind.FLOW]), run.c.gating.is_(True), run.c.gate == GateAnswer.SAY)
_pool = case(
    (_plain, Pool.MESSAGES.value),
    (_attended, Pool.CONVERSATIONS.value),
    (_no_model, Pool.TOOLS.value),
    else_=Pool.MODELS.value,
)
# A prompt whose last result has not gone out is not paid for again. A conversation goes on during an approval.
_occupied = select(_lane).where(
    run.c.platform == bindparam("platform"),
    run.c.status.in_([RunStatus.RUNNING, RunStatus.WAITING, RunStatus.DELIVERING]),
    ~_plain,
    ~(_attended & (run.c.status == RunStatus.WAITING)),
)
_lane_is_free = _lane.not_in(_occupied.correlate(None))
_STARTABLE = (
    select(run)
    .where(
        run.c.platform == bindparam("platform"),
        run.c.status == RunStatus.QUEUED,
        _pool == bindparam("pool"),
        or_(run.c.retry_at.is_(None), run.c.retry_at <= bindparam("now")),
        or_(run.c.expires_at.is_(None), run.c.expires_at > bindparam("now")),
        _lane_is_free,
    )
    # One schedule's many people must not keep the others waiting.
    .order_by(run.c.parent_id.is_not(None), run.c.id)
    .limit(bindparam("limit"))
)


def startable(connection: Connection, platform: str, pool: Pool, limit: int, now: datetime) -> list[Run]:
    """The oldest queued run of each lane that has no turn or result under way."""
    asked = {"platform": platform, "pool": pool.value, "limit": limit, "now": now}
    oldest: dict[str, Run] = {}
    for one in Run.all_of(connection.execute(_STARTABLE, asked)) if limit > 0 else ():
        oldest.setdefault(one.lane or one.schedule, one)
    return list(oldest.values())


def unbegun_slots(connection: Connection, platform: str, schedule_ids: Collection[str]) -> list[str]:
    unbegun = (run.c.status == RunStatus.QUEUED, run.c.slot.is_not(None), run.c.progress_json.is_(None))
    query = select(run.c.id).where(run.c.platform == bindparam("on"), run.c.schedule_id.in_(batches.each("ids")))
    return list(connection.scalars(query.where(*unbegun), {"on": platform, "ids": schedule_ids}))


def working_on(connection: Connection, kind: Kind) -> list[str]:
    """The ids of the runs whose work is not yet done."""
    unfinished = run.c.status.in_([RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.WAITING])
    query = select(run.c.id).where(run.c.platform.in_(platforms(connection, run)), unfinished, run.c.kind == kind)
    return list(connection.scalars(query))


def worked_lately(connection: Connection, of: Run, slots_after: datetime, began_after: datetime) -> bool:
    """Whether an earlier slot got as far as its model, and is after the one instant or began after the other."""
    earlier = (run.c.schedule_id == of.schedule_id, run.c.slot > slots_after - timedelta(days=2), run.c.id != of.id)
    recent = (run.c.slot > slots_after) | (run.c.started_at > began_after)
    query = select(run.c.id).where(*earlier, recent, run.c.phase.is_not(None))
    return connection.execute(query.limit(1)).first() is not None


def failed_at_work(connection: Connection, schedule_id: str, last: int) -> int:
    """How many of its last failures were not merely its gate's."""
    failed = (run.c.schedule_id == schedule_id, run.c.outcome.in_(WENT_WRONG), run.c.parent_id.is_(None))
    query = select(run.c.gate).where(*failed, run.c.viewer.is_(None)).order_by(run.c.id.desc()).limit(last)
    return sum(answer is not GateAnswer.BROKEN for answer in connection.scalars(query))


def traces(connection: Connection, ids: Collection[str]) -> list[str]:
    query = select(run.c.trace_json).where(run.c.id.in_(ids), run.c.trace_json.is_not(None))
    return list(connection.scalars(query.order_by(run.c.id)))


def children(connection: Connection, parent_id: str) -> list[Run]:
    return Run.all_of(connection.execute(select(run).filter_by(parent_id=parent_id).order_by(run.c.id)))


def last_read(connection: Connection, of: Schedule, person: str | None) -> dict[str, datetime]:
    """For each source, when the latest run that read it and went well began."""
    query = select(func.max(run.c.started_at)).where(*_earlier(of, person), went_out | (run.c.outcome == Outcome.QUIET))
    began = {one.id: connection.scalar(query.where(run.c.sources_read.contains(f" {one.id} "))) for one in of.sources}
    return {id: at for id, at in began.items() if at}


def last_results(connection: Connection, of: Schedule, person: str | None, limit: int) -> list[Run]:
    """Those that went out, oldest first."""
    query = select(run).where(*_earlier(of, person), went_out, run.c.result.is_not(None))
    return Run.all_of(connection.execute(query.order_by(run.c.id.desc()).limit(limit)))[::-1]


def latest_result(connection: Connection, schedule_id: str) -> Run | None:
    """Leaving aside previews, and results for one person."""
    query = select(run).where(run.c.schedule_id == schedule_id, run.c.trigger != Trigger.PREVIEW)
    query = query.where(run.c.result.is_not(None), run.c.person.is_(None)).order_by(run.c.id.desc()).limit(1)
    return next(iter(Run.all_of(connection.execute(query))), None)


def _earlier(of: Schedule, person: str | None) -> tuple[ColumnElement[bool], ...]:
    return run.c.schedule_id == of.id, run.c.trigger != Trigger.PREVIEW, run.c.person == person
