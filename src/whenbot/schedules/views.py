"""Looking at schedules and their history, as far as a person may."""

import asyncio
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.platforms import lookups
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Role
from whenbot.schedules import budgets, privacy, rights
from whenbot.schedules.actors import Actor, identify
from whenbot.schedules.rights import Act
from whenbot.store import deliveries, gates, health, listing, runs, schedules, switches, turns
from whenbot.store.database import Database
from whenbot.store.finding import Filter, Selection
from whenbot.store.records import Run, Schedule
from whenbot.store.runs import PastRun
from whenbot.store.states import LIVE, Kind, Phase, RunStatus, Status, Trigger

# Seconds. Slack allows 50 look-ups of a channel a minute, and one list can name 25.
_PUBLIC_FOR = 60
_FOLDED = 3  # schedules


class NoSuchSchedule(BadInput):
    """Or none that this person may know of."""


@dataclass(frozen=True)
class View:
    schedule: Schedule
    readable: bool = True  # if not, the viewer may know only that it exists and whose it is
    running: bool = False  # a turn has begun, or is about to
    month: budgets.Month | None = None
    phase: Phase | None = None  # of a routine that is running
    last_check: Run | None = None  # of its gate
    switched_off: bool = False  # with all routines
    skipped: tuple[datetime, ...] = ()  # slots still to come


@dataclass(frozen=True)
class Page:
    views: tuple[View, ...]
    number: int  # from 1
    pages: int
    total: int
    more: bool = False  # than `total`, where the counting stopped; and so more pages too


@dataclass(frozen=True)
class History:
    views: Mapping[str, View]  # by schedule id
    runs: tuple[PastRun, ...]
    idle: tuple[gates.Idle, ...] = ()  # where they are folded


class Views:
    def __init__(self, database: Database, settings: Settings, adapters: Mapping[str, Adapter]) -> None:
        self._database = database
        self._settings = settings
        self._adapters = adapters
        self._public_until: dict[tuple[str, str, str], float] = {}

    async def find(self, actor: Actor, reference: str, act: Act = Act.VIEW) -> tuple[View, Actor]:
        """The schedule with this id or name, if the actor may `act` on it; and the actor as known in its workspace."""
        called = await self._database.read(schedules.called, reference)
        found = [one for one in called if privacy.can_name(actor, one, by_id=one.id == reference.lower())]
        if not found:
            rights.admit(actor)
            raise NoSuchSchedule(f"I can't find a schedule called “{reference[:80]}”. `list` shows their ids.")
        schedule = found[0]
        elsewhere = rights.is_author(actor, schedule) and schedule.workspace not in ("", actor.workspace)
        # Someone who has left a server can still stop what they scheduled there.
        if elsewhere and act not in rights.STOPPING:
            actor = await self.as_known_in(schedule.workspace, actor)
        (view,) = await self.of(actor, [schedule])
        rights.check_act(actor, act, schedule, view.readable)
        return view, actor

    async def in_full(self, view: View, now: datetime) -> View:
        """With what its card adds."""
        schedule = view.schedule

        def look(connection: Connection) -> View:
            skipped = tuple(runs.skipped_ahead(connection, schedule.id, now))
            if not schedule.uses_tools:
                return replace(view, skipped=skipped)
            working = [run for run in runs.live(connection, schedule.id) if run.status is not RunStatus.DELIVERING]
            working = [run for run in working if run.trigger is not Trigger.BASELINE]
            return replace(
                view,
                skipped=skipped,
                running=bool(working),
                month=budgets.month_so_far(connection, self._settings, schedule, now)
                if schedule.kind.uses_a_model
                else None,
                phase=next((run.phase for run in working if run.status is RunStatus.RUNNING), None),
                last_check=gates.last_check(connection, schedule.id) if schedule.options.gate else None,
                switched_off=schedule.kind is Kind.ROUTINE and not switches.routines_on(connection),
            )

        return await self._database.read(look)

    async def latest_result(self, actor: Actor, reference: str) -> tuple[View, Run]:
        view, actor = await self.find(actor, reference)
        return await self._if_readable(actor, view, await self._database.read(turns.latest_result, view.schedule.id))

    async def past_run(self, actor: Actor, id: str) -> tuple[View, Run]:
        for run in await self._database.read(runs.get_many, [id]):
            view, actor = await self.find(actor, run.schedule)
            return await self._if_readable(actor, view, run)
        raise BadInput("That run is no longer in the history.")

    async def _if_readable(self, actor: Actor, view: View, run: Run | None) -> tuple[View, Run]:
        """It may be from before the schedule was moved, or one that was held and never posted."""
        if run is not None and view.readable:
            channels = set() if actor.is_operator else await self.readable(actor, (run.circle or "").split())
            if actor.is_operator or privacy.can_read_result(actor, view.schedule, run, channels):
                return view, run
        raise BadInput(f"{view.schedule.id} has no result that I can show you.")

    async def readable(self, actor: Actor, ids: Collection[str], public: Collection[str] = ()) -> set[str]:
        """Those that are channels that the actor can read. `public` are taken to be so without asking."""
        with lookups.together():
            answers = await asyncio.gather(*(self._reads(actor, id, id in public) for id in ids))
        return {id for id, reads in zip(ids, answers, strict=True) if reads}

    def forget_channels(self) -> None:
        """One that was public may no longer be."""
        self._public_until.clear()

    async def as_known_in(self, workspace: str, actor: Actor) -> Actor:
        if workspace == actor.workspace:
            return actor
        there = await identify(self._adapters[actor.platform], self._database, self._settings, workspace, actor.id)
        return replace(
            there, channel=actor.channel, thread=actor.thread, in_public=actor.in_public, agency=actor.agency
        )

    async def page(self, actor: Actor, number: int, size: int | None, ended: bool) -> Page:
        """With no `size`, everything is on one page."""
        offset = (max(number, 1) - 1) * (size or 0)
        filter = Filter(statuses=tuple(Status) if ended else LIVE, offset=offset, limit=size)
        return await self.paged(actor, Selection(rights.scope(actor), filter))

    async def paged(self, actor: Actor, among: Selection) -> Page:
        found, size = await self._database.read(listing.page, among), among.filter.limit
        number, pages = (found.offset // size + 1, max(1, -(-found.total // size))) if size else (1, 1)
        views = [view for view in await self.of(actor, found.listed) if view.readable or not among.filter.is_revealing]
        return Page(tuple(views), number, pages, found.total, found.more)

    async def history(self, actor: Actor, reference: str | None, limit: int | None, folded: bool = False) -> History:
        """`folded`: the slots at which there was nothing to do are only counted."""
        known = []
        if reference:
            view, actor = await self.find(actor, reference)
            known = [view]
        scope, id = (schedules.Scope(), known[0].schedule.id) if known else (rights.scope(actor), None)
        past = await self._database.read(runs.history, scope, id, limit, not folded)
        idle = await self._database.read(gates.idle, scope, id, _FOLDED) if folded else []
        ids = {*(one.run.schedule for one in past), *(one.schedule_id for one in idle)}
        with lookups.together():
            by_id = await self.by_id(actor, ids, known)
            shown = await self.shown(actor, by_id, past)
        return History(by_id, tuple(shown), tuple(one for one in idle if by_id[one.schedule_id].readable))

    async def by_id(self, actor: Actor, ids: Collection[str], known: Sequence[View]) -> dict[str, View]:
        """`known` are all of them, where the caller has them already."""
        views = known or await self.of(actor, await self._database.read(schedules.get_many, list(ids)))
        return {view.schedule.id: view for view in views}

    async def shown(self, actor: Actor, views: Mapping[str, View], past: Sequence[PastRun]) -> list[PastRun]:
        """The runs that the actor may know of."""
        readable = {id: view.schedule for id, view in views.items() if view.readable}
        past = [one for one in past if one.run.schedule in readable]
        if actor.is_operator:
            return past
        others = [
            one.run for one in past if not (actor.is_owner and rights.is_author(actor, readable[one.run.schedule]))
        ]
        channels = await self.readable(actor, {id for run in others for id in (run.circle or "").split()})
        return [one for one in past if privacy.can_see_run(actor, readable[one.run.schedule], one.run, channels)]

    async def undelivered_notices(self, actor: Actor, now: datetime) -> list[str]:
        week_ago = now - health.NOTICES_SHOWN_FOR
        return await self._database.read(deliveries.failed_notices, actor.platform, actor.id, week_ago, 2)

    async def problems(self, now: datetime) -> list[tuple[str, str, int]]:
        """Of the whole installation, and so only for the operator."""
        return await self._database.read(health.problems, now)

    async def of(self, actor: Actor, found: Sequence[Schedule]) -> tuple[View, ...]:
        if actor.is_operator:
            return tuple(map(View, found))
        others = [one for one in found if not rights.is_author(actor, one) and rights.in_workspace(actor, one)]
        places = [place for one in others for place in one.places if place.platform == actor.platform]
        channels = await self.readable(actor, {one.id for one in places if not (one.is_person or one.is_group)})
        return tuple(View(one, privacy.can_read(actor, one, channels)) for one in found)

    async def _reads(self, actor: Actor, channel_id: str, is_public: bool) -> bool:
        adapter, key = self._adapters[actor.platform], (actor.platform, actor.workspace, channel_id)
        reads_what_is_public = actor.standing >= Role.MEMBER
        if reads_what_is_public and (is_public or time.monotonic() < self._public_until.get(key, 0)):
            return True
        channel = await adapter.channel(actor.workspace, channel_id)
        if channel and not channel.private and reads_what_is_public:
            self._public_until[key] = time.monotonic() + _PUBLIC_FOR
            return True
        return channel is not None and (await adapter.access(channel, actor.id)).reads
