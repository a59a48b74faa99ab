"""Records what came of attempts to deliver: a receipt, another try, or a failure that the author hears of."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import Connection

from whenbot.config.settings import Settings
from whenbot.engine import chronicle, setbacks
from whenbot.platforms.posts import Fault, PlatformError, Post, Receipt
from whenbot.store import deliveries, events, runs, schedules, sending
from whenbot.store.sending import Taken
from whenbot.store.states import DeliveryStatus, Outcome

_HISTORY_LAG = timedelta(seconds=3)
# A request's deadline, and time for the post to show in history.
LEASE = timedelta(seconds=10) + _HISTORY_LAG
_LONGEST_WAIT = 300
# About an hour of a platform that answers look-ups, yet never takes this post. Its channel cannot wait for ever.
_ABSENCES = 20
_REMOVALS = 4  # attempts, since the channel's next post waits behind it
_NEVER_ARRIVES = "The platform failed on this post every time for an hour, though it answered other requests."


class Unsent(Enum):
    NOT_BEGUN = auto()
    NOT_THERE = auto()  # an earlier attempt was looked for, and had not arrived
    CANNOT_TELL = auto()  # the platform would not let us look


class Attempt(NamedTuple):
    delivery: Taken
    began: datetime
    result: Receipt | PlatformError | Unsent
    took: timedelta


def record(connection: Connection, settings: Settings, holder: str, attempts: Sequence[Attempt], now: datetime) -> None:
    sent, posted, recovering = [], [], set()
    for delivery, began, result, took in attempts:
        may_have_posted = isinstance(result, Receipt) or getattr(result, "fault", None) is Fault.UNKNOWN
        if took > LEASE and may_have_posted and not delivery.unsure_since:
            sending.note_overlap(connection, delivery.id, holder)
        if isinstance(result, Receipt) and delivery.part:
            sending.add_part(connection, delivery.id, result.id)
        if isinstance(result, Receipt) and not result.more:
            sent.append((delivery.id, result))
            posted += [] if delivery.removes else [delivery.run_id]
            if delivery.replaces:
                deliveries.remove_previous(connection, delivery.id, now)
            if delivery.recovers and delivery.run_id:
                recovering.add(delivery.run_id)
        elif isinstance(result, PlatformError) and result.fault in (Fault.TARGET, Fault.PAYLOAD):
            _fail(connection, settings, holder, delivery, result, now)
        elif result is Unsent.NOT_THERE and delivery.run_id and (delivery.absences or 0) >= _ABSENCES:
            _fail(connection, settings, holder, delivery, PlatformError(Fault.PAYLOAD, _NEVER_ARRIVES), now)
        elif isinstance(result, PlatformError) and delivery.removes and delivery.attempts >= _REMOVALS:
            _fail(connection, settings, holder, delivery, result, now)
        elif isinstance(result, PlatformError):
            _hold(connection, holder, delivery, began, result, now)
        else:
            sending.settle(connection, delivery.id, holder, DeliveryStatus.PENDING, **_progress(delivery, result))
    if sent:
        sending.mark_sent(connection, sent, now)
        runs.succeed_if_delivered(connection, list(filter(None, posted)), now)
        chronicle.note(connection, logging.INFO, "Posted.", posted)
    for run in runs.get_many(connection, recovering) if recovering else ():
        if run.outcome is Outcome.SUCCEEDED:
            setbacks.recover(connection, settings, run.id, now)


def _progress(delivery: Taken, result: Receipt | Unsent) -> dict[str, object]:
    match result:
        case Receipt():
            first = {} if delivery.part else {"post_id": result.id, "link": result.link}
            return {"part": delivery.part + 1, "attempts": 0, "unsure_since": None, **first}
        case Unsent.NOT_THERE:
            return {"unsure_since": None, "absences": (delivery.absences or 0) + 1}
        case Unsent.CANNOT_TELL:
            # A lost message is worse than a repeated one.
            return {"unsure_since": None, "possibly_repeated": True}
        case Unsent.NOT_BEGUN:
            return {}


def _hold(
    connection: Connection, holder: str, delivery: Taken, began: datetime, error: PlatformError, now: datetime
) -> None:
    wait = min(2 ** min(delivery.attempts, 9), _LONGEST_WAIT) if error.retry_after is None else error.retry_after
    until, unsure_since = now + timedelta(seconds=wait), delivery.unsure_since
    if error.fault is Fault.UNKNOWN and not unsure_since:
        until, unsure_since = max(until, began + LEASE, now + _HISTORY_LAG), began
    if error.retry_after is None:
        fields = {"delivery": delivery.id, "seconds": round((until - now).total_seconds()), "cause": str(error)}
        chronicle.note(connection, logging.WARNING, "A delivery waits.", [delivery.run_id], **fields)
    state = {"until": until, "unsure_since": unsure_since, "attempts": delivery.attempts + 1, "error": str(error)}
    sending.settle(connection, delivery.id, holder, DeliveryStatus.HELD, **state)


def _fail(
    connection: Connection, settings: Settings, holder: str, delivery: Taken, error: PlatformError, now: datetime
) -> None:
    if not sending.settle(connection, delivery.id, holder, DeliveryStatus.FAILED, error=str(error), finished_at=now):
        return
    # A platform's refusal may quote the post.
    fields = {"delivery": delivery.id, "to": delivery.channel, "fault": error.fault.name.lower()}
    what = "An earlier post could not be removed." if delivery.removes else "A post could not be delivered."
    chronicle.note(connection, logging.WARNING, what, [delivery.run_id], **fields)
    if delivery.removes:
        for schedule in schedules.get_many(connection, [delivery.post.footer]):
            if events.is_new(connection, schedule.platform, f"unremoved:{schedule.id}", now):
                setbacks.notify(connection, settings, schedule, Post(f"{delivery.post.text} {error}"), now)
        return
    if delivery.run_id is None:
        return
    reason, halts = str(error), False
    for schedule in schedules.get_many(connection, [runs.get(connection, delivery.run_id).schedule]):
        halts = error.fault is Fault.TARGET and any(to.address == delivery.address for to in schedule.targets)
        gone = [to for to in schedule.recipients if to.address == delivery.address and error.fault is Fault.TARGET]
        if gone:
            # One who has left must not stop it for the rest.
            others = tuple(to for to in schedule.recipients if to not in gone)
            schedules.save(connection, schedule.but(recipients=others, version=schedule.version + 1))
            reason += f" I have taken {gone[0].name or gone[0].id} off those whom it may message."
    setbacks.fail(connection, settings, delivery.run_id, Outcome.FAILED, reason, halts, now)
