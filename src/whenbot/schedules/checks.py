"""Checks a schedule that is about to be saved or started: its limits, its names and its author's rights."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from whenbot.config.errors import BadInput, NotAllowed, concerning
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.mentions import Mentioned
from whenbot.schedules import late, limits, rights, routines
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import write_amount
from whenbot.schedules.flows import Document
from whenbot.schedules.vetting import vet, vet_again, wanted_pings
from whenbot.store import people, schedules
from whenbot.store.database import Database
from whenbot.store.options import Replies
from whenbot.store.records import Schedule
from whenbot.store.states import Kind

# Raises `BadInput` if a schedule or flow names an agent, tool or key that is missing.
Catalogue = Callable[[Schedule | Document], Awaitable[None]]

_COMPARED = 12  # slots


@dataclass(frozen=True)
class Checks:
    database: Database
    settings: Settings
    adapters: Mapping[str, Adapter]
    catalogue: Catalogue

    async def to_save(self, actor: Actor, schedule: Schedule, now: datetime) -> Schedule:
        if not schedule.is_watcher:
            limits.check_text(schedule.kind, schedule.text)
        if schedule.options.gate and not schedule.rule.repeats:
            raise BadInput(
                "A gate compares each check with the last, so it needs a time that repeats, like `every hour`.",
                about="when",
            )
        if schedule.heads_up:
            _check_heads_up(schedule, timedelta(seconds=schedule.heads_up), now)
        if schedule.kind is Kind.ROUTINE:
            with concerning("when"):
                routines.check_rule(schedule, now)
        if schedule.uses_tools:
            await self.catalogue(schedule)
        if actor.is_operator:
            return await self._unchecked(schedule)
        await self._check_budget(actor, schedule)
        if schedule.options.replies is Replies.ANSWERED and not actor.policy.members_converse:
            raise BadInput("To answer people's replies, the agent must be open to them. First say `conversation on`.")
        return await vet(self.adapters, actor, schedule, now)

    async def to_start(self, schedule: Schedule, now: datetime) -> Schedule:
        """Without its platform, it asks to be checked once that connects."""
        if not (schedule.text or schedule.is_watcher):
            raise BadInput(f"{schedule.id} ended so long ago that I no longer have its words. Schedule it afresh.")
        if schedule.uses_tools:
            await self.catalogue(schedule)
        if adapter := self.adapters.get(schedule.platform):
            return await vet_again(adapter, self.database, self.settings, schedule, now)
        return schedule.but(checked_at=None)

    async def twin_of(self, new: Schedule) -> Schedule | None:
        """One that already posts the same, in the same place at the same times, and that its author may know of."""
        if new.next_slot is None:
            return None
        places, slots = {to.address for to in new.targets}, new.rule.upcoming(new.next_slot, _COMPARED)
        for one in await self.database.read(schedules.alike, new):
            known = one.author == new.author or all(to.address in places and not to.is_person for to in one.places)
            same = (one.extras.files, one.each) == (new.extras.files, new.each) and one.sound_rule
            shared = places & {to.address for to in one.targets}
            if known and same and shared and one.rule.upcoming(new.next_slot, _COMPARED) == slots:
                return one
        return None

    async def _check_budget(self, actor: Actor, schedule: Schedule) -> None:
        """A schedule may keep a higher one that an owner gave it."""
        budget, usual = schedule.options.budget or 0, self.settings.definitions.limits.month
        if budget > usual:
            stored = await self.database.read(schedules.get_many, [schedule.id])
            if not any(budget <= (one.options.budget or 0) for one in stored):
                with concerning("budget"):
                    rights.check_owner(actor, f"set a budget above {write_amount(usual)} a month")

    async def _unchecked(self, schedule: Schedule) -> Schedule:
        """The facts to go by until the platform has been asked."""
        needs_owner, author = rights.is_for_owners(schedule), schedule.author
        if needs_owner and author not in ("", *self.settings.owners_on(schedule.platform)):
            granted = (await self.database.read(people.profile, schedule.platform, author)).granted
            if not granted or rights.goes_abroad(schedule):
                raise NotAllowed(f"The author of this {schedule.kind} must be in WHENBOT_OWNERS, and {author} is not.")
            needs_owner = False
        pings = {m.token for m in wanted_pings(schedule) if not author or m.kind is Mentioned.PERSON}
        if not (pings or needs_owner or schedule.pings or schedule.needs_owner or schedule.checked_at):
            return schedule  # as most rows of an import are, and a copy is a good part of their cost
        return schedule.but(pings=tuple(sorted(pings)), needs_owner=needs_owner, checked_at=None)


def _check_heads_up(schedule: Schedule, ahead: timedelta, now: datetime) -> None:
    if schedule.is_gated or schedule.each or schedule.options.hold or not schedule.options.posts:
        raise BadInput("A heads-up is for a post that is sure to come, and this one may not.", about="heads_up")
    gap = min((later - slot for slot, later in pairwise(schedule.rule.upcoming(now, _COMPARED))), default=None)
    if gap and ahead >= gap:
        between = late.write_length(round(gap.total_seconds()))
        raise BadInput(f"Its posts can be {between} apart, so its heads-up must be less than that.", about="heads_up")
