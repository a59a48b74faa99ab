"""Which slot to run when a schedule is found overdue, and when a post counts as late."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from whenbot.store.states import Kind
from whenbot.timing import Rule

_WORTH_SENDING = dict.fromkeys(Kind, timedelta(days=1)) | {Kind.MESSAGE: timedelta(hours=2)}
_NOTICEABLE = timedelta(minutes=1)


@dataclass(frozen=True)
class Settlement:
    run: datetime | None  # the slot to run, if any
    expires_at: datetime | None  # when it becomes too late to
    last_missed: datetime | None  # the overdue slots up to this one are not run
    next_slot: datetime | None


def settle(rule: Rule, kind: Kind, late_limit: int | None, oldest: datetime, now: datetime) -> Settlement:
    """Only the newest overdue slot can run, and only within the schedule's late policy."""
    newest, following = oldest, rule.next_after(oldest)
    if following and following <= now:
        newest, following = _newest(rule, following, now), rule.next_after(now)
    limit = None
    if late_limit is not None:
        limit = max(timedelta(seconds=late_limit), _NOTICEABLE)
    elif rule.repeats:
        limit = min(_WORTH_SENDING[kind], (following - newest) / 2 if following else timedelta.max)
    if limit and now >= newest + limit:
        return Settlement(None, None, newest, following)
    missed = None if newest == oldest else _newest(rule, oldest, newest - timedelta(microseconds=1))
    expires_at = min(newest + limit, following or newest + limit) if limit else None
    return Settlement(newest, expires_at, missed, following)


def is_late(due: datetime, connected_at: datetime, now: datetime) -> bool:
    return due < connected_at or now - due > _NOTICEABLE


def _newest(rule: Rule, known: datetime, until: datetime) -> datetime:
    """The last slot up to `until`. It looks back ever further, so that a year's outage is not walked slot by slot."""
    reach = timedelta(minutes=1)
    while until - reach > known and not ((slot := rule.next_after(until - reach)) and slot <= until):
        reach *= 2
    slot = rule.next_after(max(known, until - reach))
    while slot and slot <= until:
        known, slot = slot, rule.next_after(slot)
    return known
