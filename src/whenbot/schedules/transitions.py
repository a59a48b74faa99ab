"""Saving, editing and running a schedule, each within one transaction. Rights are checked before."""

from collections.abc import Callable, Hashable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.schedules import limits, pauses, room, routines, trail, waiting
from whenbot.schedules.actors import Actor, whom_to_tell
from whenbot.store import approvals, deliveries, facts, gates, runs, schedules, switches, turns
from whenbot.store.records import Run, Schedule
from whenbot.store.states import LIVE, Deed, Kind, Outcome, RunStatus, Status, Trigger

ON_TRIAL = "It starts once you activate it, after its preview."
_SOON = timedelta(minutes=1)
_NOT_EDITED = ("reason", "failures", "causes_told", "ran_now_at", "declined", "paused_at", "resume_at")
_ONLY_LIMITS = {"budget", "timeout", "wait", "replies", "saved"}

# Is told of a schedule and its new run, by their ids, in the transaction that queues the run.
Queued = Callable[[Connection, str, str], None]


def work_of(schedule: Schedule) -> Hashable:
    """What a run under way has gone by, and an owner has agreed to."""
    places = [[one.address for one in role] for role in (schedule.targets, schedule.recipients, schedule.each)]
    extras = schedule.extras.above, schedule.extras.files
    return schedule.kind, schedule.text, str(places), extras, schedule.options.model_dump_json(exclude=_ONLY_LIMITS)


def create(
    connection: Connection,
    settings: Settings,
    actor: Actor,
    new: Sequence[Schedule],
    noted: bool = True,
    packed: Sequence[schedules.Packed] = (),
) -> list[Schedule]:
    room.check_quota(connection, actor, len(new))
    room.check_names(connection, [one for one in new if one.name])
    added = schedules.add(connection, new, packed)
    if noted:
        trail.note_all(connection, actor, [trail.Done(Deed.CREATED, one) for one in added], added[0].created_at)
    for one in added:
        if one.reason == ON_TRIAL:
            preview(connection, settings, actor, one, one.created_at)
        _take_baseline(connection, one, one.created_at)
    return added


def edit(connection: Connection, actor: Actor, edited: Schedule, new_rule: bool, now: datetime) -> Schedule:
    current = waiting.unclaimed(connection, edited.id)
    if current.version != edited.version:
        raise BadInput(f"Someone has just changed {current.id}. Look at it with `show {current.id}`, and try again.")
    if new_rule or work_of(edited) != work_of(current):
        waiting.drop_heads_up(connection, current.id, "What it was about was changed.", now)
    live = [run for run in runs.live(connection, current.id) if run.trigger is not Trigger.HEADS_UP]
    if current.status is Status.CANCELLED or (current.status is Status.FINISHED and not new_rule and not live):
        raise waiting.ended(current)
    if new_rule and not current.rule.repeats:
        waiting.drop_slots(connection, current.id, "It was moved to another time.", now)
    if new_rule:
        edited = edited.but(next_slot=pauses.carry_skips(connection, current, edited, now))
    if edited.name and edited.name != current.name:
        room.check_names(connection, [edited])
    if work_of(edited) != work_of(current):
        _start_over(connection, current, edited, live, now)
    if current.status is Status.FINISHED and new_rule:
        room.check_quota(connection, actor)
    status, next_slot = current.status, current.next_slot
    if new_rule and status is not Status.PAUSED:
        if next_slot and next_slot <= now:
            runs.add(connection, [runs.new(current, next_slot, now)])
        status, next_slot = Status.ACTIVE if edited.next_slot else Status.FINISHED, edited.next_slot
    state = {name: getattr(current, name) for name in _NOT_EDITED}
    if current.reason != ON_TRIAL and (edited.author != current.author or edited.targets != current.targets):
        state["reason"] = ""
    edited = edited.but(status=status, next_slot=next_slot, version=current.version + 1, changed_at=now, **state)
    if edited.options.gate != current.options.gate:
        gates.forget(connection, current.id, state_too=edited.options.gate is None)
        _take_baseline(connection, edited, now)
    trail.note_all(connection, actor, [trail.edit_of(current, edited)], now)
    return schedules.save(connection, edited)


def run_now(connection: Connection, by: Actor, checked: Schedule, now: datetime, queued: Queued | None) -> Schedule:
    facts.set_facts(connection, [checked], checked)
    current = schedules.get(connection, checked.id)
    if current.status is Status.CANCELLED:
        raise waiting.ended(current)
    if current.ran_now_at and abs(now - current.ran_now_at) < limits.RUN_NOW_GAP:
        raise BadInput(f"{current.id} was started just now, so I haven't started it again.")
    live = [run for run in runs.live(connection, current.id) if run.trigger in (Trigger.SLOT, Trigger.RUN_NOW)]
    if current.kind is Kind.ROUTINE and not switches.routines_on(connection):
        raise BadInput(routines.OFF)
    if current.uses_tools and live:
        raise BadInput(f"{current.id} is already running. {live[0].reason or 'Its result will be posted soon.'}")
    runs.add(connection, [run := runs.new(current, None, now)])
    if queued:
        queued(connection, current.id, run.id)
    schedules.set_columns(connection, [current.id], ran_now_at=now)
    trail.note(connection, by, Deed.RAN, current, now)
    return current


def preview(connection: Connection, settings: Settings, actor: Actor, of: Schedule, now: datetime) -> None:
    if of.status is Status.CANCELLED:
        raise waiting.ended(of)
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


def decline(connection: Connection, by: Actor, id: str, now: datetime) -> None:
    """It goes on for the others, if there are any."""
    person = by.id
    if schedules.get_many(connection, [id]):  # it may have been erased
        one = waiting.unclaimed(connection, id)
        if one.status not in LIVE or person in one.declined:
            return
        others = tuple(target for target in one.targets if target.id != person)
        if not (others or one.recipients or one.each):
            pauses.cancel(connection, by, id, now)
        else:
            changes = {
                "targets": others or one.targets,
                "declined": (*one.declined, person),
                "version": one.version + 1,
            }
            without_them = schedules.save(connection, one.but(**changes))
            trail.note(connection, by, Deed.STOPPED, without_them, now, "for themselves")


def stop_turn(connection: Connection, by: Actor, of: Schedule, now: datetime) -> None:
    id = of.id
    if not (working := [run.id for run in runs.live(connection, id) if run.status is not RunStatus.DELIVERING]):
        raise BadInput(f"{id} is not running. To stop its later runs, use `pause {id}` or `cancel {id}`.")
    runs.finish(connection, working, Outcome.CANCELLED, "It was stopped.", now)
    trail.note(connection, by, Deed.STOPPED, of, now, "a run")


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
    unsent = [run for run in live if not run.acted and not waiting.is_parent(connection, run)]
    unsent = [run for run in unsent if deliveries.withdraw(connection, run.id)]
    if edited.each != current.each:
        ended = [run.id for run in unsent if run.parent_id]
        ended += [run.id for run in live if not edited.each and waiting.is_parent(connection, run)]
        runs.finish(connection, ended, Outcome.CANCELLED, "Its people were changed.", now)
    again = [run.id for run in unsent]
    approvals.withdraw(connection, again)
    runs.set_columns(connection, again, status=RunStatus.QUEUED, progress_json=None, kind=edited.kind)
    # Otherwise what its gate found still holds, and may already count as seen.
    if edited.options.gate != current.options.gate:
        unasked = {"gating": edited.is_gated or None, "gate": None, "findings": None, "gate_state_json": None}
        unasked["gate_trouble"] = None
        runs.set_columns(connection, [run.id for run in unsent if not run.parent_id], **unasked)
