"""The tool by which an owner, in conversation, turns what the agent did into a flow. The owner confirms it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from pydantic import Field, JsonValue

from whenbot.agents.jobs import show
from whenbot.cards.flows import distilled_card
from whenbot.platforms.posts import Address
from whenbot.schedules import saved_flows
from whenbot.schedules.actors import Actor
from whenbot.schedules.drafts import question_for
from whenbot.schedules.saved_flows import SavedFlows
from whenbot.store import turns
from whenbot.store.remarks import Talk
from whenbot.tools.journal import Journal
from whenbot.tools.tool import Arguments, Effect, Tool


class DistillFlow(Arguments):
    """Turn tool calls that worked into a flow, which repeats them with no model. They are shown it, to confirm."""

    name: str = Field(description='A word or two, like "python-releases".')
    job: str = Field(
        default="",
        description="A schedule's id or name, to use its latest run. Leave it out to use the calls made in this "
        "conversation.",
    )


@dataclass(frozen=True)
class Distilling:
    flows: SavedFlows
    actor: Actor
    talk: Talk
    earlier: list[str]  # the ids of the conversation's runs
    words: str  # the owner's, in it
    journal: Journal
    clock: Callable[[], datetime]
    local_now: datetime

    def tool(self) -> Tool:
        return Tool.of("distill_flow", DistillFlow, self._distill, Effect.ACTS)

    async def _distill(self, asked: DistillFlow) -> JsonValue:
        database, actor = self.flows.database, self.actor
        traces = [*await database.read(turns.traces, self.earlier), self.journal.trace()]
        trace = [step for one in traces for step in json.loads(one) if step["tool"] != "distill_flow"]
        run_id = "" if trace else self.talk.about
        if asked.job:
            run_id = (await self.flows.operations.views.latest_result(actor, asked.job))[1].id
        if run_id:
            distilled = await self.flows.from_run(actor, run_id, asked.name)
        else:
            distilled = await self.flows.from_trace(trace, asked.name, self.words, "", self.local_now)
        question = question_for(actor, saved_flows.SUBJECT, distilled.source.encode(), now := self.clock())
        card = distilled_card(distilled, question.id)
        await database.change(show, actor, Address(actor.id, is_person=True), card, question, now)
        return "Nothing is saved yet. They have been sent the flow and a preview by DM, to confirm."
