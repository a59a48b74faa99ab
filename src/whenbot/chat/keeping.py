"""The owners' words for agents, notes, saved prompts and conversation. Their answers are always private."""

import re
from dataclasses import dataclass

from whenbot.cards import wording
from whenbot.cards.answers import remark_card
from whenbot.cards.keeping import agents_card, notes_card, prompt_saved_card, prompts_card
from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Reply
from whenbot.schedules import limits, saved
from whenbot.schedules.keeping import Keeping

WORDS = re.compile(
    r"(?P<agents>agents)"
    r"|(?P<memory>memory)(?:\s+forget\s+`?(?P<note>[^\s`]+)`?|\s+(?P<query>.+))?"
    r"|(?P<prompts>prompts)(?:\s+save\s+(?P<new>[^:]+):(?P<text>.*)|\s+(?P<forget>forget\s+)?`?(?P<name>[^\s`]+)`?)?"
    r"|conversation(?:\s+(?P<switch>on|off))?",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class KeepingCommands:
    keeping: Keeping

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        return visit.privately(await self._card(visit, said))

    async def _card(self, visit: Visit, said: re.Match[str]) -> Card:
        keeping, actor = self.keeping, visit.actor
        if said["agents"]:
            return agents_card(keeping.settings, *await keeping.agents(actor, visit.now))
        if said["note"]:
            return remark_card(f"Forgot {wording.plural(await keeping.forget_notes(actor, said['note']), 'note')}.")
        if said["memory"]:
            return notes_card(*await keeping.notes(actor, said["query"] or ""))
        if said["prompts"]:
            return await self._prompts(visit, said)
        allowed = said["switch"].lower() == "on" if said["switch"] else None
        if not await keeping.members_converse(actor, allowed, visit.now):
            return remark_card("Only owners can talk to the agent here. `conversation on` opens it to everyone.")
        budget = wording.dollars(keeping.settings.definitions.limits.members_day)
        return remark_card(
            "Everyone here can talk to the agent, which can only manage their own messages. Each has "
            f"{limits.REMARKS_AN_HOUR} messages an hour, and all share {budget} a day. `conversation off` ends that."
        )

    async def _prompts(self, visit: Visit, said: re.Match[str]) -> Card:
        keeping, actor, name = self.keeping, visit.actor, (said["new"] or said["name"] or "").strip().lower()
        if said["new"]:
            return prompt_saved_card(name, await keeping.save_prompt(actor, name, said["text"].strip(), visit.now))
        if said["forget"]:
            await keeping.forget_prompt(actor, name)
            return remark_card(f"Forgot {name}. Schedules that use it keep its text.")
        prompts = await keeping.prompts(actor)
        return Card(name, typed=saved.text_of(prompts, name)) if name else prompts_card(prompts)
