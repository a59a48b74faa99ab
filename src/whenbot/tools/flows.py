"""Runs a flow: its steps in order, under the same approvals and guards as an agent's calls, and then its output."""

import asyncio
from datetime import datetime

from pydantic import JsonValue

from whenbot.config.errors import WhenbotError
from whenbot.schedules.flows import Scope, holds, output_of, step_of
from whenbot.store.options import FlowCall
from whenbot.tools.journal import State
from whenbot.tools.steps import Steps


class StepFailed(WhenbotError):
    def __init__(self, message: str, transient: bool) -> None:
        super().__init__(message)
        self.transient = transient


async def run_flow(call: FlowCall, steps: Steps, slot: datetime, findings: str | None) -> str:
    """Empty if there is nothing to post. Given the same journal again, it goes on from where it was."""
    outputs: dict[str, JsonValue] = {}
    journal = steps.journal
    for step in call.flow.steps:
        scope, outputs[step.id] = Scope(call.values, dict(outputs), slot, findings), None
        if not await asyncio.to_thread(holds, step, scope):
            continue
        (entry,) = await steps.take({f"flow.{step.id}": await asyncio.to_thread(step_of, step, scope)})
        if entry.state is State.FAILED:
            raise StepFailed(f"Its step {step.id} failed. {entry.text}", entry.transient and not journal.acted)
        if journal.quiet is not None:
            return ""
        outputs[step.id] = entry.result if entry.state is State.DONE else None
    output = await asyncio.to_thread(output_of, call.flow, Scope(call.values, outputs, slot, findings))
    if not output.strip():
        journal.quiet = "Its output was empty."
    return steps.secrets.hidden(output).strip()
