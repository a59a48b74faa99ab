"""Carries a request for a new or changed schedule through its questions until it is saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from whenbot.cards.actions import Answer
from whenbot.cards.answers import question_card, remark_card
from whenbot.cards.schedule import schedule_card
from whenbot.chat import questions
from whenbot.chat.pending import Pending, from_approval, to_approval
from whenbot.chat.preferences import remember
from whenbot.chat.questions import Ask
from whenbot.chat.reading import read_edit, read_new
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.events import Reply
from whenbot.schedules import uploads
from whenbot.schedules.actors import Actor
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.rights import Act, NeedsConfirmation
from whenbot.schedules.routines import NeedsMemory
from whenbot.schedules.switching import Switching
from whenbot.schedules.views import View
from whenbot.store import approvals
from whenbot.store.database import Database
from whenbot.store.records import Approval, Schedule
from whenbot.timing import Choice, ZoneNeeded


@dataclass(frozen=True)
class Scheduling:
    database: Database
    adapters: Mapping[str, Adapter]
    operations: Operations
    switching: Switching

    async def request(self, visit: Visit, pending: Pending) -> Reply:
        return await self._carry_on(visit, visit.actor, pending, None)

    async def edit(self, visit: Visit, reference: str, pending: Pending) -> Reply:
        before = (await self.operations.views.find(visit.actor, reference, Act.EDIT))[0].schedule
        id = before.id
        if not (pending.text or visit.files):
            raise BadInput(f'Say what to change: `edit {id} tomorrow at 10am`, `edit {id} #eng` or `edit {id} "text"`.')
        return await self._carry_on(visit, visit.actor, replace(pending, edits=id, version=before.version), before)

    async def ask(self, visit: Visit, pending: Pending, ask: Ask) -> Reply:
        return await self._ask(visit, visit.actor, await self._with_files(visit, pending), ask)

    async def go_on(self, visit: Visit, approval: Approval, position: int) -> Reply:
        """With the answer that its author has just given."""
        pending, options = from_approval(approval)
        option = options[position]
        if option == questions.NEVER_MIND:
            return Reply(remark_card("All right, nothing is saved.", "" if visit.actor.in_public else pending.text))
        if option.memory_of:
            await self.switching.set_for_agent(visit.actor, option.memory_of, "memory", True)
        if option.zone:
            await remember(self.database, visit, zone=option.zone)
        return await self.take_up(visit, approval.workspace, pending.after(option))

    async def take_up(self, visit: Visit, workspace: str, pending: Pending) -> Reply:
        """As its author where they typed it, since the answer to a question may have come from elsewhere."""
        visit.typed, views = pending.text, self.operations.views
        actor = replace(visit.actor, channel=pending.channel, thread=pending.thread, in_public=pending.in_public)
        actor = await views.as_known_in(workspace, actor)
        before = (await views.find(actor, pending.edits, Act.EDIT))[0].schedule if pending.edits else None
        return await self._carry_on(visit, actor, pending, before)

    async def _carry_on(self, visit: Visit, actor: Actor, pending: Pending, before: Schedule | None) -> Reply:
        try:
            read = read_edit(actor, pending, before) if before else read_new(actor, pending, visit.replying)
        except ZoneNeeded:
            read = questions.WHICH_ZONE
        pending = await self._with_files(visit, pending)
        if isinstance(read, Ask):
            return await self._ask(visit, actor, pending, read)
        try:
            saved = await self._save(visit, actor, pending, read.wanted)
        except NeedsMemory as need:
            return await self._ask(visit, actor, pending, questions.whether_memory(need.agent))
        except NeedsConfirmation as need:
            return await self._ask(visit, actor, pending, questions.whether_meant(str(need)))
        return await self._show(visit, actor, pending, saved, read.instead)

    async def _with_files(self, visit: Visit, pending: Pending) -> Pending:
        """Fetched only once the words have proved to be a request, and before a link can expire."""
        if not visit.files:
            return pending
        adapter = self.adapters[visit.actor.platform]
        return replace(pending, files=await uploads.fetch(adapter, self.database, visit.actor, visit.files, visit.now))

    async def _save(self, visit: Visit, actor: Actor, pending: Pending, wanted: Proposal | Revision) -> Schedule:
        wanted = replace(wanted, confirmed=pending.confirmed)
        wanted = replace(wanted, files=pending.files) if pending.files else wanted
        if isinstance(wanted, Proposal):
            return await self.operations.create(actor, wanted, visit.now)
        return await self.operations.edit(actor, pending.edits, wanted, visit.now)

    async def _ask(self, visit: Visit, actor: Actor, pending: Pending, ask: Ask) -> Reply:
        approval = to_approval(actor, ask.subject, pending, ask.options, visit.now)
        await self.database.write(approvals.add, approval)
        card = question_card(ask.prompt, approval.id, [option.label for option in ask.options])
        return visit.privately(card) if ask.private else Reply(card)

    async def _show(
        self, visit: Visit, actor: Actor, pending: Pending, saved: Schedule, instead: tuple[Choice, ...]
    ) -> Reply:
        view = await self.operations.views.in_full(View(saved), visit.now)
        card = schedule_card(view, visit.now, pending.news or ("Changed" if pending.edits else "Scheduled"))
        if instead:
            again = replace(pending, edits=saved.id, version=saved.version, whole=not pending.edits)
            approval = to_approval(actor, questions.SUBJECT, again, questions.options_for(instead), visit.now)
            await self.database.write(approvals.add, approval)
            offers = (Answer(approval.id, n).button(choice.label) for n, choice in enumerate(instead))
            card = replace(card, buttons=(*card.buttons, *offers))
        return visit.reply(card, [view])
