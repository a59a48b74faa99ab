"""What an attempt at a run came to, and how that is stored: a result to post, a wait, another try, or a failure."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.agents.spending import CapReached
from whenbot.cards import notices
from whenbot.cards.approvals import question_post
from whenbot.config.settings import Settings
from whenbot.engine import gating, results, setbacks
from whenbot.engine.gating import Gated
from whenbot.engine.results import Result
from whenbot.schedules import decisions
from whenbot.schedules.actors import whom_to_tell
from whenbot.store import approvals, deliveries, events, runs, schedules, turns
from whenbot.store.columns import new_id
from whenbot.store.options import Options, Step
from whenbot.store.records import Approval, Run
from whenbot.store.remarks import Talk
from whenbot.store.states import GateAnswer, Outcome, RunStatus, Trigger

_RETRY_AFTER = (timedelta(seconds=15), timedelta(minutes=1), timedelta(minutes=5))
_WAIT = timedelta(seconds=15)


@dataclass(frozen=True)
class Setback:
    outcome: Outcome
    reason: str
    halts: bool = False
    transient: bool = False  # another attempt goes on from its last action, so none is repeated


@dataclass(frozen=True)
class Wait:
    """The platform or the database gave no answer before anything was spent. That is no fault of the schedule's."""

    reason: str


@dataclass(frozen=True)
class Asking:
    asked: Mapping[str, Step | str]
    progress: str


@dataclass(frozen=True)
class ForEach:
    people: Sequence[str]


End = Result | Setback | Wait | Asking | ForEach | CapReached | Gated


def conclude(connection: Connection, settings: Settings, run: Run, end: End, now: datetime) -> None:
    match end:
        case Result():
            results.store(connection, settings, run, end, now)
        case Gated():
            gating.store(connection, settings, run, end, now)
        case Wait(reason):
            runs.set_columns(connection, [run.id], status=RunStatus.QUEUED, reason=reason, retry_at=now + _WAIT)
        case Asking():
            _ask(connection, settings, run, end, now)
        case ForEach(people):
            theirs = {
                "schedule_id": run.schedule_id,
                "parent_id": run.id,
                "viewer": run.viewer,
                "findings": run.findings,
            }
            for person in people:
                turns.queue(connection, run.platform, run.kind, run.trigger, now, person=person, **theirs)
            _wait(connection, run, "{}", "It is running for each person.")
        case CapReached() if run.trigger is Trigger.CONVERSATION:
            setbacks.fail(connection, settings, run.id, Outcome.SKIPPED, str(end), False, now)
        case CapReached():
            _stop_at_cap(connection, settings, run, end, now)
        case Setback(_, reason, transient=True) if retry_at := _retry_time(connection, run, now):
            again = {"reason": reason, "retry_at": retry_at, "retries": (run.retries or 0) + 1}
            runs.set_columns(connection, [run.id], status=RunStatus.QUEUED, **again)
        case Setback(Outcome.SKIPPED, reason):
            runs.finish(connection, [run.id], Outcome.SKIPPED, reason, now)
        case Setback(outcome, reason, halts, transient):
            gate = GateAnswer.BROKEN if run.gating else run.gate
            runs.set_columns(connection, [run.id], transient=transient or outcome is not Outcome.FAILED, gate=gate)
            setbacks.fail(connection, settings, run.id, outcome, reason, halts, now)


def _ask(connection: Connection, settings: Settings, run: Run, asking: Asking, now: datetime) -> None:
    if run.trigger is Trigger.CONVERSATION:
        decider, workspace, options, who = run.person, Talk.of(run).workspace, Options(), "The agent"
    else:
        schedule = schedules.get(connection, run.schedule)
        decider, workspace, options = whom_to_tell(settings, schedule), schedule.workspace, schedule.options
        who = f"The {schedule.kind} {schedule.id}" + (f", for {run.person_name[:40]}," if run.person_name else "")
    if decider is None:
        reason = "It needs an owner's approval, and there is none to ask. Set WHENBOT_OWNERS."
        setbacks.fail(connection, settings, run.id, Outcome.FAILED, reason, True, now)
        return
    for key, asked in asking.asked.items():
        step = asked.model_dump() if isinstance(asked, Step) else None
        question = Approval(
            id=new_id(),
            platform=run.platform,
            workspace=workspace,
            decider=decider,
            subject=decisions.ACTION if step else decisions.RESULT,
            details_json=json.dumps({"key": key, "step": step}),
            deadline=now + timedelta(seconds=options.wait),
            run_id=run.id,
        )
        approvals.add(connection, question)
        post = question_post(question.id, who, asked, options.wait)
        deliveries.tell(connection, run.platform, workspace, decider, post, now)
    _wait(connection, run, asking.progress, "It needs an owner's approval.")


def _wait(connection: Connection, run: Run, progress: str, reason: str) -> None:
    waiting = {"progress_json": progress, "reason": reason, "expires_at": None, "retries": None}
    runs.set_columns(connection, [run.id], status=RunStatus.WAITING, **waiting)


def _stop_at_cap(connection: Connection, settings: Settings, run: Run, cap: CapReached, now: datetime) -> None:
    runs.finish(connection, [run.id], Outcome.SKIPPED, str(cap), now)
    schedule = schedules.get(connection, run.schedule)
    person = run.viewer or whom_to_tell(settings, schedule)
    is_news = events.is_new(connection, run.platform, f"cap:{cap.key}:{cap.until.date()}:{person}", cap.until)
    # Someone who has just asked for it, or approved its action, is owed an answer; and a last run will not come again.
    particular = run.trigger is not Trigger.SLOT or run.progress_json or not schedule.next_slot
    if person and (is_news or (particular and not run.parent_id)):
        deliveries.tell(connection, run.platform, schedule.workspace, person, notices.capped(schedule, str(cap)), now)


def _retry_time(connection: Connection, run: Run, now: datetime) -> datetime | None:
    # Whoever is waiting for a preview or an answer would rather be told.
    if (retries := run.retries or 0) >= len(_RETRY_AFTER) or run.trigger in (Trigger.PREVIEW, Trigger.CONVERSATION):
        return None
    retry_at = now + _RETRY_AFTER[retries]
    bounds = [schedules.get(connection, run.schedule).next_slot, run.expires_at]
    # A slot that came during this attempt is waiting behind it.
    bounds += [other.slot for other in runs.live(connection, run.schedule) if other.id not in (run.id, run.parent_id)]
    # What an owner has approved, or the run has half done, is finished first.
    return retry_at if run.progress_json or all(retry_at < bound for bound in bounds if bound) else None
