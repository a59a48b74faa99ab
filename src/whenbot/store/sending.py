"""Queries that take deliveries from the outbox under a lease, and store what came of them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Update, bindparam, delete, func, insert, or_, select, update

from whenbot.platforms.posts import Address, Post, Receipt
from whenbot.store import batches
from whenbot.store.deliveries import ON_PLATFORM, POST, UNBEGUN, is_in
from whenbot.store.states import DeliveryStatus as State
from whenbot.store.tables import delivery, pace

_WINDOW = 200


class Taken(NamedTuple):
    """A delivery that this process has marked as sending. The fields are columns."""

    id: str
    run_id: str | None
    channel: str
    is_person: bool
    thread: str
    post_json: str
    due_at: datetime
    recovers: bool
    part: int
    attempts: int
    absences: int | None
    unsure_since: datetime | None
    post_id: str | None
    replaces: bool | None
    removes: str | None

    @property
    def address(self) -> Address:
        return Address(self.channel, self.is_person, self.thread)

    @property
    def post(self) -> Post:
        post: Post = POST.validator.validate_json(self.post_json)
        return post


class Lease(NamedTuple):
    """The fields are the statements' parameters."""

    on: str  # the platform
    by: str  # the holder
    mine: Collection[str]  # the deliveries that the holder has under way
    now: datetime
    ends: datetime


def _taking(ids: Select[Any]) -> Update:
    return (
        update(delivery)
        .where(delivery.c.id.in_(ids.limit(bindparam("limit"))))
        .values(status=State.SENDING, holder=bindparam("by"), attempted_at=bindparam("now"), until=bindparam("ends"))
        .returning(*delivery.c[Taken._fields])
    )


# A channel has one delivery under way at a time, so that its posts keep their order.
_busy = select(delivery.c.channel).where(ON_PLATFORM, is_in(State.SENDING, State.HELD)).correlate(None)
_mine = delivery.c.id.in_(batches.each("mine"))
_in_time = or_(delivery.c.expires_at.is_(None), delivery.c.expires_at > bindparam("now"), ~UNBEGUN)
_ready = (ON_PLATFORM, delivery.c.status == State.PENDING, delivery.c.channel.not_in(_busy), _in_time)
_oldest = select(delivery.c.id, delivery.c.channel).where(*_ready).order_by(delivery.c.id).limit(_WINDOW)
_window = _oldest.correlate(None).subquery()
_first = func.min(_window.c.id)
_TAKE = _taking(select(_first).group_by(_window.c.channel).having(_first.not_in(batches.each("mine"))).order_by(_first))
# Grouped by channel first, since a person's DM can be reached from two workspaces.
_channels = select(func.min(delivery.c.id).label("id"), func.min(delivery.c.workspace).label("workspace"))
_heads = _channels.where(*_ready).group_by(delivery.c.channel).correlate(None).subquery()
_head = func.min(_heads.c.id)
_TAKE_FAIRLY = _taking(
    select(_head).where(_heads.c.id.not_in(batches.each("mine"))).group_by(_heads.c.workspace).order_by(_head.desc())
)


def take(connection: Connection, lease: Lease, limit: int) -> list[Taken]:
    """The oldest deliveries that can go."""
    taken: list[Taken] = []
    # Each round looks past the channels that filled the window in the last.
    while len(taken) < limit and (more := _take(connection, _TAKE, lease, limit - len(taken))):
        taken += more
    return taken


def take_fairly(connection: Connection, lease: Lease, limit: int) -> list[Taken]:
    """One for each workspace, those with the shortest wait first, so that a quiet one passes a flooded one."""
    return _take(connection, _TAKE_FAIRLY, lease, limit)


def _take(connection: Connection, statement: Update, lease: Lease, limit: int) -> list[Taken]:
    return list(map(Taken._make, connection.execute(statement, lease._asdict() | {"limit": limit}).all()))


_over = (ON_PLATFORM, delivery.c.until <= bindparam("now"))
_RELEASE = update(delivery).where(*_over, is_in(State.EARLY, State.HELD)).values(status=State.PENDING)
_RECOVER = (
    update(delivery)
    .where(*_over, delivery.c.status == State.SENDING, ~_mine)
    .values(status=State.PENDING, unsure_since=func.coalesce(delivery.c.unsure_since, delivery.c.attempted_at))
)
_NEXT_RELEASE = select(func.min(delivery.c.until)).where(
    ON_PLATFORM, is_in(State.EARLY, State.SENDING, State.HELD), ~_mine
)


def release(connection: Connection, lease: Lease) -> datetime | None:
    """Puts back in the queue those whose wait or whose holder's lease is over, and says when the next will be."""
    values = {"on": lease.on, "now": lease.now, "mine": lease.mine}
    until: datetime | None = connection.execute(_NEXT_RELEASE, values).scalar_one()
    if until and until <= lease.now:
        connection.execute(_RELEASE, {"on": lease.on, "now": lease.now})
        connection.execute(_RECOVER, values)
        until = connection.execute(_NEXT_RELEASE, values).scalar_one()
    return until


_receipts = batches.rows("receipts", delivery.c["id", "post_id", "link"]).subquery()
_SENT = (
    update(delivery)
    .where(delivery.c.id == _receipts.c.id)
    .values(
        status=State.SENT,
        error=None,
        post_id=func.coalesce(delivery.c.post_id, _receipts.c.post_id),
        link=func.coalesce(delivery.c.link, _receipts.c.link),
        finished_at=bindparam("now"),
    )
)


def mark_sent(connection: Connection, receipts: Sequence[tuple[str, Receipt]], now: datetime) -> None:
    """A receipt is a fact, so it is kept whoever holds the delivery by now."""
    connection.execute(_SENT, {"receipts": [(id, one.id, one.link) for id, one in receipts], "now": now})


def add_part(connection: Connection, id: str, post_id: str) -> None:
    """So that a reply to any part of a post finds it."""
    ids = func.coalesce(delivery.c.later_ids, " ").concat(f"{post_id} ")
    connection.execute(update(delivery).filter_by(id=id).values(later_ids=ids))


def settle(connection: Connection, id: str, holder: str, status: State, **values: object) -> bool:
    """Ends an attempt, unless the delivery has been cancelled or has passed to another process."""
    held = (delivery.c.id == id, delivery.c.holder == holder, delivery.c.status == State.SENDING)
    return bool(connection.execute(update(delivery).where(*held), {"status": status, **values}).rowcount)


def note_overlap(connection: Connection, id: str, holder: str) -> None:
    """An attempt outlasted its lease. If another process has taken the delivery since, both may have posted it."""
    query = update(delivery).where(delivery.c.id == id, delivery.c.holder != holder)
    connection.execute(query.values(possibly_repeated=True))


def paced_until(connection: Connection, platform: str) -> datetime | None:
    until: datetime | None = connection.scalar(select(pace.c.until).where(pace.c.platform == platform))
    return until


def set_pace(connection: Connection, platform: str, until: datetime) -> None:
    connection.execute(delete(pace).where(pace.c.platform == platform))
    connection.execute(insert(pace).values(platform=platform, until=until))
