"""When a routine may run, and the switches that routines depend on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.store import schedules, switches, turns
from whenbot.store.records import Run, Schedule
from whenbot.store.states import Kind, Status

SHORTEST = timedelta(minutes=30)
_SLACK = timedelta(minutes=2)  # a run never begins on the dot
_SLOTS_CHECKED = 400
OFF = "Routines are switched off. `routines on` starts them again."


class NeedsMemory(BadInput):
    def __init__(self, agent: str) -> None:
        super().__init__(
            f"A routine needs memory, and the agent {agent} has it off. `memory on {agent}` switches it on."
        )
        self.agent = agent


@dataclass
class MemoryInUse(BadInput):
    agent: str
    routines: Sequence[Schedule]

    def __str__(self) -> str:
        ids = ", ".join(one.id for one in self.routines[:50])
        return f"These routines need the memory of the agent {self.agent}: {ids}. Pause them, or make them prompts."


def check_rule(schedule: Schedule, now: datetime) -> None:
    slots = schedule.rule.upcoming(now, _SLOTS_CHECKED)
    # Two that are close only across a change of the clocks are left to `why_asleep`.
    walls = [slot.astimezone(schedule.zone).replace(tzinfo=None) for slot in slots]
    if any(b - a < SHORTEST and abs(y - x) < SHORTEST for (a, x), (b, y) in pairwise(zip(slots, walls, strict=True))):
        raise BadInput(
            "A routine's runs must be at least 30 minutes apart. To check more often, use a prompt with a gate, like "
            "`prompt every 5 minutes when #alerts has new messages: triage them`."
        )
    if slots and not any(is_active(schedule, slot) for slot in slots):
        raise BadInput("None of its times is within its active hours. Change one or the other.")


def is_active(schedule: Schedule, at: datetime) -> bool:
    if (hours := schedule.options.hours) is None:
        return True
    wall = at.astimezone(schedule.zone)
    return (wall.hour * 60 + wall.minute - hours[0]) % 1_440 <= ((hours[1] - hours[0]) % 1_440 or 1_440)


def first_active(schedule: Schedule, slot: datetime) -> datetime:
    """From this slot on."""
    later = schedule.rule.upcoming(slot, 1_440) if not is_active(schedule, slot) else ()
    return next((one for one in later if is_active(schedule, one)), slot)


def why_asleep(connection: Connection, schedule: Schedule, run: Run, now: datetime) -> str:
    if not switches.routines_on(connection):
        return "Routines were switched off."
    if not is_active(schedule, run.due_at):
        return "It was outside its active hours."
    if turns.worked_lately(connection, run, run.due_at - SHORTEST, now - SHORTEST + _SLACK):
        return "It had run less than 30 minutes before."
    return ""


def active_on(connection: Connection, agent: str) -> list[Schedule]:
    return [one for one in schedules.of_kind(connection, Kind.ROUTINE, [Status.ACTIVE]) if one.options.agent == agent]
