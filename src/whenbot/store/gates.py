"""Queries on what gates last saw, and on the checks that found nothing."""

import json
from datetime import datetime
from typing import NamedTuple

from pydantic import JsonValue
from sqlalchemy import Connection, delete, func, insert, select, update

from whenbot.store.options import Gate
from whenbot.store.records import IDLE, Run
from whenbot.store.schedules import Scope
from whenbot.store.tables import gate_state, run, schedule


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


def note_woken(connection: Connection, schedule_id: str) -> None:
    connection.execute(update(gate_state).filter_by(schedule_id=schedule_id, woken=False).values(woken=True))


def idle(connection: Connection, scope: Scope, schedule_id: str | None, limit: int) -> list[Idle]:
    """The latest first."""
    last = func.max(run.c.slot)
    query = select(run.c.schedule_id, func.count(), last).join(schedule).where(*scope.clauses(), run.c.gate.in_(IDLE))
    query = query.where(run.c.schedule_id == schedule_id) if schedule_id else query
    return [
        Idle(*row) for row in connection.execute(query.group_by(run.c.schedule_id).order_by(last.desc()).limit(limit))
    ]


def last_check(connection: Connection, schedule_id: str) -> Run | None:
    query = select(run).where(run.c.schedule_id == schedule_id, run.c.slot.is_not(None), run.c.gate.is_not(None))
    return next(iter(Run.all_of(connection.execute(query.order_by(run.c.slot.desc()).limit(1)))), None)
