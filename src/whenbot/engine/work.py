"""One attempt at a run that uses tools: check it, ask its gate, then take the turn."""

import asyncio
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from whenbot.agents import prompts
from whenbot.agents.conversations import Conversations
from whenbot.agents.spending import CapReached, Meter, TurnFailed
from whenbot.agents.turns import Agents, Errand, Product, Progress, Turn
from whenbot.cards import posts, wording
from whenbot.config.errors import BadInput, NotAllowed, StoreUnavailable
from whenbot.config.settings import Settings
from whenbot.engine import lateness
from whenbot.engine.attempts import Asking, End, ForEach, Setback, Wait
from whenbot.engine.auditor import audit
from whenbot.engine.gating import Gating, needs_rights
from whenbot.engine.phases import Phases
from whenbot.engine.results import Result
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import budgets, late, limits, shaping
from whenbot.schedules.actors import whom_to_tell
from whenbot.schedules.circles import Circle
from whenbot.schedules.decisions import Decision
from whenbot.schedules.flows import FlowBroken
from whenbot.schedules.vetting import workspace_to_search
from whenbot.store import approvals, facts, gates, schedules, turns
from whenbot.store.database import Database
from whenbot.store.records import Run, Schedule
from whenbot.store.states import WENT_WRONG, GateAnswer, Outcome, Trigger
from whenbot.tools.flows import StepFailed
from whenbot.tools.gates import GateBroken
from whenbot.tools.journal import Journal
from whenbot.tools.mcp import ServerUnavailable
from whenbot.tools.steps import NeedsApproval

log = logging.getLogger(__name__)

_TO_ANSWER = 600  # seconds, in a conversation
_PREVIEWED = 3  # people


@dataclass
class Work:
    database: Database
    settings: Settings
    adapter: Adapter
    agents: Agents
    conversations: Conversations
    connected_at: datetime
    clock: Callable[[], datetime]

    def turn_for(self, run: Run, holder: str) -> Turn:
        def keep(connection: Connection, progress: str, acted: bool) -> bool:
            kept = turns.keep_progress(connection, run.platform, holder, progress, acted)
            # Were it to fail now, the same change must not have it act again.
            if kept and acted and run.gate_state_json:
                gates.advance(connection, run.schedule, run.gate_state_json)
            return kept

        async def store(progress: str, acted: bool) -> None:
            if not await self.database.write(keep, progress, acted):
                raise asyncio.CancelledError  # it was stopped, or has passed to another process

        meter = Meter(self.database, self.settings, self.clock, run.id, schedule_id=run.schedule)
        return Turn(meter, store, preview=run.trigger is Trigger.PREVIEW)

    async def attempt(self, run: Run, turn: Turn, now: datetime) -> End:
        seconds = _TO_ANSWER
        try:
            if run.progress_json:
                turn.progress = Progress.model_validate_json(run.progress_json)
                for one in await self.database.read(approvals.of_run, run.id):
                    turn.decisions[json.loads(one.details_json)["key"]] = Decision(one.answer) if one.answer else None
            stored = await self.database.read(schedules.get, run.schedule) if run.schedule_id else None
            seconds = stored.options.timeout if stored else seconds
            async with asyncio.timeout(seconds):
                return await (self._scheduled(run, stored, turn, now) if stored else self._converse(run, turn, now))
        except NeedsApproval as need:
            return Asking(need.asked, turn.dumps())
        except CapReached as cap:
            return cap
        except TimeoutError:
            return Setback(Outcome.TIMED_OUT, f"It had not finished after {late.write_length(seconds)}.")
        except FlowBroken as error:
            return Setback(Outcome.FAILED, str(error))
        except (TurnFailed, ServerUnavailable, GateBroken, StepFailed) as error:
            log.warning("An attempt at a run failed: %s", error)
            return Setback(Outcome.FAILED, str(error), transient=error.transient)
        except (BadInput, NotAllowed) as error:
            return Setback(Outcome.FAILED, str(error), halts=True)
        except PlatformError as error:
            return Setback(Outcome.FAILED, str(error), transient=error.fault is not Fault.TARGET)
        except StoreUnavailable as error:
            log.warning("A run waits: %s", error)
            return Wait("I could not use my database.")
        except Exception:
            log.exception("A run broke.")
            return Setback(Outcome.FAILED, wording.OUR_FAULT)

    async def _converse(self, run: Run, turn: Turn, now: datetime) -> End:
        actor = await self.conversations.speaker(self.adapter, run)
        turn.meter.for_members = not actor.uses_agents
        errand = await self.conversations.errand_for(self.adapter, actor, run, turn.progress.journal, now)
        return Result(await self.agents.take_turn(self.adapter, turn, errand))

    async def _scheduled(self, run: Run, stored: Schedule, turn: Turn, now: datetime) -> End:
        gating = Gating(self.database, self.settings, self.agents.toolbox, self.adapter)
        turn.circle = Circle.around(stored).mark
        if run.gating and not needs_rights(stored.options.gate):
            return await gating.ask(run, stored, turn.progress.journal, now)
        try:
            unchecked = shaping.for_one(stored, run.person) if run.person else stored
            schedule, problem = await audit(self.adapter, self.database, self.settings, unchecked, now, prepare=True)
        except PlatformError as error:
            log.warning("A run waits: %s", error)
            return Wait(str(error))
        if run.person:
            await self.database.write(turns.name_person, run.id, schedule.targets[0].name)
        elif schedule.but(checked_at=None) != stored.but(checked_at=None) or not stored.checked_at:
            await self.database.write(facts.set_facts, [stored], schedule)
        if problem:
            return Setback(Outcome.FAILED, problem, halts=True)
        if run.gating:
            return await gating.ask(run, schedule, turn.progress.journal, now)
        if run.progress_json and (children := await self.database.read(turns.children, run.id)):
            return _sum_up(run, schedule, children)
        if schedule.each and run.gate is not GateAnswer.SAY:
            return await self._for_each(run, schedule)
        if schedule.options.posts and all(to.id in schedule.declined for to in schedule.targets):
            reason = f"{schedule.targets[0].name} pressed Stop. Give it another place, or cancel it."
            return Setback(Outcome.FAILED, reason, halts=True)
        turn.meter.monthly_cap = budgets.monthly_cap(self.settings, schedule)
        errand = await self.database.read(prompts.errand_for, self.settings, schedule, run, now)
        if errand.standing is None:
            product = await self.agents.take_turn(self.adapter, turn, errand)
        else:
            product = await self._beat(run, schedule, turn, errand)
        is_late = not run.progress_json and not run.person and lateness.is_late(run.due_at, self.connected_at, now)
        return Result(product, errand.reach.circle.mark, schedule, is_late)

    async def _beat(self, run: Run, routine: Schedule, turn: Turn, errand: Errand) -> Product:
        (await self.agents.toolbox.selection(routine.options)).check_for_routine()
        watcher = whom_to_tell(self.settings, routine) if run.trigger is Trigger.RUN_NOW else None
        phases, ending = Phases(self.database, self.adapter, run, routine, watcher), "Stopped"
        turn.enter = phases.enter
        try:
            product = await self.agents.take_turn(self.adapter, turn, errand)
            ending = "Done" if product.text else f"Done. {product.journal.quiet or ''}"
        except NeedsApproval:
            ending = "Waiting for your approval"
            raise
        finally:
            await phases.show(ending)
        return product

    async def _for_each(self, run: Run, schedule: Schedule) -> End:
        people: list[str] = []
        for one in schedule.each:
            people += await self.adapter.members(workspace_to_search(schedule), one.id) if one.is_group else [one.id]
        people = [person for person in dict.fromkeys(people) if person not in schedule.declined]
        if not people:
            return Setback(Outcome.FAILED, "There is nobody to run it for: its groups are empty, or all pressed Stop.")
        if len(people) > limits.EACH:
            reason = f"It would run for {len(people):,} people, and the limit is {limits.EACH}."
            return Setback(Outcome.FAILED, reason, halts=True)
        return ForEach(people[: _PREVIEWED if run.viewer else None])


def _sum_up(run: Run, schedule: Schedule, children: list[Run]) -> End:
    if all(one.outcome in WENT_WRONG for one in children):
        return Setback(Outcome.FAILED, f"It failed for everyone. {children[0].reason}")
    # At a cap, which has been reported once, each slot would otherwise report it again.
    if run.slot and schedule.next_slot and all(one.outcome is Outcome.SKIPPED and not one.result for one in children):
        return Setback(Outcome.SKIPPED, children[0].reason or "")
    return Result(Product(posts.summary(schedule, children), Journal()), schedule.targets[0].id, schedule)
