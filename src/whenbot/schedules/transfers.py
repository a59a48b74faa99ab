"""Giving schedules another author. They then act with that person's rights, so that person sees them and agrees."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput, NotAllowed, WhenbotError
from whenbot.platforms.directory import Role
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import pauses, rights, room, trail, waiting
from whenbot.schedules.actors import Actor
from whenbot.schedules.finding import Finder
from whenbot.schedules.operations import Operations
from whenbot.schedules.people import People
from whenbot.schedules.tally import FEW, Tally, in_batches
from whenbot.schedules.vetting import what_is_vetted
from whenbot.store import finding, schedules
from whenbot.store.database import Database
from whenbot.store.finding import Filter
from whenbot.store.records import Schedule
from whenbot.store.states import LIVE, Deed, Status

_CHANGED = "It has changed since it was offered."
_FACTS = ("workspace", "targets", "sources", "recipients", "author_name", "pings", "needs_owner", "checked_at")


@dataclass(frozen=True)
class Offer:
    """What the heir is asked to agree to."""

    platform: str
    workspace: str
    giver: str
    heir: str
    versions: dict[str, int]  # by id
    in_full: bool  # it is of one schedule, and the heir is shown all of it


@dataclass(frozen=True)
class Prospect:
    offer: Offer
    schedules: tuple[Schedule, ...]  # as they would be
    tally: Tally
    giver_name: str
    author_name: str


@dataclass(frozen=True)
class Handover:
    tally: Tally
    restarted: list[str]


@dataclass(frozen=True)
class Transfers:
    database: Database
    operations: Operations
    finder: Finder
    people: People

    async def of_one(self, actor: Actor, reference: str, heir: str, now: datetime) -> Prospect:
        """Changes nothing."""
        rights.check_in_person(actor)
        view, actor = await self.operations.views.find(actor, reference)
        return await self._prospect(actor, heir, [view.schedule], True, now)

    async def of_all(self, actor: Actor, filter: Filter, heir: str, now: datetime) -> Prospect:
        """Changes nothing. People's own reminders are not so much as counted."""
        rights.check_in_person(actor)
        ids = await self.finder.ids(actor, replace(filter, shared=True))
        return await self._prospect(actor, heir, await self.database.read(finding.in_order, ids), False, now)

    async def accept(self, actor: Actor, offer: Offer, now: datetime) -> Handover:
        """With the rights that both have now. The operator, who could import anything as anyone, accepts for them."""
        rights.check_in_person(actor)
        if not actor.is_operator and (actor.platform, actor.id) != (offer.platform, offer.heir):
            raise NotAllowed("That was offered to someone else.")
        giver = actor if actor.is_operator else await self.people.known(offer.platform, offer.workspace, offer.giver)
        if giver.role is Role.OUTSIDER or giver.is_blocked:
            raise NotAllowed("Whoever offered that no longer may, so nothing is changed.")
        heir = await self._heir(giver, offer.platform, offer.heir)
        handover = Handover(Tally(), [])
        unchanged = []
        for one in await self.database.read(finding.in_order, list(offer.versions)):
            if one.version == offer.versions[one.id]:
                unchanged.append(one)
            else:
                handover.tally.leave(one.id, _CHANGED)
        vetted = await self._vetted(giver, heir, unchanged, offer.in_full, handover.tally, now)
        for batch in in_batches(vetted, FEW):
            await self.database.change(_hand_over, giver, giver if giver.is_operator else heir, batch, handover, now)
        return handover

    async def _prospect(self, giver: Actor, to: str, found: list[Schedule], in_full: bool, now: datetime) -> Prospect:
        if not found:
            raise BadInput("They have no schedules here that can be transferred.")
        heir, tally = await self._heir(giver, giver.platform or found[0].platform, to), Tally()
        vetted = await self._vetted(giver, heir, found, in_full, tally, now)
        tally.done = [one.id for one in vetted]
        offer = Offer(heir.platform, giver.workspace, giver.id, to, {one.id: one.version for one in vetted}, in_full)
        return Prospect(offer, tuple(vetted), tally, giver.name, found[0].author_name or found[0].author)

    async def _heir(self, giver: Actor, platform: str, id: str) -> Actor:
        heir = await self.people.known(platform, giver.workspace, id)
        if not giver.is_operator and (heir.role is Role.OUTSIDER or heir.is_blocked):
            raise BadInput("Schedules can only go to a person in this workspace who is not blocked.")
        return heir

    async def _vetted(
        self, giver: Actor, heir: Actor, found: Sequence[Schedule], in_full: bool, tally: Tally, now: datetime
    ) -> list[Schedule]:
        """With `in_full`, a refusal is raised rather than tallied."""
        readers = () if giver.is_operator else (giver,) if giver.id == heir.id else (giver, heir)
        seen = [await self.operations.views.of(who, found) for who in readers]
        unreadable = {view.schedule.id for views in seen for view in views if not view.readable}
        answers: dict[Hashable, Schedule | WhenbotError] = {}
        vetted = []
        for one in found:
            try:
                rights.check_handing_over(giver, heir, one, one.id not in unreadable)
                _check_fit(giver, heir, one)
                if one.uses_tools and not (in_full or giver.is_operator):
                    raise BadInput(f"It uses the agent or its tools, so it is taken alone: `take over {one.id}`.")
                theirs = one.but(author=heir.id, author_name="")
                alike = one.id if one.uses_tools else what_is_vetted(theirs)
                if alike not in answers:
                    answers[alike] = await self._ask_platform(giver, theirs, now)
                if isinstance(checked := answers[alike], WhenbotError):
                    raise checked
                if set(checked.pings) - set(one.pings) and not (in_full or giver.is_operator):
                    raise BadInput(f"It would ping people that it did not, so it is taken alone: `take over {one.id}`.")
                vetted.append(one.but(author=heir.id, **{fact: getattr(checked, fact) for fact in _FACTS}))
            except (BadInput, NotAllowed) as refusal:
                if in_full:
                    raise
                tally.leave(one.id, str(refusal))
        return vetted

    async def _ask_platform(self, giver: Actor, theirs: Schedule, now: datetime) -> Schedule | WhenbotError:
        checks = self.operations.checks
        try:
            return await (checks.to_save(giver, theirs, now) if giver.is_operator else checks.to_start(theirs, now))
        except PlatformError as error:
            if error.fault is not Fault.TARGET:
                raise
            return BadInput(str(error))
        except (BadInput, NotAllowed) as refusal:
            if giver.id in ("", theirs.author):
                return refusal
            return NotAllowed(f"They could not schedule it themselves. I would tell them: “{refusal}”")


def _check_fit(giver: Actor, heir: Actor, one: Schedule) -> None:
    if one.platform != heir.platform or not (giver.is_operator or rights.in_workspace(heir, one)):
        raise BadInput(f"{one.id} belongs to another workspace. Ask me there.")
    if one.status not in LIVE:
        raise waiting.ended(one)
    if one.author == heir.id:
        raise BadInput(f"{one.id} is already {'yours' if heir.id == giver.id else 'theirs'}.")
    if one.each:
        raise BadInput(f"{one.id} reports to its author on each person. Schedule a new one in its place.")


def _hand_over(
    connection: Connection, giver: Actor, heir: Actor, vetted: list[Schedule], handover: Handover, now: datetime
) -> None:
    for one in vetted:
        with handover.tally.trying(one.id):
            current = waiting.unclaimed(connection, one.id)
            if current.version != one.version or current.status not in LIVE:
                raise BadInput(_CHANGED)
            room.check_quota(connection, heir)
            orphaned = current.status is Status.PAUSED and current.reason in rights.ORPHANED
            changes = {fact: getattr(one, fact) for fact in (*_FACTS, "author")} | ({"reason": ""} if orphaned else {})
            theirs = schedules.save(connection, current.but(version=one.version + 1, changed_at=now, **changes))
            whose = f"from <@{current.author}> " if current.author else ""
            trail.note(connection, giver, Deed.TRANSFERRED, theirs, now, f"{whose}to <@{one.author}>")
            handover.tally.done.append(one.id)
            if orphaned and not (theirs.sound_rule and theirs.rule.next_after(now)):
                schedules.set_columns(connection, [one.id], reason=pauses.PASSED)
            elif orphaned:
                pauses.resume(connection, heir, theirs, now)
                handover.restarted.append(one.id)
