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
from whenbot.store.records import Run, Schedule
from whenbot.store.states import IDLE, GateAnswer, Kind, Outcome, RunStatus, Trigger
from whenbot.tools.gates import Watching, check
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach
from whenbot.tools.toolbox import Toolbox

_FINDINGS = 18_000  # characters, with those that are still untold
_BACK = "That was at an earlier check. Since then it has gone back, or changed no further."


@dataclass(frozen=True)
class Gated:
    answer: GateAnswer | None  # None with no gate to ask
    findings: str = ""
    next_state: str | None = None  # None if it stays as it is
    trouble: str = ""


@dataclass(frozen=True)
class Gating:
    database: Database
    settings: Settings
    toolbox: Toolbox
    adapter: Adapter

    async def ask(self, run: Run, schedule: Schedule, journal: Journal, now: datetime) -> Gated:
        """Raises `GateBroken`."""
        is_heartbeat = schedule.kind is Kind.ROUTINE and run.slot
        if is_heartbeat and (why := await self.database.read(routines.why_asleep, schedule, run, now)):
            return Gated(GateAnswer.ASLEEP, why)
        if (gate := schedule.options.gate) is None:
            return Gated(None)
        reach = Reach.of(schedule, {}, now)
        reach = replace(reach, options=Options(agent=reach.options.agent, gate=gate), thinks=False)
        before, untold = await self.database.read(
            lambda db: (gates.state_of(db, schedule.id), gates.untold(db, schedule.id))
        )
        toolbox, hosts = self.toolbox, self.toolbox.hosts(reach)
        watching = Watching(toolbox.web, self.adapter, reach, hosts, {}, toolbox.secrets, journal, self.settings.home)
        if gate.watch is Watch.TOOL:
            async with toolbox.opened(self.adapter, reach, journal) as opened:
                verdict = await check(gate, before, replace(watching, tools=opened.tools))
        else:
            verdict = await check(gate, before, watching)
        next_state = None if verdict.state == before else gates.next_state(gate, verdict.state)
        answer, findings = verdict.answer, verdict.findings
        if earlier := untold.removesuffix(_BACK).rstrip():
            if answer in IDLE:
                answer, findings = GateAnswer.WAKE, f"{earlier}\n\n{_BACK}"
            else:
                findings = earlier if earlier.endswith(findings) else f"{earlier}\n\nAnd since then:\n\n{findings}"
        # A message's own words say that the site is down.
        if answer is GateAnswer.WAKE and verdict.all_clear and schedule.kind is Kind.MESSAGE and schedule.text:
            answer = GateAnswer.SAY
        return Gated(answer, findings[-_FINDINGS:], next_state, verdict.trouble)


def needs_rights(gate: Gate | None) -> bool:
    """Asking the platform at every check of every page would use up its rate limits. A wake is checked in full."""
    return gate is not None and gate.watch in (Watch.CHANNEL, Watch.TOOL)


def store(connection: Connection, settings: Settings, run: Run, gated: Gated, now: datetime) -> None:
    idle = gated.answer in IDLE
    if idle and gated.next_state and not run.viewer:
        gates.advance(connection, run.schedule, gated.next_state)
    # Run now and a preview go on whatever the gate says, and a baseline never does.
    if run.trigger is Trigger.BASELINE or (idle and run.slot):
        _end(connection, settings, run, gated, now)
        return
    if gated.answer and not idle and not run.viewer:
        gates.note_woken(connection, run.schedule, run.id)
    woken = {"gate": None if idle else gated.answer, "gate_state_json": None if idle else gated.next_state}
    found = {"findings": gated.findings or None, "gate_trouble": gated.trouble or None}
    runs.set_columns(
        connection, [run.id], status=RunStatus.QUEUED, gating=False, reason=None, retries=None, **woken, **found
    )


def _end(connection: Connection, settings: Settings, run: Run, gated: Gated, now: datetime) -> None:
    answer = GateAnswer.BROKEN if gated.trouble else gated.answer if gated.answer in IDLE else GateAnswer.SKIP
    runs.set_columns(connection, [run.id], gating=False, gate=answer)
    if gated.trouble:
        setbacks.fail(connection, settings, run.id, Outcome.FAILED, gated.trouble, False, now)
        return
    reason = gated.findings if gated.answer in IDLE else "What it found is left for its next time."
    runs.finish(connection, [run.id], Outcome.SKIPPED, reason, now)
    if answer is not GateAnswer.ASLEEP and schedules.get(connection, run.schedule).causes_told:
        setbacks.recover(connection, settings, run.id, now)
