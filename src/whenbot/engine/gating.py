"""The first stage of a run that has a gate, or is a routine's: is there anything to do? No model is asked."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.settings import Settings
from whenbot.engine import setbacks
from whenbot.platforms.adapter import Adapter
from whenbot.schedules import routines
from whenbot.store import gates, runs, schedules
from whenbot.store.database import Database
from whenbot.store.options import Gate, Options, Watch
from whenbot.store.records import IDLE, GateAnswer, Kind, Outcome, Run, RunStatus, Schedule
from whenbot.tools.gates import Watching, check
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach
from whenbot.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Gated:
    answer: GateAnswer | None  # None with no gate to ask
    findings: str = ""
    next_state: str | None = None  # None if it stays as it is
    circle: str = ""


@dataclass(frozen=True)
class Gating:
    database: Database
    settings: Settings
    toolbox: Toolbox
    adapter: Adapter

    async def ask(self, run: Run, schedule: Schedule, journal: Journal, now: datetime) -> Gated:
        """Raises `GateBroken`."""
        is_heartbeat = schedule.kind is Kind.ROUTINE and run.slot
        if is_heartbeat and (why := await self.database.read(routines.why_asleep, schedule, run.due_at)):
            return Gated(GateAnswer.ASLEEP, why)
        if (gate := schedule.options.gate) is None:
            return Gated(None)
        reach = Reach.of(schedule, {}, now)
        reach = replace(reach, options=Options(agent=reach.options.agent, gate=gate), thinks=False)
        before = await self.database.read(gates.state_of, schedule.id)
        hosts = reach.hosts + self.settings.definitions.agent(reach.options.agent).hosts
        toolbox = self.toolbox
        watching = Watching(toolbox.web, self.adapter, reach, hosts, {}, toolbox.secrets, journal, self.settings.home)
        if gate.watch is Watch.TOOL:
            async with toolbox.opened(self.adapter, reach, journal) as opened:
                verdict = await check(gate, before, replace(watching, tools=opened.tools))
        else:
            verdict = await check(gate, before, watching)
        next_state = None if verdict.state == before else gates.next_state(gate, verdict.state)
        return Gated(verdict.answer, verdict.findings, next_state, reach.circle.mark)


def needs_rights(gate: Gate | None) -> bool:
    """Asking the platform at every check of every page would use up its rate limits. A wake is checked in full."""
    return gate is not None and gate.watch in (Watch.CHANNEL, Watch.TOOL)


def store(connection: Connection, settings: Settings, run: Run, gated: Gated, now: datetime) -> None:
    idle = gated.answer in IDLE
    # Run now and a preview go on whatever the gate says.
    answer = gated.answer if run.slot or not idle else None
    runs.set_columns(connection, [run.id], gating=False, gate=answer, circle=gated.circle)
    if idle and gated.next_state and not run.viewer:
        gates.advance(connection, run.schedule, gated.next_state)
    if answer in IDLE:
        runs.finish(connection, [run.id], Outcome.SKIPPED, gated.findings, now)
        if answer is not GateAnswer.ASLEEP and schedules.get(connection, run.schedule).causes_told:
            setbacks.recover(connection, settings, run.id, now)
        return
    if answer and not run.viewer:
        gates.note_woken(connection, run.schedule)
    woken = {"findings": gated.findings or None, "gate_state_json": None if idle else gated.next_state}
    runs.set_columns(connection, [run.id], status=RunStatus.QUEUED, reason=None, retries=None, **woken)
