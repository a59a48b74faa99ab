"""Pausing and resuming many schedules: first a plan that changes nothing, and then the ids that were agreed to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput, NotAllowed
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import pauses, privacy, rights, trail
from whenbot.schedules.actors import Actor
from whenbot.schedules.checks import Checks
from whenbot.schedules.finding import Finder
from whenbot.schedules.rights import Act
from whenbot.schedules.tally import FEW, MANY, Tally, in_batches
from whenbot.schedules.vetting import author_of, check_author, vet_places, what_is_vetted, workspace_to_search
from whenbot.store import entries, finding, schedules, standing
from whenbot.store.database import Database
from whenbot.store.finding import Filter
from whenbot.store.records import Entry, Schedule
from whenbot.store.states import Deed, Status

# Slack allows 100 look-ups of a person a minute and 50 of a channel. A place takes one of each, and the auditor
# checks 30 places a minute.
_MOST_AUTHORS, _MOST_PLACES = 40, 15
_SET_BY_A_PAUSE = ("status", "next_slot", "reason", "changed_at", "paused_at", "resume_at")
THEIR_OWN_PAUSE = "Someone else paused it, as its author or recipient. `resume ID` starts it all the same."
NEVER_STARTED = "It has never been started, like a copy or a draft. `resume ID` starts it."


@dataclass(frozen=True)
class Plan:
    tally: Tally  # as it would be
    one_way: int = 0  # of those to pause, how many the actor could not resume
    by_others: int = 0  # of those to resume, how many someone else paused
    narrowed: bool = False  # to certain ids, so the filter does not describe it


@dataclass(frozen=True)
class Bulk:
    database: Database
    finder: Finder
    checks: Checks

    async def plan(
        self, actor: Actor, act: Act, filter: Filter, until: datetime | None = None, only: Collection[str] | None = None
    ) -> Plan:
        """`act` is PAUSE or RESUME. `only` narrows the filter to those ids."""
        rights.check_in_person(actor)
        wanted = (Status.PAUSED,) if act is Act.RESUME else (Status.ACTIVE, Status.PAUSED)
        filter = replace(filter, statuses=tuple(one for one in wanted if one in filter.statuses), offset=0, limit=None)
        channels = await self.finder.readable(actor, filter) if until is None else frozenset()
        tally, one_way, by_others = Tally(), Tally(), []

        def foresee(connection: Connection, ids: list[str]) -> None:
            paused = entries.last_pauses(connection, ids) if act is Act.RESUME else {}
            for one in finding.in_order(connection, ids):
                if _is_anothers_reminder(actor, one):
                    continue
                with tally.trying(one.id):
                    _check(actor, act, one, channels, until)
                    if act is Act.RESUME and _check_whose_pause(actor, one, paused.get(one.id)):
                        by_others.append(one.id)
                    tally.done.append(one.id)
                    if act is Act.PAUSE and until is None:
                        with one_way.trying(one.id):
                            _check_resuming(actor, one, channels)

        found = await self.finder.ids(actor, filter)
        meant = set(found if only is None else only)
        for ids in in_batches([id for id in found if id in meant], MANY):
            await self.database.read(foresee, ids)
        return Plan(tally, sum(map(len, one_way.left.values())), len(by_others), only is not None)

    async def pause(self, actor: Actor, ids: Sequence[str], now: datetime, until: datetime | None = None) -> Tally:
        rights.check_in_person(actor)
        if until and until <= now:
            raise BadInput("The end of that pause has already passed, so nothing is paused.")
        return await pause_all(
            self.database, actor, ids, lambda one: _check(actor, Act.PAUSE, one, (), until), now, until=until
        )

    async def resume(self, actor: Actor, ids: Sequence[str], now: datetime, filter: Filter | None = None) -> Tally:
        """`filter` is the one that found them."""
        rights.check_in_person(actor)
        channels = await self.finder.readable(actor, filter or Filter(statuses=(Status.PAUSED,)))
        vetted, tally = await self._vetted(ids, now), Tally()

        def resume(connection: Connection, batch: list[str]) -> None:
            paused = entries.last_pauses(connection, batch)
            for one in finding.in_order(connection, batch):
                with tally.trying(one.id):
                    _check(actor, Act.RESUME, one, channels, None)
                    _check_whose_pause(actor, one, paused.get(one.id))
                    if isinstance(checked := vetted.get(what_is_vetted(one)) or one.but(checked_at=None), str):
                        raise NotAllowed(checked)
                    pauses.resume(connection, actor, checked.but(id=one.id, version=one.version), now)
                    tally.done.append(one.id)

        for batch in in_batches(ids, FEW):
            await self.database.change(resume, batch)
        return tally

    async def _vetted(self, ids: Sequence[str], now: datetime) -> dict[Hashable, Schedule | str]:
        """For each sort of message among them: one with fresh facts, or what stands in its way.

        Those beyond the limits, or for which the platform gives no answer, are left to the auditor.
        """
        answers: dict[Hashable, Schedule | str] = {}
        allowance = _MOST_PLACES
        for one, author in await self._with_authors(await self._sorts(ids)):
            try:
                check_author(author, one)
                if len(one.places) <= allowance:
                    allowance -= len(one.places)
                    adapter = self.checks.adapters[one.platform]
                    answers[what_is_vetted(one)] = await vet_places(adapter, author, one, now)
            except (BadInput, NotAllowed, PlatformError) as error:
                if isinstance(error, PlatformError) and error.fault is not Fault.TARGET:
                    allowance = 0
                else:
                    answers[what_is_vetted(one)] = str(error)
        return answers

    async def _sorts(self, ids: Sequence[str]) -> list[Schedule]:
        """One of each. What uses tools is checked as it runs, and the auditor finds an import's workspace."""
        adapters = self.checks.adapters
        sorts: dict[Hashable, Schedule] = {}
        for batch in in_batches(ids, MANY) if adapters else ():
            for one in await self.database.read(finding.in_order, batch):
                if one.platform in adapters and one.workspace and not one.uses_tools:
                    sorts.setdefault(what_is_vetted(one), one)
        return list(sorts.values())

    async def _with_authors(self, sorts: Sequence[Schedule]) -> list[tuple[Schedule, Actor]]:
        """Less those whose author was not looked up."""
        theirs: dict[Hashable, list[Schedule]] = defaultdict(list)
        for one in sorts:
            theirs[one.platform, workspace_to_search(one), one.author].append(one)
        found: list[tuple[Schedule, Actor]] = []
        for some in sorted(theirs.values(), key=len, reverse=True)[:_MOST_AUTHORS]:
            adapter = self.checks.adapters[some[0].platform]
            try:
                author = await author_of(adapter, self.database, self.checks.settings, some[0])
            except PlatformError as error:
                if error.fault is not Fault.TARGET:
                    break
            else:
                found += [(one, author) for one in some]
        return found


async def pause_all(
    database: Database,
    by: Actor,
    ids: Sequence[str],
    check: Callable[[Schedule], None],
    now: datetime,
    reason: str = "",
    until: datetime | None = None,
) -> Tally:
    """`check` refuses any that must be left, in the transaction that would pause it."""
    tally = Tally()

    def pause_idle(connection: Connection, batch: list[str]) -> list[str]:
        """Where nothing is under way, what is written for one is copied to those like it. Gives the others."""
        busy = standing.busy(connection, batch)
        alike: dict[Hashable, list[str]] = defaultdict(list)
        for one in finding.in_order(connection, batch):
            if one.id in busy or one.next_slot is None or one.next_slot <= now:
                busy.add(one.id)
                continue
            with tally.trying(one.id):
                check(one)
                doer = trail.name_of(by, Deed.PAUSED, one)
                alike[one.platform, one.workspace, doer, until and str(one.zone)].append(one.id)
        for first, *rest in alike.values():
            paused = pauses.pause(connection, by, first, now, reason, until)
            if rest:
                schedules.set_columns(connection, rest, **{name: getattr(paused, name) for name in _SET_BY_A_PAUSE})
                entries.repeat(connection, first, rest)
            tally.done += [first, *rest]
        return sorted(busy)

    def pause_each(connection: Connection, batch: list[str]) -> None:
        for one in finding.in_order(connection, batch):
            with tally.trying(one.id):
                check(one)
                pauses.pause(connection, by, one.id, now, reason, until)
                tally.done.append(one.id)

    for batch in in_batches(ids, MANY):
        for others in in_batches(await database.change(pause_idle, batch), FEW):
            await database.change(pause_each, others)
    return tally


def _check(actor: Actor, act: Act, one: Schedule, channels: Collection[str], until: datetime | None) -> None:
    if not (actor.is_operator or rights.in_workspace(actor, one)):
        raise NotAllowed("It is no longer in this workspace.")
    if _is_anothers_reminder(actor, one):
        raise NotAllowed("It is no longer among those that you meant.")
    if act is Act.PAUSE:
        rights.check_act(actor, act, one, readable=False)
        lengthens = one.resume_at and (until is None or until > one.resume_at)
        if one.status is Status.PAUSED and not lengthens:
            raise BadInput("It is already paused.")
        return
    _check_resuming(actor, one, channels)
    if one.status is Status.ACTIVE:
        raise BadInput("It is no longer paused.")
    if one.reason:
        raise BadInput(f"I paused it myself, for a reason that `show {one.id}` gives.")


def _check_whose_pause(actor: Actor, one: Schedule, pause: Entry | None) -> bool:
    """Says whether someone else paused it. The trail forgets a pause after a year."""
    if pause is None:
        if one.paused_at and one.paused_at <= one.created_at:
            raise BadInput(NEVER_STARTED)
        return False
    if pause.person not in ("", actor.id) and (pause.person == one.author or pause.person_name == entries.RECIPIENT):
        raise BadInput(THEIR_OWN_PAUSE)
    return pause.person != actor.id


def _is_anothers_reminder(actor: Actor, one: Schedule) -> bool:
    """These are left out: nobody would know that theirs had stopped, and no admin could start it again."""
    return rights.is_personal(one) and not (actor.is_operator or rights.is_author(actor, one))


def _check_resuming(actor: Actor, one: Schedule, channels: Collection[str]) -> None:
    rights.check_act(actor, Act.RESUME, one, actor.is_operator or privacy.can_read(actor, one, channels))
    if one.author in actor.policy.blocked:
        raise NotAllowed("Its author is blocked.")
