"""Queries on what gates last saw, and on the checks that found nothing."""

import json
from datetime import datetime
from typing import NamedTuple

from pydantic import JsonValue
from sqlalchemy import Connection, delete, func, insert, select, update

from whenbot.store.figures import DUE
from whenbot.store.options import Gate
from whenbot.store.planning import each_value, unindexed
from whenbot.store.records import Run
from whenbot.store.schedules import Scope
from whenbot.store.states import RunStatus
from whenbot.store.tables import WAS_IDLE, delivery, gate_state, run, schedule
from whenbot.store.turns import settled


class Idle(NamedTuple):
    """One schedule's slots at which there was nothing to do."""

    schedule_id: str
    slots: int
    last_at: datetime


def state_of(connection: Connection, schedule_id: str) -> JsonValue:
    """None before its first check. It outlives an edit, after which only what is newly watched needs a baseline."""
    query = select(gate_state.c.state_json).filter_by(schedule_id=schedule_id)
    state: JsonValue = json.loads(connection.scalar(query) or "null")
    return state


def next_state(gate: Gate, state: JsonValue) -> str:
    return json.dumps([gate.model_dump_json(), json.dumps(state)])


def advance(connection: Connection, schedule_id: str, next_state: str) -> None:
    gate_json, state_json = json.loads(next_state)
    same_gate = update(gate_state).filter_by(schedule_id=schedule_id, gate_json=gate_json)
    if not connection.execute(same_gate.values(state_json=state_json)).rowcount:
        connection.execute(delete(gate_state).filter_by(schedule_id=schedule_id))
        new = {"schedule_id": schedule_id, "gate_json": gate_json, "state_json": state_json, "woken": False}
        connection.execute(insert(gate_state), new)


def note_woken(connection: Connection, schedule_id: str, run_id: str | None) -> None:
    connection.execute(update(gate_state).filter_by(schedule_id=schedule_id).values(woken=True, last_woken=run_id))


def untold(connection: Connection, schedule_id: str) -> str:
    """What it last found, if the run that this woke came to nothing: no post, action, silence or refusal."""
    last = select(gate_state.c.last_woken).filter_by(schedule_id=schedule_id).scalar_subquery()
    waiting = select(delivery.c.id).where(delivery.c.run_id == run.c.id, delivery.c.finished_at.is_(None)).exists()
    query = select(run.c.findings).where(
        run.c.id == last, run.c.status == RunStatus.DONE, ~settled, ~waiting, run.c.acted.is_not(True)
    )
    findings: str | None = connection.scalar(query)
    return findings or ""


def forget(connection: Connection, schedule_id: str, state_too: bool) -> None:
    """What an old gate found is not the new one's to tell."""
    theirs = gate_state.c.schedule_id == schedule_id
    connection.execute(
        delete(gate_state).where(theirs) if state_too else update(gate_state).where(theirs).values(last_woken=None)
    )


def idle(connection: Connection, scope: Scope, schedule_id: str | None, limit: int) -> list[Idle]:
    """The latest first."""
    whose = scope.clauses() + ([schedule.c.id == schedule_id] if schedule_id else [])
    if not (schedule_id or scope.author):
        whose = [schedule.c.id.in_(each_value(run.c.schedule_id, WAS_IDLE)), unindexed(*whose)]
    those = select(schedule.c.id).where(*whose).subquery()
    its = select(DUE).where(run.c.schedule_id == those.c.id, WAS_IDLE).order_by(run.c.created_at.desc()).limit(1)
    each = select(those.c.id, its.scalar_subquery().label("last")).offset(0).subquery()
    latest = select(each).where(each.c.last.is_not(None)).order_by(each.c.last.desc()).limit(limit).subquery().c
    slots = select(func.count()).where(run.c.schedule_id == latest.id, WAS_IDLE).scalar_subquery()
    return [
        Idle(*row) for row in connection.execute(select(latest.id, slots, latest.last).order_by(latest.last.desc()))
    ]


def last_check(connection: Connection, schedule_id: str) -> Run | None:
    checks = select(run).where(run.c.schedule_id == schedule_id, run.c.gate.is_not(None)).limit(1)
    # In two, so that each can use the index.
    for query in (checks.where(run.c.slot.is_not(None)).order_by(run.c.slot.desc()), checks.order_by(run.c.id.desc())):
        if found := Run.all_of(connection.execute(query)):
            return found[0]
    return None
