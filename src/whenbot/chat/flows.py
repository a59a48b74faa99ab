"""The words and buttons for flows."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from whenbot.cards import flows as cards
from whenbot.cards.answers import remark_card
from whenbot.chat.pending import Pending
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules import saved_flows
from whenbot.schedules.drafts import question_for
from whenbot.schedules.saved_flows import SavedFlows
from whenbot.store import approvals
from whenbot.store.records import Approval

WORDS = re.compile(
    r"flows?\s+(?:list|(?:save|import)\b:?(?P<source>.*)|run\b\s*(?P<call>.*)|(?P<forget>forget)\s+`?(?P<gone>[^\s`]+)`?)"
    r"|flows|(?:flows|flows?\s+(?:show|export))\s+`?(?P<name>[^\s`]+)`?",
    re.IGNORECASE | re.DOTALL,
)
# Slack makes a link of a bare domain or address, in a code block too.
_AUTO_LINKED = re.compile(r"<(?:https?://|mailto:)([^<>|\s]+)\|\1>")


@dataclass(frozen=True)
class FlowCommands:
    flows: SavedFlows
    scheduling: Scheduling

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        actor = visit.actor
        if said["call"] is not None:
            return await self._run_once(visit, said["call"], pending)
        if said["source"] is not None:
            source = _AUTO_LINKED.sub(r"\1", said["source"].strip())
            return visit.privately(cards.flow_saved_card(*await self.flows.save(actor, source, visit.now)))
        if said["forget"]:
            await self.flows.forget(actor, said["gone"])
            return visit.privately(remark_card(f"Forgot {said['gone']}."))
        if said["name"]:
            return visit.privately(cards.flow_card(await self.flows.get(actor, said["name"])))
        return visit.privately(cards.flows_card(await self.flows.newest(actor)))

    async def offer(self, visit: Visit, run_id: str) -> Reply:
        distilled = await self.flows.from_run(visit.actor, run_id)
        question = question_for(visit.actor, saved_flows.SUBJECT, distilled.source.encode(), visit.now)
        await self.flows.database.write(approvals.add, question)
        return Reply(cards.distilled_card(distilled, question.id), Placement.PRIVATE)

    async def confirm(self, visit: Visit, approval: Approval, position: int) -> Reply:
        if position:
            return Reply(remark_card("All right, nothing is saved."))
        return Reply(cards.flow_saved_card(*await self.flows.save(visit.actor, approval.details_json, visit.now)))

    async def _run_once(self, visit: Visit, call: str, pending: Pending) -> Reply:
        """As a one-off whose time has just come, so that it has history and approvals like any other run."""
        if not call:
            raise BadInput("Which one? Say `flows run NAME`. `flows` lists them.")
        once = replace(pending, text=f"flow in 1 second to me: {call}", typed_at=visit.now - timedelta(seconds=1))
        reply = await self.scheduling.request(visit, once)
        if not reply.card.title:  # it is a question
            return reply
        return replace(reply, card=replace(reply.card, title="Running it now. The result comes by DM", buttons=()))
