"""What owners keep beside their schedules: saved prompts, the agents' notes, and who may talk to the agent."""

import re
from dataclasses import dataclass
from datetime import datetime

from whenbot.config.definitions import AgentDefinition
from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.platforms.mentions import without_channel_labels
from whenbot.schedules import budgets, limits, privacy, rights, saved
from whenbot.schedules.actors import Actor
from whenbot.schedules.operations import Operations
from whenbot.schedules.policies import set_rules
from whenbot.store import charges, notes, saved_prompts, switches
from whenbot.store.database import Database
from whenbot.store.records import Note
from whenbot.store.states import Kind

_MOST_PROMPTS = 200


@dataclass(frozen=True)
class Keeping:
    database: Database
    settings: Settings
    operations: Operations

    async def prompts(self, actor: Actor) -> dict[str, str]:
        rights.check_agents(actor, "see saved prompts")
        return await self.database.read(saved_prompts.everything)

    async def save_prompt(self, actor: Actor, name: str, text: str, now: datetime) -> dict[str, str]:
        """Gives the schedules that follow it, each with why it could not be changed, if it could not."""
        rights.check_owner(actor, "save a prompt")
        if not re.fullmatch(saved.NAME, name):
            raise BadInput("A saved prompt's name is one word of up to 40 letters, digits, - or _, like weekly-digest.")
        limits.check_text(Kind.PROMPT, text)
        if len((await self.prompts(actor)).keys() - {name}) >= _MOST_PROMPTS:
            raise BadInput(f"There are {_MOST_PROMPTS} saved prompts, which is the limit. Forget one first.")
        await self.database.write(saved_prompts.save, name, without_channel_labels(text))
        followers = await self.database.read(saved_prompts.followers, name)
        return await self.operations.retext(actor, dict.fromkeys(followers, f"use {name}"), now)

    async def forget_prompt(self, actor: Actor, name: str) -> None:
        rights.check_owner(actor, "forget a saved prompt")
        saved.text_of(await self.prompts(actor), name)
        await self.database.write(saved_prompts.forget, name)

    async def notes(self, actor: Actor, query: str = "") -> tuple[list[Note], int]:
        """Those that this owner may see, the best match or the newest first; and how many others there are."""
        rights.check_owner(actor, "see what the agents remember")
        found = await self.database.read(notes.listed, actor.platform or None, actor.workspace or None, query, None)
        if actor.is_operator:
            return found, 0
        channels = await self.operations.views.readable(actor, {id for note in found for id in note.circle.split()})
        visible = [note for note in found if privacy.can_read_note(actor, note, channels)]
        return visible, len(found) - len(visible)

    async def forget_notes(self, actor: Actor, reference: str) -> int:
        """One note by its short id, or all those of one schedule."""
        visible, _ = await self.notes(actor)
        ids = [note.id for note in visible if reference in (note.short_id, note.schedule_id)] if reference else []
        if not ids:
            raise BadInput(f"I can't find a note, or a schedule with notes, called “{reference[:40]}”. See `memory`.")
        return await self.database.write(notes.forget, ids)

    async def agents(self, actor: Actor, now: datetime) -> tuple[dict[str, AgentDefinition], float]:
        """As they are switched now, and what they have spent today."""
        rights.check_agents(actor, "see the agents")
        defined = self.settings.definitions
        agents = {name: await self.database.read(switches.agent, defined, name) for name in defined.agent_names}
        today = await self.database.read(charges.of_day, False, budgets.day_of(self.settings, now)[0], now)
        return agents, today.spent

    async def members_converse(self, actor: Actor, allowed: bool | None, now: datetime) -> bool:
        """None only asks."""
        rights.check_owner(actor, "choose who may talk to the agent")
        if allowed is not None:
            detail = f"turned conversation {'on' if allowed else 'off'} for members"
            await self.database.write(set_rules, actor, detail, now, members_converse=allowed)
        return actor.policy.members_converse if allowed is None else allowed
