"""The words and buttons for routines, and for the switches of an agent."""

import re
from dataclasses import dataclass

from whenbot.cards.answers import question_card, remark_card
from whenbot.cards.heartbeats import heartbeats_card
from whenbot.cards.schedule import schedule_card
from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.config.definitions import DEFAULT_AGENT
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Reply
from whenbot.schedules.drafts import question_for
from whenbot.schedules.heartbeats import heartbeats
from whenbot.schedules.rights import Act
from whenbot.schedules.routines import MemoryInUse
from whenbot.schedules.switching import Switching
from whenbot.store import approvals
from whenbot.store.records import Approval

FREE_MEMORY = "memory"  # the subject of an approval
WORDS = re.compile(
    r"(?P<feature>memory|tasks)\s+(?P<state>on|off)(?:\s+(?P<agent>\S+))?"
    r"|routines|routines?\s+(?P<all>on|off)"
    r"|(?P<wake>wake)(?:\s+`?(?P<routine>[^\s`]+)`?)?",
    re.IGNORECASE,
)
_WAYS_OUT = ("Pause them", "Make them prompts", "Never mind")


@dataclass(frozen=True)
class RoutineCommands:
    switching: Switching

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        actor, now, operations = visit.actor, visit.now, self.switching.operations
        if said["wake"]:
            view = await operations.apply(
                actor, Act.RUN, await self.switching.to_wake(actor, said["routine"] or ""), now
            )
            return visit.reply(schedule_card(view, now, "Waking"), [view])
        if said["feature"]:
            return visit.privately(await self._switch(visit, said))
        on = await self.switching.routines_on(actor, said["all"].lower() == "on" if said["all"] else None, now)
        beats = await heartbeats(self.switching.database, operations.views, actor, now)
        return visit.privately(heartbeats_card(beats, on, now))

    async def free_memory(self, visit: Visit, approval: Approval, position: int) -> Reply:
        if position == 2:
            return Reply(remark_card("All right, its memory stays on."))
        await self.switching.free_memory(visit.actor, approval.details_json, position == 1, visit.now)
        return Reply(remark_card(f"They are now {'prompts' if position else 'paused'}, and its memory is off."))

    async def _switch(self, visit: Visit, said: re.Match[str]) -> Card:
        agent, on = (said["agent"] or DEFAULT_AGENT).lower(), said["state"].lower() == "on"
        memory = said["feature"].lower() == "memory"
        try:
            await self.switching.set_for_agent(visit.actor, agent, "memory" if memory else "tasks", on)
        except MemoryInUse as refusal:
            question = question_for(visit.actor, FREE_MEMORY, agent.encode(), visit.now)
            await self.switching.database.write(approvals.add, question)
            return question_card(str(refusal), question.id, _WAYS_OUT)
        doing = "uses its memory" if memory else "notes the commitments that it finds, which `tasks` lists"
        kept = "" if on else " What it has noted is kept."
        return remark_card(f"The agent {agent} {'now' if on else 'no longer'} {doing}.{kept}")
