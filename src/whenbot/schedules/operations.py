"""Every way to create or change a schedule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from whenbot.config.errors import BadInput, NotAllowed
from whenbot.config.model import default_model
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.mentions import Mentioned
from whenbot.schedules import late, limits, references, rights, transitions
from whenbot.schedules.actors import Actor
from whenbot.schedules.rights import Act
from whenbot.schedules.vetting import vet, vet_again, wanted_pings
from whenbot.schedules.views import View, Views
from whenbot.store import schedules
from whenbot.store.database import Database
from whenbot.store.records import Kind, Schedule, Status
from whenbot.timing import Change, Question, Rule

# A slot that passes while its author answers a question still counts, for this long.
_GRACE = timedelta(minutes=1)


@dataclass(frozen=True)
class Proposal:
    kind: Kind
    rule: Rule
    text: str
    target: str | None  # as written
    read_at: datetime  # when the time phrase was read
    name: str = ""
    author: str = ""  # the operator alone may name one
    confirmed: bool = False
    late: str = ""  # the late policy, as written
    paused: bool = False


class Operations:
    """`adapters` are those connected now. What is saved without its platform is checked once that connects."""

    def __init__(self, database: Database, settings: Settings, adapters: Mapping[str, Adapter]) -> None:
        self.views = Views(database, settings, adapters)
        self._database = database
        self._settings = settings
        self._adapters = adapters

    async def create(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        (created,) = await self.save(actor, [await self.prepare(actor, proposal, now)])
        return created

    async def prepare(self, actor: Actor, proposal: Proposal, now: datetime) -> Schedule:
        """Checks a proposal, and saves nothing."""
        self._check_kind(actor, proposal.kind, Act.CREATE)
        limits.check_name(proposal.name)
        target = references.target_of(actor, proposal.target)
        schedule = Schedule(
            platform=target.platform,
            workspace=actor.workspace,
            name=proposal.name,
            kind=proposal.kind,
            text=proposal.text,
            rule_json=proposal.rule.dumps(),
            status=Status.PAUSED if proposal.paused else Status.ACTIVE,
            next_slot=None if proposal.paused else _first_slot(proposal.rule, proposal.read_at, now),
            author=proposal.author if actor.is_operator else actor.id,
            origin=actor.channel,
            typed_in_public=actor.in_public,
            late_limit=late.read_policy(proposal.late or "default"),
            created_at=now,
            changed_at=now,
            targets=(target,),
        )
        return await self._checked(actor, Act.CREATE, _with_sources(actor, schedule), proposal.confirmed, now)

    async def save(self, actor: Actor, prepared: Sequence[Schedule]) -> list[Schedule]:
        """Saves all, or none."""
        return await self._database.change(transitions.create, actor, prepared)

    async def edit(
        self, actor: Actor, seen: Schedule, change: Change, read_at: datetime, confirmed: bool, now: datetime
    ) -> Schedule:
        """Refused if the schedule has been edited since it was `seen`. The editor becomes its author."""
        view, editor = await self.views.find(actor, seen.id, Act.EDIT)
        self._check_kind(editor, seen.kind, Act.EDIT)
        edited = view.schedule.but(
            version=seen.version, late_limit=seen.late_limit, author=editor.id, workspace=editor.workspace
        )
        if change.rule:
            edited = edited.but(rule_json=change.rule.dumps(), next_slot=_first_slot(change.rule, read_at, now))
        if change.target:
            edited = edited.but(targets=(references.target_of(editor, change.target),))
        if change.text is not None:
            edited = _with_sources(editor, edited.but(text=change.text))
        if change.target or change.text is not None:
            # What is typed now may be private, and is not what was agreed to.
            still_public = edited.typed_in_public and editor.in_public and edited.origin == editor.channel
            edited = edited.but(confirmed=(), typed_in_public=still_public)
        edited = await self._checked(editor, Act.EDIT, edited, confirmed, now)
        return await self._database.change(transitions.edit, editor, edited, change.rule is not None, now)

    async def set_late_policy(self, actor: Actor, reference: str, written: str, now: datetime) -> Schedule:
        view, _ = await self.views.find(actor, reference, Act.EDIT)
        seen = view.schedule.but(late_limit=late.read_policy(written))
        return await self.edit(actor, seen, Change(None, None, None), now, confirmed=False, now=now)

    async def apply(self, actor: Actor, act: Act, reference: str, now: datetime) -> View:
        """View, run, pause, resume, stop or cancel the schedule with this id or name."""
        view, actor = await self.views.find(actor, reference, act)
        schedule = view.schedule
        match act:
            case Act.PAUSE:
                schedule = await self._database.change(transitions.pause, schedule.id, "", now)
            case Act.CANCEL:
                schedule = await self._database.change(transitions.cancel, schedule.id, now)
            case Act.STOP:
                await self._database.change(transitions.stop_turn, schedule.id, now)
            case Act.RESUME | Act.RUN:
                self._check_kind(actor, schedule.kind, act)
                if adapter := self._adapters.get(schedule.platform):
                    schedule = await vet_again(adapter, self._settings, schedule, now)
                elif act is Act.RESUME:
                    schedule = schedule.but(checked_at=None)
                transition = transitions.resume if act is Act.RESUME else transitions.run_now
                schedule = await self._database.change(transition, schedule, now)
        turns = await self._database.read(transitions.turns_of, schedule.id) if schedule.kind is Kind.PROMPT else []
        return replace(view, schedule=schedule, running=bool(turns))

    async def doubt(self, platform: str, workspace: str, person: str, channel: str) -> None:
        """Has the engine check again the schedules that a change of rights may concern."""
        scope = schedules.Scope(platform, workspace, person or None)
        await self._database.change(schedules.ask_for_check, scope, "" if person else channel)

    def _check_kind(self, actor: Actor, kind: Kind, act: Act) -> None:
        rights.check_kind(actor, kind, act)
        if kind is Kind.PROMPT and not default_model(self._settings):
            raise BadInput(
                "A prompt needs a model, and none is set. Add WHENBOT_MODEL to the bot's settings, "
                "like WHENBOT_MODEL=anthropic:claude-sonnet-5-5 or ollama:llama3.2, and restart it."
            )

    async def _checked(self, actor: Actor, act: Act, schedule: Schedule, confirmed: bool, now: datetime) -> Schedule:
        limits.check_text(schedule.kind, schedule.text)
        if actor.is_operator:
            return self._unchecked(schedule)
        schedule = await vet(self._adapters[actor.platform], actor, schedule, now)
        if confirmed:
            schedule = rights.with_exposure_agreed(schedule)
        elif exposure := rights.exposure(schedule):
            raise rights.NeedsConfirmation(exposure)
        rights.check_unprompted(actor, act, schedule)
        return schedule

    def _unchecked(self, schedule: Schedule) -> Schedule:
        """The facts to go by until the platform has been asked."""
        needs_owner = schedule.kind is not Kind.MESSAGE
        if needs_owner and schedule.author not in ("", *self._settings.owners_on(schedule.platform)):
            raise NotAllowed(
                f"The author of a {schedule.kind} must be in WHENBOT_OWNERS, and {schedule.author} is not."
            )
        pings = {m.token for m in wanted_pings(schedule) if not schedule.author or m.kind is Mentioned.PERSON}
        return schedule.but(pings=tuple(sorted(pings)), needs_owner=needs_owner, checked_at=None)


def unclear(question: Question) -> BadInput:
    """A question, where nobody can press a button."""
    readings = " or ".join(f"“{choice.label}”" for choice in question.choices)
    return BadInput(f"{question.prompt} It could be {readings}. Write it so that it can only be one.")


def _with_sources(actor: Actor, schedule: Schedule) -> Schedule:
    if schedule.kind is Kind.MESSAGE:
        return schedule
    target = schedule.targets[0]
    here = actor.channel or ("" if target.is_person else target.id)
    return schedule.but(sources=references.sources_of(schedule.text, schedule.platform, here))


def _first_slot(rule: Rule, read_at: datetime, now: datetime) -> datetime:
    if (slot := rule.next_after(max(read_at, now - _GRACE))) is None:
        raise BadInput("That time has passed since you typed it. Ask again with a later one.")
    return slot
