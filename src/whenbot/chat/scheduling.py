"""Carries a request for a new or changed schedule through its questions until it is saved."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.answers import question_card, remark_card
from whenbot.cards.schedule import schedule_card
from whenbot.chat.corrections import corrected
from whenbot.chat.pending import Option, Pending, from_approval, to_approval
from whenbot.chat.preferences import remember
from whenbot.chat.visit import Unread, Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.events import Placement, Reply
from whenbot.platforms.posts import File
from whenbot.schedules import uploads
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import Clauses, opens_with_clause, read_clauses, take_clauses
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.rights import Act, NeedsConfirmation
from whenbot.schedules.routines import NeedsMemory
from whenbot.schedules.switching import Switching
from whenbot.schedules.views import View
from whenbot.schedules.watchers import feeds_in, watcher_in
from whenbot.store import approvals
from whenbot.store.database import Database
from whenbot.store.records import Approval, Schedule
from whenbot.store.states import Kind
from whenbot.timing import (
    Change,
    Choice,
    Head,
    NotUnderstood,
    Question,
    Request,
    Viewpoint,
    ZoneNeeded,
    find_zone,
    format_instant,
    is_correction,
    opens_with_verb,
    read_change,
    read_head,
    read_phrase,
    read_request,
    zone_name,
)

_NO_FILES = re.compile(r"(?i)(?:no|without|remove(?: the)?) (?:files?|attachments?|images?)")
_NEVER_MIND = Option("Never mind")
_ZONE_QUESTION = (
    "Which time zone are you in? I'll remember it, and then finish this request. "
    "If yours isn't here, tell me your city, as in `timezone Toronto`."
)
_COMMON_ZONES = (
    *("America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Sao_Paulo"),
    *("Europe/London", "Europe/Berlin", "Asia/Kolkata", "Asia/Singapore", "Australia/Sydney"),
)
_ZONE_OPTIONS = tuple(Option(zone.partition("/")[2].replace("_", " "), zone=zone) for zone in _COMMON_ZONES)


@dataclass(frozen=True)
class _Saved:
    schedule: Schedule
    instead: tuple[Choice, ...]  # other readings, which its card offers


class Scheduling:
    def __init__(
        self, database: Database, adapters: Mapping[str, Adapter], operations: Operations, switching: Switching
    ) -> None:
        self._adapters = adapters
        self._database = database
        self._operations = operations
        self._switching = switching

    async def request(self, visit: Visit, pending: Pending) -> Reply:
        # Someone who has just been asked for their zone may well answer with the city alone.
        if not pending.exact and _is_zone(pending.text) and await self._waiting_for_zone(visit):
            return await self.zone(visit, pending.text)
        return await self._carry_on(visit, pending)

    async def edit(self, visit: Visit, reference: str, pending: Pending) -> Reply:
        view, _ = await self._operations.views.find(visit.actor, reference, Act.EDIT)
        id = view.schedule.id
        if not (pending.text or visit.files):
            raise BadInput(f'Say what to change: `edit {id} tomorrow at 10am`, `edit {id} #eng` or `edit {id} "text"`.')
        return await self._carry_on(visit, replace(pending, edits=id, version=view.schedule.version))

    async def correct(self, visit: Visit, pending: Pending) -> Reply | None:
        """None unless it corrects the schedule that they have just made."""
        found = await self._database.read(corrected, visit.actor, visit.now) if is_correction(pending.text) else None
        if found is None:
            return None
        schedule, sure = found
        if sure:
            return await self.edit(visit, schedule.id, pending)
        pending = replace(pending, edits=schedule.id, version=schedule.version)
        question = f"Is that a change to {schedule.id}, “{wording.gist(schedule)}”? If not, ask me again in full."
        asked = await self._ask(
            visit, visit.actor, "pending", pending, question, (Option("Yes, change it"), _NEVER_MIND)
        )
        return visit.privately(asked.card)

    async def zone(self, visit: Visit, written: str) -> Reply:
        if written:
            await remember(self._database, visit, zone=zone_name(find_zone(written)))
            waiting = await self._waiting_for_zone(visit)
            if waiting is not None and await self._database.write(approvals.answer, waiting.id, written, visit.now):
                reply = await self._take_up(visit, waiting, from_approval(waiting)[0])
                return replace(reply, placement=Placement.PRIVATE) if visit.actor.in_public else reply
        if (zone := visit.actor.viewpoint(visit.now).zone) is None:
            return Reply(remark_card("I don't know your time zone yet. Tell me your city: `timezone Toronto`."))
        clock = format_instant(visit.now.replace(second=0, microsecond=0), zone, visit.now)
        kept = " Schedules that you already have keep their own." if written else " To change it: `timezone Toronto`."
        return Reply(remark_card(f"Your time zone is {zone_name(zone)}, where it is now {clock}.{kept}"))

    async def go_on(self, visit: Visit, approval: Approval, position: int) -> Reply:
        """With the answer that its author has just given."""
        actor, (pending, options) = visit.actor, from_approval(approval)
        option = options[position]
        if option == _NEVER_MIND:
            return Reply(remark_card("All right, nothing is saved.", "" if actor.in_public else pending.text))
        if option.memory_of:
            await self._switching.set_for_agent(actor, option.memory_of, "memory", True)
        if option.zone:
            await remember(self._database, visit, zone=option.zone)
        answers = (*pending.answers, option.answer) if option.answer else pending.answers
        settled = replace(pending, answers=answers, kind=option.kind or pending.kind, confirmed=option.confirmed)
        settled = replace(settled, only_news=option.only_news or pending.only_news)
        return await self._take_up(visit, approval, settled)

    async def _take_up(self, visit: Visit, approval: Approval, pending: Pending) -> Reply:
        visit.typed = pending.text
        where_typed = replace(visit.actor, channel=pending.channel, thread=pending.thread, in_public=pending.in_public)
        if approval.workspace != visit.actor.workspace:
            where_typed = await self._operations.views.as_known_in(approval.workspace, where_typed)
        return await self._carry_on(visit, pending, where_typed)

    async def _carry_on(self, visit: Visit, pending: Pending, actor: Actor | None = None) -> Reply:
        """`actor` is the author where they typed it, if the answer to a question has come from elsewhere."""
        actor = actor or visit.actor
        viewpoint = replace(actor.viewpoint(pending.typed_at), answers=pending.answers)
        try:
            outcome = await (self._change if pending.edits else self._create)(visit, actor, pending, viewpoint)
        except ZoneNeeded:
            return await self._ask(visit, actor, "zone", pending, _ZONE_QUESTION, _ZONE_OPTIONS)
        except NeedsMemory as need:
            question = f"A routine needs memory, and the agent {need.agent} has it off. Shall I switch it on?"
            offer = (Option("Switch memory on", memory_of=need.agent), _NEVER_MIND)
            return await self._ask(visit, actor, "pending", pending, question, offer)
        except NeedsConfirmation as need:
            options = (Option("Yes, schedule it", confirmed=True), _NEVER_MIND)
            reply = await self._ask(visit, actor, "pending", pending, f"{need} Is that what you want?", options)
            # It names a private channel.
            return replace(reply, placement=Placement.PRIVATE) if visit.actor.in_public else reply
        if isinstance(outcome, Question):
            outcome = outcome.prompt, _options(outcome.choices)
        if isinstance(outcome, tuple):
            return await self._ask(visit, actor, "pending", pending, *outcome)
        return await self._saved(visit, actor, pending, outcome)

    async def _saved(self, visit: Visit, actor: Actor, pending: Pending, saved: _Saved) -> Reply:
        view = await self._operations.views.in_full(View(saved.schedule), visit.now)
        card = schedule_card(view, visit.now, pending.news or ("Changed" if pending.edits else "Scheduled"))
        if saved.instead:
            again = replace(pending, edits=view.schedule.id, version=view.schedule.version, whole=not pending.edits)
            approval = to_approval(actor, "pending", again, _options(saved.instead), visit.now)
            await self._database.write(approvals.add, approval)
            offers = (Answer(approval.id, n).button(choice.label) for n, choice in enumerate(saved.instead))
            card = replace(card, buttons=(*card.buttons, *offers))
        return visit.reply(card, [view])

    async def _create(
        self, visit: Visit, actor: Actor, pending: Pending, viewpoint: Viewpoint
    ) -> _Saved | Question | tuple[str, tuple[Option, ...]]:
        if given := _reminder(pending, viewpoint) if pending.exact else watcher_in(pending.text, viewpoint):
            return given if isinstance(given, Question) else _Saved(await self._save(visit, actor, pending, given), ())
        text, clauses = take_clauses(pending.text)
        try:
            request = read_request(text, viewpoint)
        except BadInput as refusal:
            if (
                clauses
                or head_of(text).kind not in (None, "message")
                or (opens_with_verb(text) and not isinstance(refusal, NotUnderstood))
            ):
                raise
            raise Unread(str(refusal)) from None
        sure = head_of(text).has_verb if isinstance(request, Question) else request.kind
        if visit.replying and not sure:
            raise Unread("I can't tell what to schedule. Try “remind me tomorrow at 9am to call home”.")
        if isinstance(request, Question):
            return request
        if (kind := request.kind or pending.kind) is None:
            return _which_kind(actor, request)
        if pending.only_news:
            clauses = replace(clauses, options={"gate": feeds_in(request.text), **clauses.options})
        # A reminder that names nobody is for the person asking, and may well be private.
        target = request.target or ("me" if head_of(text).kind == "message" else None)
        targets = (target, *request.also) if target else ()
        proposal = Proposal(Kind.named(kind), request.rule, request.text, targets, pending.typed_at, clauses)
        return _Saved(await self._save(visit, actor, pending, proposal), request.instead)

    async def _save(self, visit: Visit, actor: Actor, pending: Pending, proposal: Proposal) -> Schedule:
        proposal = replace(proposal, confirmed=pending.confirmed, files=await self._files(visit, pending))
        return await self._operations.create(actor, proposal, visit.now)

    async def _files(self, visit: Visit, pending: Pending) -> tuple[File, ...]:
        """Fetched only once the words have proved to be a request, and before a link can expire."""
        if not visit.files:
            return pending.files
        return await uploads.fetch(
            self._adapters[visit.actor.platform], self._database, visit.actor, visit.files, visit.now
        )

    async def _change(self, visit: Visit, actor: Actor, pending: Pending, viewpoint: Viewpoint) -> _Saved | Question:
        revision = Revision(pending.typed_at, confirmed=pending.confirmed, version=pending.version)
        bare = not pending.text or _NO_FILES.fullmatch(pending.text)
        if (files := await self._files(visit, pending)) or bare:
            revision = replace(revision, files=files)
        if bare:
            return _Saved(await self._operations.edit(actor, pending.edits, revision, visit.now), ())
        if not (pending.whole or pending.exact) and opens_with_clause(pending.text):
            revision = replace(revision, clauses=read_clauses(pending.text))
            return _Saved(await self._operations.edit(actor, pending.edits, revision, visit.now), ())
        if pending.exact:
            revision = replace(revision, clauses=Clauses(heads_up=0))
            read: Request | Change | Proposal | Question = _reminder(pending, viewpoint)
        elif pending.whole:
            read = read_request(take_clauses(pending.text)[0], viewpoint)
        else:
            view, _ = await self._operations.views.find(actor, pending.edits, Act.EDIT)
            read = read_change(pending.text, viewpoint, view.schedule.rule)
        if isinstance(read, Question):
            return read
        revision = replace(revision, change=read if isinstance(read, Change) else Change(read.rule, None, None))
        instead = () if isinstance(read, Proposal) else read.instead
        return _Saved(await self._operations.edit(actor, pending.edits, revision, visit.now), instead)

    async def _ask(
        self, visit: Visit, actor: Actor, subject: str, pending: Pending, prompt: str, options: tuple[Option, ...]
    ) -> Reply:
        pending = replace(pending, files=await self._files(visit, pending))
        approval = to_approval(actor, subject, pending, options, visit.now)
        await self._database.write(approvals.add, approval)
        return Reply(question_card(prompt, approval.id, [option.label for option in options]))

    async def _waiting_for_zone(self, visit: Visit) -> Approval | None:
        return await self._database.read(approvals.newest_open, visit.actor.platform, visit.actor.id, "zone", visit.now)


def _reminder(pending: Pending, viewpoint: Viewpoint) -> Proposal | Question:
    read = read_phrase(pending.text, viewpoint)
    return read if isinstance(read, Question) else Proposal(Kind.MESSAGE, read, pending.exact, ["me"], pending.typed_at)


def _options(choices: tuple[Choice, ...]) -> tuple[Option, ...]:
    return tuple(Option(choice.label, choice.answer) for choice in choices)


def _which_kind(actor: Actor, request: Request) -> tuple[str, tuple[Option, ...]]:
    words = wording.shorten(request.text, 200).replace("`", "'")
    as_message = Option("Send these words", kind=Kind.MESSAGE)
    if actor.uses_agents:
        watch = Option("Run it only on new items", kind=Kind.PROMPT, only_news=True)
        on_news = (watch,) if request.rule.repeats and feeds_in(request.text) else ()
        options = (as_message, Option("Run as a prompt", kind=Kind.PROMPT), *on_news, _NEVER_MIND)
        return f"Shall I send “{words}” word for word, or give it to the AI agent as an instruction?", options
    question = f"Shall I send “{words}” word for word? Only an owner can have the AI agent act on it."
    return question, (as_message, _NEVER_MIND)


def head_of(text: str) -> Head:
    try:
        return read_head(text)
    except BadInput:  # it got as far as a second place, or too long a time
        return Head(None, 0, closed=False, has_verb=True)


def _is_zone(text: str) -> bool:
    try:
        return len(text) < 40 and bool(find_zone(text))
    except BadInput:
        return False
