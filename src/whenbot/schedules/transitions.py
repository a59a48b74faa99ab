"""The changes of state that a schedule can go through, each within one transaction. Rights are checked before."""

from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.schedules import limits, rights, routines
from whenbot.schedules.actors import Actor, whom_to_tell
from whenbot.store import approvals, deliveries, gates, runs, schedules, switches, turns
from whenbot.store.records import LIVE, Kind, Outcome, Run, RunStatus, Schedule, Status, Trigger
from whenbot.store.schedules import Scope

ON_TRIAL = "It starts once you activate it, after its preview."
_SOON = timedelta(minutes=1)
_ONLY_LIMITS = {"budget", "timeout", "wait", "replies", "saved"}


def work_of(schedule: Schedule) -> Hashable:
    """What a run under way has gone by, and an owner has agreed to."""
    places = [[one.address for one in role] for role in (schedule.targets, schedule.recipients, schedule.each)]
    return schedule.kind, schedule.text, str(places), schedule.options.model_dump_json(exclude=_ONLY_LIMITS)


def create(connection: Connection, settings: Settings, actor: Actor, new: Sequence[Schedule]) -> list[Schedule]:
    _check_quota(connection, actor)
    _check_names(connection, [one for one in new if one.name])
    added = schedules.add(connection, new)
    for one in added:
        if one.reason == ON_TRIAL:
            preview(connection, settings, actor, one, one.created_at)
        _take_baseline(connection, one, one.created_at)
    return added


def edit(connection: Connection, actor: Actor, edited: Schedule, new_rule: bool, now: datetime) -> Schedule:
    current = _unclaimed(connection, edited.id)
    if current.version != edited.version:
        raise BadInput(f"Someone has just changed {current.id}. Look at it with `show {current.id}`, and try again.")
    live = runs.live(connection, current.id)
    if current.status is Status.CANCELLED or (current.status is Status.FINISHED and not new_rule and not live):
        raise _ended(current)
    if new_rule and not current.rule.repeats:
        _drop_waiting_slots(connection, current.id, "It was moved to another time.", now)
    if edited.name and edited.name != current.name:
        _check_names(connection, [edited])
    if work_of(edited) != work_of(current):
        _start_over(connection, current, edited, live, now)
    if current.status is Status.FINISHED and new_rule:
        _check_quota(connection, actor)
    status, next_slot = current.status, current.next_slot
    if new_rule and status is not Status.PAUSED:
        if next_slot and next_slot <= now:
            runs.add(connection, [runs.new(current, next_slot, now)])
        status, next_slot = Status.ACTIVE, edited.next_slot
    state = {name: getattr(current, name) for name in ("reason", "failures", "causes_told", "ran_now_at", "declined")}
    if current.reason != ON_TRIAL and (edited.author != current.author or edited.targets != current.targets):
        state["reason"] = ""
    edited = edited.but(status=status, next_slot=next_slot, version=current.version + 1, changed_at=now, **state)
    if edited.options.gate != current.options.gate:
        gates.forget(connection, current.id, state_too=edited.options.gate is None)
        _take_baseline(connection, edited, now)
    return schedules.save(connection, edited)


def pause(connection: Connection, id: str, reason: str, now: datetime) -> Schedule:
    current = _unclaimed(connection, id)
    if current.status is Status.PAUSED:
        return current
    dropped = _drop_waiting_slots(connection, id, reason or "It was paused.", now)
    if current.status not in LIVE and not dropped:
        if runs.live(connection, id):
            raise BadInput(f"Its last run has already begun. `cancel {id}` stops whatever has not gone out.")
        raise _ended(current)
    return _stop(connection, current, Status.PAUSED, reason, now)


def cancel(connection: Connection, id: str, now: datetime) -> Schedule:
    current = _unclaimed(connection, id)
    waiting = [run.id for run in runs.live(connection, id)]
    if current.status is Status.FINISHED and not waiting:
        raise _ended(current)
    begun = [id for id in waiting if not deliveries.withdraw(connection, id)]
    runs.finish(connection, begun, Outcome.CANCELLED, "It was cancelled in mid-send, and may have been posted.", now)
    runs.finish(connection, waiting, Outcome.CANCELLED, "The schedule was cancelled.", now)
    deliveries.cancel(connection, begun, now)
    return _stop(connection, current, Status.CANCELLED, "", now)


def resume(connection: Connection, checked: Schedule, now: datetime) -> Schedule:
    schedules.set_facts(connection, [checked], checked)
    current = schedules.get(connection, checked.id)
    if current.status not in LIVE:
        raise _ended(current)
    if current.status is Status.ACTIVE:
        return current
    if (next_slot := current.rule.next_after(now)) is None:
        raise BadInput(
            f"Its time passed while it was paused. Send it now with `run {current.id}`, "
            f"or give it a new time with `edit {current.id} tomorrow at 9am` and resume it."
        )
    # Resuming is agreement only to what the owner was shown as the reason for the pause.
    if (exposure := rights.exposure(current)) and current.reason.startswith(exposure):
        current = rights.with_exposure_agreed(current)
    fresh_start = {"reason": "", "failures": 0, "causes_told": (), "changed_at": now}
    return schedules.save(connection, current.but(status=Status.ACTIVE, next_slot=next_slot, **fresh_start))


def run_now(connection: Connection, checked: Schedule, now: datetime) -> Schedule:
    schedules.set_facts(connection, [checked], checked)
    current = schedules.get(connection, checked.id)
    if current.status is Status.CANCELLED:
        raise _ended(current)
    if current.ran_now_at and abs(now - current.ran_now_at) < limits.RUN_NOW_GAP:
        raise BadInput(f"{current.id} was started just now, so I haven't started it again.")
    live = [run for run in runs.live(connection, current.id) if run.trigger in (Trigger.SLOT, Trigger.RUN_NOW)]
    if current.kind is Kind.ROUTINE and not switches.routines_on(connection):
        raise BadInput(routines.OFF)
    if current.uses_tools and live:
        raise BadInput(f"{current.id} is already running. {live[0].reason or 'Its result will be posted soon.'}")
    runs.add(connection, [runs.new(current, None, now)])
    schedules.set_columns(connection, [current.id], ran_now_at=now)
    return current


def preview(connection: Connection, settings: Settings, actor: Actor, of: Schedule, now: datetime) -> None:
    if of.status is Status.CANCELLED:
        raise _ended(of)
    if any(run.trigger is Trigger.PREVIEW for run in runs.live(connection, of.id)):
        raise BadInput(f"A preview of {of.id} is already under way.")
    viewer = actor.id if actor.platform == of.platform else whom_to_tell(settings, of)
    if not viewer:
        raise BadInput(f"There is nobody on {of.platform.title()} to show it to. Set WHENBOT_OWNERS.")
    turns.queue(
        connection,
        of.platform,
        of.kind,
        Trigger.PREVIEW,
        now,
        schedule_id=of.id,
        viewer=viewer,
        gating=of.is_gated or None,
    )


def decline(connection: Connection, id: str, person: str, now: datetime) -> None:
    """It goes on for the others, if there are any."""
    for one in schedules.get_many(connection, [id]):
        if one.status not in LIVE or person in one.declined:
            return
        one = _unclaimed(connection, id)
        others = tuple(target for target in one.targets if target.id != person)
        if not (others or one.recipients or one.each):
            cancel(connection, id, now)
        else:
            changes = {
                "targets": others or one.targets,
                "declined": (*one.declined, person),
                "version": one.version + 1,
            }
            schedules.save(connection, one.but(**changes))


def turns_of(connection: Connection, id: str) -> list[str]:
    """The runs whose work is not yet done."""
    return [run.id for run in runs.live(connection, id) if run.status is not RunStatus.DELIVERING]


def stop_turn(connection: Connection, id: str, now: datetime) -> None:
    if not (working := turns_of(connection, id)):
        raise BadInput(f"{id} is not running. To stop its later runs, use `pause {id}` or `cancel {id}`.")
    runs.finish(connection, working, Outcome.CANCELLED, "It was stopped.", now)


def _take_baseline(connection: Connection, of: Schedule, now: datetime) -> None:
    """Or a weekly gate would be blind for its first week."""
    if of.options.gate and of.next_slot and of.next_slot > now + _SOON:
        turns.queue(connection, of.platform, of.kind, Trigger.BASELINE, now, schedule_id=of.id, lane=None, gating=True)


def _start_over(connection: Connection, current: Schedule, edited: Schedule, live: list[Run], now: datetime) -> None:
    """What has not gone out is done afresh, and what an owner was asked about it is void."""
    if any(run.acted and run.status is not RunStatus.DELIVERING for run in live):
        raise BadInput(
            f"A run of {current.id} has already taken an action. First let it finish, or `stop {current.id}`."
        )
    if edited.options.gate is None:
        baselines = [run.id for run in live if run.trigger is Trigger.BASELINE]
        runs.finish(connection, baselines, Outcome.CANCELLED, "Its gate was removed.", now)
    unsent = [run for run in live if not run.acted and not _is_parent(connection, run)]
    unsent = [run for run in unsent if deliveries.withdraw(connection, run.id)]
    if edited.each != current.each:
        ended = [run.id for run in unsent if run.parent_id]
        ended += [run.id for run in live if not edited.each and _is_parent(connection, run)]
        runs.finish(connection, ended, Outcome.CANCELLED, "Its people were changed.", now)
    again = [run.id for run in unsent]
    approvals.withdraw(connection, again)
    runs.set_columns(connection, again, status=RunStatus.QUEUED, progress_json=None, kind=edited.kind)
    # Otherwise what its gate found still holds, and may already count as seen.
    if edited.options.gate != current.options.gate:
        unasked = {"gating": edited.is_gated or None, "gate": None, "findings": None, "gate_state_json": None}
        runs.set_columns(connection, [run.id for run in unsent if not run.parent_id], **unasked)


def _drop_waiting_slots(connection: Connection, id: str, reason: str, now: datetime) -> bool:
    """A run that has begun for each person stays, to sum up what became of them."""
    live = runs.live(connection, id)
    slots = {run.id for run in live if run.slot}
    waiting = [run for run in live if slots & {run.id, run.parent_id} and run.status is not RunStatus.RUNNING]
    dropped = [run.id for run in waiting if not _is_parent(connection, run) and deliveries.withdraw(connection, run.id)]
    runs.finish(connection, dropped, Outcome.CANCELLED, reason, now)
    return bool(dropped)


def _is_parent(connection: Connection, run: Run) -> bool:
    return bool(run.progress_json and turns.children(connection, run.id))


def _unclaimed(connection: Connection, id: str) -> Schedule:
    """Messages are claimed a moment ahead, and a change made in that moment must still count."""
    if slot := runs.take_back(connection, id):
        schedules.set_columns(connection, [id], next_slot=slot, status=Status.ACTIVE)
    return schedules.get(connection, id)


def _stop(connection: Connection, current: Schedule, status: Status, reason: str, now: datetime) -> Schedule:
    if current.next_slot and current.next_slot <= now:
        runs.record(connection, current, current.next_slot, Outcome.CANCELLED, reason or f"It was {status}.", now)
    stopped = {"status": status, "next_slot": None, "reason": reason, "changed_at": now}
    schedules.set_columns(connection, [current.id], **stopped)
    return current.but(**stopped)


def _check_names(connection: Connection, named: Sequence[Schedule]) -> None:
    taken = schedules.names_in_use(connection, {one.name for one in named})
    for one in named:
        # One that is still to be checked has no workspace, and may turn out to be in any.
        clashes = taken.setdefault((one.platform, one.name), set())
        if clashes and (not one.workspace or clashes & {"", one.workspace}):
            raise BadInput(f"There is already a schedule named “{one.name}”. Cancel it, or choose another name.")
        clashes.add(one.workspace)


def _check_quota(connection: Connection, actor: Actor) -> None:
    quota = limits.QUOTA[actor.role]
    if not actor.is_operator and schedules.count(connection, Scope(actor.platform, actor.workspace, actor.id)) >= quota:
        raise BadInput(f"You have {quota:,} schedules, which is the limit. Find one to cancel with `list`.")


def _ended(schedule: Schedule) -> BadInput:
    if schedule.status is Status.CANCELLED:
        return BadInput(f"{schedule.id} was cancelled, and will send nothing more.")
    return BadInput(f"{schedule.id} has finished, and will send nothing more unless it is given a new time.")
