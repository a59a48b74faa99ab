"""The flows that owners keep: saving, showing, and making one from what a run did."""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.schedules import rights, saved
from whenbot.schedules.actors import Actor
from whenbot.schedules.flows import Distilled, distill, read_flow
from whenbot.schedules.operations import Operations
from whenbot.store import flows, schedules
from whenbot.store.database import Database
from whenbot.store.flows import Version

SUBJECT = "flow"  # of the approval that holds a distilled flow's text


@dataclass(frozen=True)
class SavedFlows:
    database: Database
    operations: Operations

    async def newest(self, actor: Actor) -> dict[str, int]:
        rights.check_agents(actor, "see flows")
        return await self.database.read(flows.newest)

    async def get(self, actor: Actor, reference: str) -> Version:
        rights.check_agents(actor, "see flows")
        return await self.database.read(saved.flow_called, reference)

    async def save(self, actor: Actor, source: str, now: datetime) -> tuple[Version, dict[str, str]]:
        """And the schedules that follow it, each with why it could not be changed, if it could not."""
        rights.check_owner(actor, "save a flow")
        document = await asyncio.to_thread(read_flow, source)
        await self.operations.checks.catalogue(document)
        kept = await self.database.write(flows.save, document.flow.name, document.source, now)
        users = await self.database.read(schedules.get_many, await self.database.read(flows.users, kept.name))
        behind = [one for one in users if one.options.flow and one.options.flow.version != kept.version]
        texts = {one.id: one.text for one in behind if not saved.pins_a_version(one.text)}
        return kept, await self.operations.retext(actor, texts, now)

    async def forget(self, actor: Actor, name: str) -> None:
        rights.check_owner(actor, "forget a flow")
        kept = await self.get(actor, name)
        if kept.name != name.lower():
            raise BadInput(f"A flow is forgotten whole, with all its versions. Name it as {kept.name}.")
        if users := await self.database.read(flows.users, kept.name):
            raise BadInput(f"These schedules run {kept.name}: {', '.join(users[:50])}. Cancel them first.")
        await self.database.write(flows.forget, kept.name)

    async def from_run(self, actor: Actor, run_id: str, name: str = "") -> Distilled:
        rights.check_owner(actor, "save a flow")
        view, run = await self.operations.views.past_run(actor, run_id)
        schedule, trace = view.schedule, json.loads(run.trace_json or "[]")
        ran_at = run.due_at.astimezone(schedule.zone)
        return await self.from_trace(
            trace, name or schedule.name or schedule.id, schedule.text, run.result or "", ran_at
        )

    async def from_trace(
        self, trace: Sequence[Mapping[str, JsonValue]], name: str, instruction: str, reply: str, ran_at: datetime
    ) -> Distilled:
        """Under a name that no flow has, since confirming it must not change what other schedules do."""
        stem = "-".join(re.findall("[a-z0-9_]+", name.lower())).strip("_")[:34] or "flow"
        taken = await self.database.read(flows.newest)
        free = next(one for one in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if one not in taken)
        return await asyncio.to_thread(distill, trace, free, instruction, reply, ran_at)
