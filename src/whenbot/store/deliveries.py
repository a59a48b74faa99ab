"""Queries that put deliveries in the outbox, and take them back. `sending` has those that empty it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, insert, literal, select, update

from whenbot.platforms.posts import Address, Post
from whenbot.store import batches
from whenbot.store.columns import new_id
from whenbot.store.states import DeliveryStatus as State
from whenbot.store.states import Trigger
from whenbot.store.tables import delivery, run

POST = TypeAdapter(Post)


class NewDelivery(NamedTuple):
    run_id: str | None
    platform: str
    workspace: str
    address: Address
    post: Post
    due_at: datetime
    expires_at: datetime | None = None
    recovers: bool = False
    answerable: bool | None = None
    replaces: bool | None = None


def is_in(*states: State) -> ColumnElement[bool]:
    # A list of values would be expanded into the statement afresh at each execution.
    return delivery.c.status.in_([literal(state.value) for state in states])


ON_PLATFORM = delivery.c.platform == bindparam("on")
# Nothing of it has arrived, or may have.
UNBEGUN = and_(delivery.c.part == 0, delivery.c.unsure_since.is_(None), delivery.c.possibly_repeated.is_(None))
_WAITING = and_(is_in(State.EARLY, State.PENDING, State.HELD), UNBEGUN)

_NEW = (
    *("id", "run_id", "platform", "workspace", "channel", "is_person", "thread", "post_json"),
    *("due_at", "expires_at", "recovers", "answerable", "replaces", "status", "until"),
)
_ADD = insert(delivery).from_select(_NEW, batches.rows("new", delivery.c[_NEW]), include_defaults=False)


def add(connection: Connection, deliveries: Sequence[NewDelivery], now: datetime) -> list[str]:
    dump = POST.serializer.to_json
    ids = [new_id() for _ in deliveries]
    new = [
        (id, run_id, platform, workspace, to.id, to.is_person, to.thread, dump(post, exclude_defaults=True).decode())
        + (due_at, *rest)
        + ((State.EARLY, due_at) if due_at > now else (State.PENDING, None))
        for id, (run_id, platform, workspace, to, post, due_at, *rest) in zip(ids, deliveries, strict=True)
    ]
    connection.execute(_ADD, {"new": new})
    return ids


def tell(connection: Connection, platform: str, workspace: str, person: str, notice: Post, now: datetime) -> str:
    return add(connection, [NewDelivery(None, platform, workspace, Address(person, is_person=True), notice, now)], now)[
        0
    ]


def remove_previous(connection: Connection, sent: str, now: datetime) -> None:
    """Queues the removal of what the schedule last posted in the place where this delivery has now arrived."""
    new = connection.execute(select(delivery, run.c.schedule_id).join(run).where(delivery.c.id == sent)).first()
    if new is None:  # it was erased in mid-send
        return
    there = select(delivery).filter_by(platform=new.platform, channel=new.channel, thread=new.thread, status=State.SENT)
    earlier = there.join(run).where(run.c.schedule_id == new.schedule_id, run.c.id < new.run_id)
    earlier = earlier.where(run.c.trigger.in_([Trigger.SLOT, Trigger.RUN_NOW, Trigger.HEADS_UP])).add_columns(
        run.c.trigger
    )
    ids: list[str] = []
    # Its own heads-up goes too.
    for old in connection.execute(earlier.order_by(run.c.id.desc()).limit(3)).all():
        ids += reversed([old.post_id, *(old.later_ids or "").split()])
        if old.trigger is not Trigger.HEADS_UP:
            break
    if ids:
        # Should it fail, this is what the author of the schedule in its footer is told.
        notice = Post(f"I couldn't remove an earlier post of {new.schedule_id}, so it stays.", footer=new.schedule_id)
        to = Address(new.channel, new.is_person, new.thread)
        (id,) = add(connection, [NewDelivery(None, new.platform, new.workspace, to, notice, now)], now)
        connection.execute(update(delivery).filter_by(id=id).values(removes=" ".join(ids)))


def withdraw(connection: Connection, run_id: str) -> bool:
    """Removes a run's deliveries, unless any has begun. Says whether it is now left with none."""
    theirs = delivery.c.run_id == run_id
    if connection.execute(select(delivery.c.id).where(theirs, ~_WAITING)).first():
        return False
    connection.execute(delete(delivery).where(theirs))
    return True


def withdraw_notices(connection: Connection, ids: Collection[str]) -> set[str]:
    """Removes those that have not begun, and says which they were."""
    return set(connection.scalars(delete(delivery).where(delivery.c.id.in_(ids), _WAITING).returning(delivery.c.id)))


def cancel(connection: Connection, run_ids: Collection[str], now: datetime) -> None:
    unfinished = is_in(State.EARLY, State.PENDING, State.SENDING, State.HELD)
    query = update(delivery).where(delivery.c.run_id.in_(run_ids), unfinished)
    connection.execute(query.values(status=State.CANCELLED, finished_at=now))


_EXPIRE = (
    update(delivery)
    .where(ON_PLATFORM, is_in(State.PENDING, State.HELD), UNBEGUN, delivery.c.expires_at <= bindparam("now"))
    .values(status=State.CANCELLED, finished_at=bindparam("now"))
    .returning(delivery.c.run_id, delivery.c.error)
)


def expire(connection: Connection, platform: str, now: datetime) -> dict[str, str | None]:
    """Cancels those that it is too late to send. Gives each one's run, and what last held it up."""
    return {row.run_id: row.error for row in connection.execute(_EXPIRE, {"on": platform, "now": now})}


def any_under_way(connection: Connection, platform: str) -> bool:
    query = select(delivery.c.id).where(ON_PLATFORM, is_in(State.PENDING, State.SENDING)).limit(1)
    return connection.execute(query, {"on": platform}).first() is not None


def failed_notices(connection: Connection, platform: str, person: str, since: datetime, limit: int) -> list[str]:
    query = select(delivery.c.post_json).where(
        ON_PLATFORM,
        delivery.c.status == State.FAILED,
        delivery.c.run_id.is_(None),
        delivery.c.removes.is_(None),
        delivery.c.channel == person,
        delivery.c.due_at > since,
    )
    posts = connection.scalars(
        query.order_by(delivery.c.due_at.desc(), delivery.c.id.desc()).limit(limit), {"on": platform}
    )
    return [POST.validate_json(post).text for post in posts]
