"""The health of each agent's routines."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from whenbot.schedules import privacy, rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import Views
from whenbot.store import health
from whenbot.store import heartbeats as stored
from whenbot.store.database import Database
from whenbot.store.heartbeats import Ended
from whenbot.store.records import Schedule
from whenbot.store.states import WENT_WRONG, Outcome, Phase

RECENT = 5
TOTALS_DAYS = 7


class Fate(StrEnum):
    DELIVERED = auto()
    SKIPPED = auto()
    FAILED = auto()

    @classmethod
    def of(cls, outcome: Outcome) -> "Fate":
        return cls.DELIVERED if outcome is Outcome.SUCCEEDED else cls.FAILED if outcome in WENT_WRONG else cls.SKIPPED


@dataclass(frozen=True)
class Beat:
    """A run that has ended."""

    schedule: Schedule
    at: datetime  # when it ended
    fate: Fate
    duration: timedelta | None  # None if it never began


@dataclass(frozen=True)
class Alert:
    schedule: Schedule
    at: datetime
    reason: str
    transient: bool


@dataclass(frozen=True)
class Routine:
    schedule: Schedule  # has its status, its next slot and its failures in a row
    phase: Phase | None
    last: Beat | None
    overdue: bool

    @property
    def interval(self) -> str:
        return rule.describe() if (rule := self.schedule.sound_rule) else "its stored time is damaged"


@dataclass(frozen=True)
class Heartbeat:
    agent: str
    routines: tuple[Routine, ...]  # failing ones first
    alerts: tuple[Alert, ...]  # the newest first, like the next
    deliveries: tuple[Beat, ...]
    totals: Mapping[Fate, int]  # over `TOTALS_DAYS`


async def heartbeats(database: Database, views: Views, actor: Actor, now: datetime) -> list[Heartbeat]:
    """Agents with a failing routine come first."""
    rights.check_owner(actor, "see how routines are doing")
    seen = await views.of(actor, await database.read(stored.routines, rights.scope(actor)))
    readable = [view.schedule for view in seen if view.readable]
    readable.sort(key=lambda one: (-one.failures, one.options.agent, one.created_at, one.id))
    by_id = {one.id: one for one in readable}
    phases = await database.read(stored.phases, readable)
    overdue = await database.read(health.overdue_among, readable, now)
    ended = await database.read(stored.latest, by_id, tuple(Outcome), RECENT)
    counts = await database.read(stored.totals, by_id, now - timedelta(days=TOTALS_DAYS))
    beats = [Beat(by_id[one.schedule_id], one.finished_at, Fate.of(one.outcome), one.duration) for one in ended]
    alerts = await _alerts(database, views, actor, by_id)
    last = {beat.schedule.id: beat for beat in reversed(beats)}
    by_agent: dict[str, dict[str, Routine]] = defaultdict(dict)
    for one in readable:
        by_agent[one.options.agent][one.id] = Routine(one, phases.get(one.id), last.get(one.id), one.id in overdue)
    return [
        Heartbeat(
            agent,
            tuple(its.values()),
            tuple(alert for alert in alerts if alert.schedule.id in its)[:RECENT],
            tuple(beat for beat in beats if beat.schedule.id in its)[:RECENT],
            _totals(counts, its),
        )
        for agent, its in by_agent.items()
    ]


async def _alerts(database: Database, views: Views, actor: Actor, by_id: Mapping[str, Schedule]) -> list[Alert]:
    def is_theirs(run: Ended) -> bool:
        return actor.is_operator or rights.is_author(actor, by_id[run.schedule_id])

    failed = await database.read(stored.latest, by_id, WENT_WRONG, RECENT)
    # A reason may be the model's words, from before the routine was moved out of a private place.
    circles = {id for one in failed if not is_theirs(one) for id in (one.circle or "").split()}
    channels = await views.readable(actor, circles)
    return [
        Alert(by_id[one.schedule_id], one.finished_at, one.reason or one.outcome.replace("_", " "), bool(one.transient))
        for one in failed
        if is_theirs(one) or privacy.in_circle(actor, one.circle, channels)
    ]


def _totals(counts: Mapping[tuple[str, Outcome], int], ids: Collection[str]) -> dict[Fate, int]:
    totals = dict.fromkeys(Fate, 0)
    for (id, outcome), count in counts.items():
        if id in ids:
            totals[Fate.of(outcome)] += count
    return totals
