"""Every way to create or change a schedule."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from whenbot.config.errors import BadInput, NotAllowed, WhenbotError
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules import pauses, privacy, rights, saved, shaping, transitions
from whenbot.schedules.actors import Actor, Agency
from whenbot.schedules.checks import Catalogue, Checks
from whenbot.schedules.drafts import Draft, OnlyADraft
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.rights import Act
from whenbot.schedules.views import NoSuchSchedule, View, Views
from whenbot.store import facts, schedules
from whenbot.store.database import Database
from whenbot.store.records import Schedule
from whenbot.store.states import Kind, Status
from whenbot.timing import Change, Rule

# A slot that passes while its author answers a question still counts, for this long.
_GRACE = timedelta(minutes=1)


class Operations:
    """`adapters` are those connected now. What is saved without its platform is checked once that connects."""

    def __init__(
        self, database: Database, settings: Settings, adapters: Mapping[str, Adapter], catalogue: Catalogue
    ) -> None:
        self.views = Views(database, settings, adapters)
        self.checks = Checks(database, settings, adapters, catalogue)
        self._database = database
        self._settings = settings

    async def create(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        (created,) = await self.save(actor, [await self.prepare(actor, proposal, now)])
        return created

    async def prepare(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        """Checks a proposal, and saves nothing."""
        rights.check_kind(actor, proposal.kind, Act.CREATE)
        schedule = await self.checks.to_save(actor, await self.shape(actor, proposal, now), now)
        twin = None if actor.is_operator or proposal.confirmed else await self.checks.twin_of(schedule)
        return _agreed(actor, Draft(Act.CREATE, schedule), proposal.confirmed, twin=twin)

    async def shape(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        """The schedule that a proposal describes, which has yet to be checked."""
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
            paused_at=now if paused else None,
            author=proposal.author if actor.is_operator else actor.id,
            declined=proposal.declined,
            origin=actor.channel,
            typed_in_public=actor.in_public,
            created_at=now,
            changed_at=now,
            targets=(),
        )
        schedule = shaping.with_targets(actor, schedule, proposal.targets or ["me" if clauses.each else "here"])
        schedule = shaping.with_clauses(actor, schedule, clauses, proposal.files or None)
        return shaping.completed(actor, await saved.filled_in(self._database, schedule))

    async def save(self, actor: Actor, prepared: Sequence[Schedule]) -> list[Schedule]:
        """Saves all, or none."""
        return await self._database.change(transitions.create, self._settings, actor, prepared)

    async def edit(self, actor: Actor, reference: str, revision: Revision, now: datetime) -> Schedule:
        """The editor becomes its author."""
        editor, draft = await self.prepare_edit(actor, reference, revision, now)
        return await self._database.change(transitions.edit, editor, draft.schedule, draft.new_rule, now)

    async def prepare_edit(
        self, actor: Actor, reference: str, revision: Revision, now: datetime
    ) -> tuple[Actor, Draft]:
        """Checks a revision, and saves nothing. Gives the actor as known in the schedule's workspace."""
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
        edited = shaping.with_clauses(editor, edited, clauses, revision.files)
        edited = await saved.filled_in(self._database, edited, before)
        if transitions.work_of(edited) != transitions.work_of(before):
            # What is typed now may be private, and is not what was agreed to.
            still_public = edited.typed_in_public and editor.in_public and edited.origin == editor.channel
            edited = shaping.completed(editor, edited).but(confirmed=(), typed_in_public=still_public)
        if before.is_watcher and not (edited.is_watcher or edited.text):
            raise BadInput(f"A watcher has nothing to say without its gate. Give it words, or `cancel {before.id}`.")
        shaping.check_settings(edited)
        draft = Draft(Act.EDIT, await self.checks.to_save(editor, edited, now), new_rule=change.rule is not None)
        return editor, Draft(Act.EDIT, _agreed(editor, draft, revision.confirmed, before), draft.new_rule)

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
        schedule = await self.checks.to_save(actor, schedule, now)
        if exposure := privacy.exposure(schedule):
            raise BadInput(f"{exposure} That was not so when I proposed it. Ask me again.")
        if draft.act is Act.CREATE:
            (schedule,) = await self.save(actor, [schedule])
        else:
            schedule = await self._database.change(transitions.edit, actor, schedule, draft.new_rule, now)
        return await self.views.in_full(View(schedule), now)

    async def apply(
        self,
        actor: Actor,
        act: Act,
        reference: str,
        now: datetime,
        until: datetime | None = None,
        queued: transitions.Queued | None = None,
    ) -> View:
        """View, run, preview, pause (perhaps `until` a time), resume, skip, stop, cancel, undo or duplicate."""
        view, actor = await self.views.find(actor, reference, act)
        schedule = view.schedule
        if until and schedule.status is Status.PAUSED:
            # It would start something that is stopped.
            await self.views.find(actor, schedule.id, Act.RESUME)
        if rights.needs_a_click(actor, act, schedule):
            raise OnlyADraft(Draft(act, schedule))
        if act in (Act.RESUME, Act.RUN, Act.PREVIEW, Act.UNDO):
            schedule = await self.checks.to_start(schedule, now)
        change = self._database.change
        match act:
            case Act.PAUSE:
                schedule = await change(pauses.pause, actor, schedule.id, now, until=until)
            case Act.CANCEL:
                schedule = await change(pauses.cancel, actor, schedule.id, now)
            case Act.SKIP:
                schedule = await change(pauses.skip, actor, schedule.id, now)
            case Act.RESUME:
                schedule = await change(pauses.resume, actor, schedule, now)
            case Act.UNDO:
                schedule = await change(pauses.undo, actor, schedule, now)
            case Act.DUPLICATE:
                copy = await self.checks.to_save(actor, shaping.copy_of(actor, schedule, now), now)
                (schedule,) = await self.save(actor, [copy])
            case Act.STOP:
                await change(transitions.stop_turn, actor, schedule, now)
            case Act.RUN:
                schedule = await change(transitions.run_now, actor, schedule, now, queued)
            case Act.PREVIEW:
                await change(transitions.preview, self._settings, actor, schedule, now)
        return await self.views.in_full(View(schedule, view.readable), now)

    async def decline(self, actor: Actor, id: str, now: datetime) -> None:
        """Anyone may stop what is sent to them."""
        await self._database.change(transitions.decline, actor, id, now)

    async def doubt(self, platform: str, workspace: str, person: str, channel: str) -> None:
        """Has the engine check again the schedules that a change of rights may concern."""
        if not person:
            self.views.forget_channels()
        scope = schedules.Scope(platform, workspace, person or None)
        await self._database.change(facts.ask_for_check, scope, "" if person else channel)


def _agreed(
    actor: Actor, draft: Draft, confirmed: bool, before: Schedule | None = None, twin: Schedule | None = None
) -> Schedule:
    """The schedule to save, unless the person has yet to agree to it."""
    schedule = draft.schedule
    if actor.is_operator:
        return schedule
    again = f"{twin.id} already sends the same thing there, at the same time." if twin else ""
    doubt, agreed = f"{again} {privacy.exposure(schedule)}".strip(), privacy.with_exposure_agreed(schedule)
    by_model = any(rights.needs_a_click(actor, draft.act, one) for one in (schedule, before or schedule))
    if by_model or (twin and actor.agency is Agency.CONVERSATION):
        raise OnlyADraft(Draft(draft.act, agreed, draft.new_rule, doubt))
    if doubt and not confirmed:
        raise rights.NeedsConfirmation(doubt)
    return agreed


def _first_slot(rule: Rule, read_at: datetime, now: datetime) -> datetime:
    if (slot := rule.next_after(max(read_at, now - _GRACE))) is None:
        raise BadInput("That time has passed since you typed it. Ask again with a later one.", about="when")
    return slot
