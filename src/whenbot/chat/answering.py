"""Takes the answer to a stored question: about a request, a model's draft, or a run that waits."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from whenbot.cards.answers import remark_card
from whenbot.cards.approvals import decided_card
from whenbot.cards.schedule import schedule_card
from whenbot.chat.pending import from_approval
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules import decisions, drafts, rights
from whenbot.schedules.decisions import Decision
from whenbot.schedules.drafts import Draft
from whenbot.schedules.operations import Operations
from whenbot.schedules.rights import Act
from whenbot.store import approvals
from whenbot.store.database import Database
from whenbot.store.records import Approval

_NEWS = {Act.CREATE: "Scheduled", Act.EDIT: "Changed", Act.RESUME: "Resumed"}
_EXPIRED = "That question has expired. Ask me again."


@dataclass(frozen=True)
class Answering:
    database: Database
    operations: Operations
    scheduling: Scheduling
    others: Mapping[str, Callable[[Visit, Approval, int], Awaitable[Reply]]]  # by subject

    async def take(self, visit: Visit, approval_id: str, position: int) -> Reply:
        approval = await self.database.read(approvals.get, approval_id)
        if approval is None:
            raise BadInput("That question has expired, or its schedule was changed, so it was not done.")
        rights.check_decider(visit.actor, approval)
        if approval.run_id:
            decision = list(Decision)[position]
            approval = await self.database.change(decisions.decide, approval.id, decision, visit.now)
            # With more time, the question and its buttons must stay.
            return Reply(decided_card(approval, visit.now), Placement.USUAL if approval.answer else Placement.PRIVATE)
        handlers = {drafts.SUBJECT: self._confirm, **self.others}
        if not await self.database.write(approvals.answer, approval.id, str(position), visit.now):
            if approval.answer is not None or approval.deadline > visit.now:
                raise BadInput("That question has already been answered.")
            visit.typed = "" if approval.subject in handlers else from_approval(approval)[0].text
            raise BadInput(_EXPIRED)
        return await handlers.get(approval.subject, self.scheduling.go_on)(visit, approval, position)

    async def _confirm(self, visit: Visit, approval: Approval, position: int) -> Reply:
        if position:
            return Reply(remark_card("All right, nothing is changed."))
        actor, draft = visit.actor, Draft.of(approval)
        if approval.workspace != actor.workspace:
            actor = replace(actor, channel=draft.schedule.origin)
            actor = await self.operations.views.as_known_in(approval.workspace, actor)
        view = await self.operations.confirm(actor, draft, visit.now)
        return visit.reply(schedule_card(view, visit.now, _NEWS.get(draft.act, "")), [view])
