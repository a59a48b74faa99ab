"""Runs as a person may see them: each schedule's last, a page of them, and one in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import JsonValue, TypeAdapter
from sqlalchemy import Connection

from whenbot.config.errors import BadInput, NotAllowed
from whenbot.schedules import privacy, rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import NoSuchSchedule, View, Views
from whenbot.store import heartbeats, history, runs
from whenbot.store.charges import Spent
from whenbot.store.database import Database
from whenbot.store.deliveries import POST
from whenbot.store.history import Mark
from whenbot.store.records import Delivery, Place, Schedule
from whenbot.store.runs import PastRun
from whenbot.store.schedules import Scope
from whenbot.store.states import DeliveryStatus, GateAnswer, Kind, Outcome, Phase, RunStatus, Trigger

_ROUNDS = 4  # of looking past runs that the actor may not see


class NoSuchRun(NoSuchSchedule):
    """Or none that this person may know of."""


@dataclass(frozen=True)
class RunLine:
    id: str
    schedule: Schedule
    trigger: Trigger
    person: str  # the name of whom it was for, in a for-each
    status: RunStatus
    outcome: Outcome | None  # None until it has ended
    reason: str
    due_at: datetime
    finished_at: datetime | None
    duration: timedelta | None
    lateness: timedelta | None
    spent: Spent | None
    gate: GateAnswer | None

    @property
    def state(self) -> str:
        return self.outcome or self.status


@dataclass(frozen=True)
class Latest:
    view: View
    last: RunLine | None
    phase: Phase | None  # of a routine that is running


@dataclass(frozen=True)
class RunPage:
    runs: tuple[RunLine, ...]  # perhaps fewer than were asked for, even where there are more
    cursor: str | None  # for the next page, if there is one


@dataclass(frozen=True)
class Call:
    """One line of a tool trace."""

    tool: str
    arguments: dict[str, JsonValue]
    state: str  # asked, begun, done, failed or skipped
    result: JsonValue  # or why there is none


@dataclass(frozen=True)
class Posting:
    """A delivery."""

    place: Place  # it has no name if the schedule no longer names it
    status: DeliveryStatus
    link: str
    error: str
    possibly_repeated: bool
    finished_at: datetime | None


@dataclass(frozen=True)
class RunInFull:
    line: RunLine
    output: str
    trace: tuple[Call, ...]
    gate_calls: int
    findings: str
    deliveries: tuple[Posting, ...]
    withheld: bool  # there is more, which the actor may not read


_TRACE = TypeAdapter(tuple[Call, ...])


@dataclass(frozen=True)
class Inspection:
    database: Database
    views: Views

    async def latest(self, actor: Actor, views: Sequence[View], now: datetime) -> tuple[Latest, ...]:
        """In the same order. Previews, heads-ups and each person's runs are not a schedule's last run."""
        by_id = {view.schedule.id: view for view in views if view.readable}
        routines = [view.schedule for view in by_id.values() if view.schedule.kind is Kind.ROUTINE]

        def look(connection: Connection) -> tuple[list[PastRun], dict[str, Phase]]:
            past = runs.in_full(connection, history.last_of_each(connection, by_id, now))
            return past, heartbeats.phases(connection, routines)

        past, phases = await self.database.read(look)
        last = {one.run.schedule: one for one in await self.views.shown(actor, by_id, past)}
        lines = {id: _line(one, by_id[id].schedule) for id, one in last.items()}
        shown = {id: phase for id, phase in phases.items() if id in by_id}
        return tuple(Latest(view, lines.get(view.schedule.id), shown.get(view.schedule.id)) for view in views)

    async def runs(
        self, actor: Actor, reference: str | None, limit: int, cursor: str | None = None, idle: bool = True
    ) -> RunPage:
        """Of one schedule, or of all in the actor's lists. `idle`: with the slots at which there was nothing to do."""
        after, known = Mark.read(cursor) if cursor else None, []
        if reference:
            view, actor = await self.views.find(actor, reference)
            known = [view]
            if not view.readable:
                return RunPage((), None)
        scope, id = (Scope(), known[0].schedule.id) if known else (rights.scope(actor), None)

        def look(connection: Connection, after: Mark | None) -> tuple[list[Mark], list[PastRun]]:
            marks = history.newest(connection, scope, id, limit + 1, after, idle)
            return marks, runs.in_full(connection, [mark.id for mark in marks[:limit]])

        lines: list[RunLine] = []
        for _ in range(_ROUNDS):
            marks, past = await self.database.read(look, after)
            by_id = await self.views.by_id(actor, {one.run.schedule for one in past}, known)
            shown = await self.views.shown(actor, by_id, past)
            lines += [_line(one, by_id[one.run.schedule].schedule) for one in shown]
            if len(lines) > limit:
                return RunPage(tuple(lines[:limit]), _cursor_after(lines[limit - 1], marks))
            after = marks[limit - 1] if len(marks) > limit else None
            if after is None or len(lines) == limit:
                break
        return RunPage(tuple(lines), str(after) if after else None)

    async def run(self, actor: Actor, id: str) -> RunInFull:
        past, view, actor = await self._find(actor, id)
        run, schedule = past.run, view.schedule
        named = {(one.platform, one.id): one for one in schedule.places}
        others = [one for one in past.deliveries if (one.platform, one.channel) not in named]
        asked = {one.channel for one in others if one.platform == actor.platform and not one.is_person}
        channels = await self.views.readable(actor, asked | {*(run.circle or "").split()}) if actor.id else set()
        posts = [one for one in past.deliveries if privacy.can_read_delivery(actor, schedule, one, channels)]
        result = actor.is_operator or privacy.can_read_result(actor, schedule, run, channels)
        workings = actor.is_operator or privacy.can_read_workings(actor, schedule, run, channels)
        trace = _TRACE.validate_json(run.trace_json or "[]")
        # A message's words are kept only in its posts.
        sent = POST.validate_json(posts[0].post_json).text if posts and run.kind is Kind.MESSAGE else ""
        hidden = (run.result and not result) or ((trace or run.findings) and not workings)
        return RunInFull(
            _line(past, schedule),
            output=sent if run.result is None else run.result if result else "",
            trace=trace if workings else (),
            gate_calls=run.gate_calls or 0,
            findings=(run.findings or "") if workings else "",
            deliveries=tuple(_posting(one, named.get((one.platform, one.channel))) for one in posts),
            withheld=bool(hidden) or len(posts) < len(past.deliveries),
        )

    async def _find(self, actor: Actor, id: str) -> tuple[PastRun, View, Actor]:
        rights.admit(actor)
        missing = NoSuchRun("I can't find that run. It may no longer be in the history.")
        found = await self.database.read(runs.in_full, [id]) if id.isalnum() else []
        if not found or not found[0].run.schedule:
            raise missing
        try:
            view, actor = await self.views.find(actor, found[0].run.schedule)
        except (BadInput, NotAllowed):
            raise missing from None
        if not await self.views.shown(actor, {view.schedule.id: view}, found):
            raise missing
        return found[0], view, actor


def _cursor_after(line: RunLine, marks: Sequence[Mark]) -> str:
    return str(next(mark for mark in marks if mark.id == line.id))


def _line(past: PastRun, schedule: Schedule) -> RunLine:
    run = past.run
    return RunLine(
        id=run.id,
        schedule=schedule,
        trigger=run.trigger,
        person=run.person_name or run.person or "",
        status=run.status,
        outcome=run.outcome,
        reason=past.explanation,
        due_at=run.due_at,
        finished_at=run.finished_at,
        duration=past.duration,
        lateness=past.lateness,
        spent=past.spent,
        gate=run.gate,
    )


def _posting(one: Delivery, place: Place | None) -> Posting:
    place = place or Place(platform=one.platform, id=one.channel, is_person=one.is_person, thread=one.thread)
    return Posting(place, one.status, one.link or "", one.error or "", bool(one.possibly_repeated), one.finished_at)
