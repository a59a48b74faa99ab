"""The switches that owners keep: an agent's memory and tasks, and all routines."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.schedules import privacy, rights, routines
from whenbot.schedules.actors import Actor
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Revision
from whenbot.schedules.rights import Act
from whenbot.store import runs, schedules, switches, turns
from whenbot.store.database import Database
from whenbot.store.states import LIVE, Kind, Outcome


@dataclass(frozen=True)
class Switching:
    database: Database
    settings: Settings
    operations: Operations

    async def set_for_agent(self, actor: Actor, agent: str, feature: Literal["memory", "tasks"], on: bool) -> None:
        def switch(connection: Connection) -> None:
            if feature == "memory" and not on and (depending := routines.active_on(connection, agent)):
                raise routines.MemoryInUse(agent, depending)
            switches.set_for_agent(connection, agent, feature, on)

        rights.check_owner(actor, f"switch an agent's {feature}")
        self.settings.definitions.agent(agent)
        await self.database.write(switch)

    async def free_memory(self, actor: Actor, agent: str, as_prompts: bool, now: datetime) -> None:
        """Pauses the agent's routines, or turns them into prompts, and then switches its memory off."""
        rights.check_owner(actor, "switch an agent's memory")
        for one in await self.database.read(routines.active_on, agent):
            if as_prompts:
                await self.operations.edit(actor, one.id, Revision(now, kind=Kind.PROMPT), now)
            else:
                await self.operations.apply(actor, Act.PAUSE, one.id, now)
        await self.set_for_agent(actor, agent, "memory", False)

    async def routines_on(self, actor: Actor, on: bool | None, now: datetime) -> bool:
        """None only asks. Switching them off also stops those that are running."""

        def switch(connection: Connection, on: bool) -> None:
            switches.set_routines(connection, on)
            working = [] if on else turns.working_on(connection, Kind.ROUTINE)
            runs.finish(connection, working, Outcome.CANCELLED, "Routines were switched off.", now)

        rights.check_owner(actor, "manage routines")
        if on is not None:
            await self.database.change(switch, on)
        return await self.database.read(switches.routines_on)

    async def to_wake(self, actor: Actor, reference: str) -> str:
        """The id of the routine that is meant: by id or name, as an agent's only one, or as the only one of all."""
        rights.check_owner(actor, "wake a routine")
        if reference and reference not in self.settings.definitions.agent_names:
            schedule = (await self.operations.views.find(actor, reference, Act.RUN))[0].schedule
            if schedule.kind is not Kind.ROUTINE:
                raise BadInput(f"{schedule.id} is a {schedule.kind}, and not a routine. `run {schedule.id}` runs it.")
            return schedule.id
        live = await self.database.read(schedules.of_kind, Kind.ROUTINE, LIVE)
        ids = [one.id for one in live if privacy.can_name(actor, one, False) and reference in ("", one.options.agent)]
        if not ids:
            raise BadInput("There is no routine to wake. Make one with `routine every hour: INSTRUCTION`.")
        if len(ids) > 1:
            raise BadInput(f"Which one? There are {', '.join(ids[:20])}. Say `wake {ids[0]}`.")
        return ids[0]
