"""Every way to create or change a schedule."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from whenbot.config.errors import BadInput, NotAllowed, WhenbotError
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.mentions import Mentioned
from whenbot.schedules import limits, rights, routines, saved, shaping, transitions
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import Clauses
from whenbot.schedules.drafts import Draft, OnlyADraft
from whenbot.schedules.flows import Document
from whenbot.schedules.rights import Act
from whenbot.schedules.vetting import vet, vet_again, wanted_pings
from whenbot.schedules.views import NoSuchSchedule, View, Views
from whenbot.store import schedules, workspaces
from whenbot.store.database import Database
from whenbot.store.options import Replies
from whenbot.store.records import Kind, Schedule, Status
from whenbot.timing import Change, Question, Rule

# Raises `BadInput` if a schedule or flow names an agent, tool or key that is missing.
Catalogue = Callable[[Schedule | Document], Awaitable[None]]

# A slot that passes while its author answers a question still counts, for this long.
_GRACE = timedelta(minutes=1)


@dataclass(frozen=True)
class Proposal:
    kind: Kind
    rule: Rule
    text: str
    targets: Sequence[str]  # as written
    read_at: datetime  # when the time phrase was read
    clauses: Clauses = field(default_factory=Clauses)
    author: str = ""  # the operator alone may name one
    confirmed: bool = False
    paused: bool = False
    declined: tuple[str, ...] = ()


@dataclass(frozen=True)
class Revision:
    read_at: datetime
    change: Change = field(default_factory=lambda: Change(None, None, None))
    clauses: Clauses = field(default_factory=Clauses)
    confirmed: bool = False
    version: int | None = None  # that the editor saw; it is refused if the schedule has been edited since
    kind: Kind | None = None  # a routine can become a prompt


class Operations:
    """`adapters` are those connected now. What is saved without its platform is checked once that connects."""

    def __init__(
        self, database: Database, settings: Settings, adapters: Mapping[str, Adapter], catalogue: Catalogue
    ) -> None:
        self.views = Views(database, settings, adapters)
        self._database = database
        self._settings = settings
        self._adapters = adapters
        self.catalogue = catalogue

    async def create(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        (created,) = await self.save(actor, [await self.prepare(actor, proposal, now)])
        return created

    async def prepare(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        """Checks a proposal, and saves nothing."""
        rights.check_kind(actor, proposal.kind, Act.CREATE)
        clauses = proposal.clauses
        paused = proposal.paused or clauses.test_first
        schedule = Schedule(
            platform="",
            workspace=actor.workspace,
            kind=proposal.kind,
            text=proposal.text,
            rule_json=proposal.rule.dumps(),
            status=Status.PAUSED if paused else Status.ACTIVE,
            reason=transitions.ON_TRIAL if clauses.test_first else "",
            next_slot=None if paused else _first_slot(proposal.rule, proposal.read_at, now),
            author=proposal.author if actor.is_operator else actor.id,
            declined=proposal.declined,
            origin=actor.channel,
            typed_in_public=actor.in_public,
            created_at=now,
            changed_at=now,
            targets=(),
        )
        schedule = shaping.with_targets(actor, schedule, proposal.targets or ["me" if clauses.each else "here"])
        schedule = await saved.filled_in(self._database, shaping.with_clauses(actor, schedule, clauses))
        schedule = await self._checked(actor, shaping.completed(actor, schedule), now)
        return _agreed(actor, Draft(Act.CREATE, schedule), proposal.confirmed)

    async def save(self, actor: Actor, prepared: Sequence[Schedule]) -> list[Schedule]:
        """Saves all, or none."""
        return await self._database.change(transitions.create, self._settings, actor, prepared)

    async def edit(self, actor: Actor, reference: str, revision: Revision, now: datetime) -> Schedule:
        """The editor becomes its author."""
        view, editor = await self.views.find(actor, reference, Act.EDIT)
        before, change, clauses = view.schedule, revision.change, revision.clauses
        if clauses.test_first:
            raise BadInput(f"`test first` is for a new schedule. To try this one, use `preview {before.id}`.")
        edited = before.but(version=revision.version or before.version)
        if not editor.is_operator:
            edited = edited.but(author=editor.id, workspace=editor.workspace)
        if change.rule:
            slot = _first_slot(change.rule, revision.read_at, now)
            edited = edited.but(rule_json=change.rule.dumps(), next_slot=slot)
        if change.target or (clauses.each and not editor.is_operator):
            edited = shaping.with_targets(editor, edited, [change.target or "me", *change.also])
        if revision.kind is Kind.PROMPT and before.kind is Kind.ROUTINE:
            edited = shaping.as_prompt(edited)
        if change.text is not None:
            edited = saved.unlinked(edited).but(text=change.text)
        edited = await saved.filled_in(self._database, shaping.with_clauses(editor, edited, clauses), before)
        if transitions.work_of(edited) != transitions.work_of(before):
            # What is typed now may be private, and is not what was agreed to.
            still_public = edited.typed_in_public and editor.in_public and edited.origin == editor.channel
            edited = shaping.completed(editor, edited).but(confirmed=(), typed_in_public=still_public)
        shaping.check_settings(edited)
        draft = Draft(Act.EDIT, await self._checked(editor, edited, now), new_rule=change.rule is not None)
        edited = _agreed(editor, draft, revision.confirmed, before)
        return await self._database.change(transitions.edit, editor, edited, draft.new_rule, now)

    async def retext(self, actor: Actor, texts: Mapping[str, str], now: datetime) -> dict[str, str]:
        """Gives schedules these texts, by id. For each, says why it could not be changed, if it could not."""
        troubles = dict.fromkeys(texts, "")
        for id, text in texts.items():
            try:
                await self.edit(actor, id, Revision(now, Change(None, None, text)), now)
            except (NotAllowed, NoSuchSchedule):
                troubles[id] = "Its author can change it."
            except WhenbotError as error:
                troubles[id] = f'{error} To change it: `edit {id} "{text[:100]}"`.'
        return troubles

    async def confirm(self, actor: Actor, draft: Draft, now: datetime) -> View:
        """Does what a model proposed, with the rights that the person has now."""
        schedule = draft.schedule
        if draft.act is Act.CREATE:
            rights.check_kind(actor, schedule.kind, Act.CREATE)
        else:
            view, actor = await self.views.find(actor, schedule.id, draft.act)
            if view.schedule.version != schedule.version:
                raise BadInput(f"{schedule.id} has changed since I proposed that, so I have left it. Ask me again.")
        if draft.act not in (Act.CREATE, Act.EDIT):
            return await self.apply(actor, draft.act, schedule.id, now)
        if draft.new_rule or (draft.act is Act.CREATE and schedule.next_slot):
            earliest = (schedule.next_slot or now) - timedelta(microseconds=1)
            schedule = schedule.but(next_slot=_first_slot(schedule.rule, earliest, now))
        schedule = await self._checked(actor, schedule, now)
        if exposure := rights.exposure(schedule):
            raise BadInput(f"{exposure} That was not so when I proposed it. Ask me again.")
        if draft.act is Act.CREATE:
            (schedule,) = await self.save(actor, [schedule])
        else:
            schedule = await self._database.change(transitions.edit, actor, schedule, draft.new_rule, now)
        return await self.views.in_full(View(schedule), now)

    async def apply(self, actor: Actor, act: Act, reference: str, now: datetime) -> View:
        """View, run, preview, pause, resume, stop or cancel the schedule with this id or name."""
        view, actor = await self.views.find(actor, reference, act)
        schedule = view.schedule
        if rights.needs_a_click(actor, act, schedule):
            raise OnlyADraft(Draft(act, schedule))
        if act in (Act.RESUME, Act.RUN, Act.PREVIEW):
            schedule = await self._checked_again(schedule, act, now)
        change = self._database.change
        match act:
            case Act.PAUSE:
                schedule = await change(transitions.pause, schedule.id, "", now)
            case Act.CANCEL:
                schedule = await change(transitions.cancel, schedule.id, now)
            case Act.STOP:
                await change(transitions.stop_turn, schedule.id, now)
            case Act.RESUME:
                schedule = await change(transitions.resume, schedule, now)
            case Act.RUN:
                schedule = await change(transitions.run_now, schedule, now)
            case Act.PREVIEW:
                await change(transitions.preview, self._settings, actor, schedule, now)
        return await self.views.in_full(View(schedule, view.readable), now)

    async def decline(self, actor: Actor, id: str, now: datetime) -> None:
        """Anyone may stop what is sent to them."""
        await self._database.change(transitions.decline, id, actor.id, now)

    async def doubt(self, platform: str, workspace: str, person: str, channel: str) -> None:
        """Has the engine check again the schedules that a change of rights may concern."""
        scope = schedules.Scope(platform, workspace, person or None)
        await self._database.change(schedules.ask_for_check, scope, "" if person else channel)

    async def _checked(self, actor: Actor, schedule: Schedule, now: datetime) -> Schedule:
        if not schedule.is_watcher:
            limits.check_text(schedule.kind, schedule.text)
        if schedule.options.gate and not schedule.rule.repeats:
            raise BadInput(
                "A gate compares each check with the last, so it needs a time that repeats, like `every hour`."
            )
        if schedule.kind is Kind.ROUTINE:
            routines.check_rule(schedule, now)
        if schedule.uses_tools:
            await self.catalogue(schedule)
        if actor.is_operator:
            return self._unchecked(schedule)
        if schedule.options.replies is Replies.ANSWERED and not await self._database.read(
            workspaces.members_converse, schedule.platform, schedule.workspace
        ):
            raise BadInput("To answer people's replies, the agent must be open to them. First say `conversation on`.")
        return await vet(self._adapters, actor, schedule, now)

    async def _checked_again(self, schedule: Schedule, act: Act, now: datetime) -> Schedule:
        if schedule.uses_tools:
            await self.catalogue(schedule)
        if adapter := self._adapters.get(schedule.platform):
            return await vet_again(adapter, self._settings, schedule, now)
        return schedule.but(checked_at=None) if act is Act.RESUME else schedule

    def _unchecked(self, schedule: Schedule) -> Schedule:
        """The facts to go by until the platform has been asked."""
        needs_owner = rights.is_for_owners(schedule)
        if needs_owner and schedule.author not in ("", *self._settings.owners_on(schedule.platform)):
            raise NotAllowed(
                f"The author of this {schedule.kind} must be in WHENBOT_OWNERS, and {schedule.author} is not."
            )
        pings = {m.token for m in wanted_pings(schedule) if not schedule.author or m.kind is Mentioned.PERSON}
        return schedule.but(pings=tuple(sorted(pings)), needs_owner=needs_owner, checked_at=None)


def unclear(question: Question) -> BadInput:
    """A question, where nobody can press a button."""
    readings = " or ".join(f"“{choice.label}”" for choice in question.choices)
    return BadInput(f"{question.prompt} It could be {readings}. Write it so that it can only be one.")


def _agreed(actor: Actor, draft: Draft, confirmed: bool, before: Schedule | None = None) -> Schedule:
    """The schedule to save, unless the person has yet to agree to it."""
    schedule = draft.schedule
    if actor.is_operator:
        return schedule
    exposure, agreed = rights.exposure(schedule), rights.with_exposure_agreed(schedule)
    if any(rights.needs_a_click(actor, draft.act, one) for one in (schedule, before or schedule)):
        raise OnlyADraft(Draft(draft.act, agreed, draft.new_rule, exposure))
    if exposure and not confirmed:
        raise rights.NeedsConfirmation(exposure)
    return agreed


def _first_slot(rule: Rule, read_at: datetime, now: datetime) -> datetime:
    if (slot := rule.next_after(max(read_at, now - _GRACE))) is None:
        raise BadInput("That time has passed since you typed it. Ask again with a later one.")
    return slot
