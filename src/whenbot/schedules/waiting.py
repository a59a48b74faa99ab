"""Takes back a schedule's work that has been claimed, but has not gone out."""

from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.store import deliveries, runs, schedules, turns
from whenbot.store.records import Run, Schedule
from whenbot.store.states import Outcome, RunStatus, Status, Trigger


def unclaimed(connection: Connection, id: str) -> Schedule:
    """Messages are claimed a moment ahead, and a change made in that moment must still count."""
    if slot := runs.take_back(connection, id):
        schedules.set_columns(connection, [id], next_slot=slot, status=Status.ACTIVE)
    return schedules.get(connection, id)


def drop_slots(connection: Connection, id: str, reason: str, now: datetime) -> bool:
    """A run that has begun for each person stays, to sum up what became of them."""
    live = runs.live(connection, id)
    slots = {run.id for run in live if run.slot}
    waiting = [run for run in live if slots & {run.id, run.parent_id} and run.status is not RunStatus.RUNNING]
    dropped = [run.id for run in waiting if not is_parent(connection, run) and deliveries.withdraw(connection, run.id)]
    runs.finish(connection, dropped, Outcome.CANCELLED, reason, now)
    return bool(dropped)


def drop_heads_up(connection: Connection, id: str, reason: str, now: datetime) -> None:
    waiting = [run.id for run in runs.live(connection, id) if run.trigger is Trigger.HEADS_UP]
    runs.finish(
        connection, [id for id in waiting if deliveries.withdraw(connection, id)], Outcome.CANCELLED, reason, now
    )


def is_parent(connection: Connection, run: Run) -> bool:
    return bool(run.progress_json and turns.children(connection, run.id))


def ended(schedule: Schedule) -> BadInput:
    if schedule.status is Status.CANCELLED:
        return BadInput(
            f"{schedule.id} was cancelled, and will send nothing more. `undo {schedule.id}` brings it back."
        )
    return BadInput(f"{schedule.id} has finished, and will send nothing more unless it is given a new time.")
