"""Saves a sheet within one transaction: its fields, its status and the zone that its author gave."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.settings import Settings
from whenbot.schedules import pauses, transitions
from whenbot.schedules.actors import Actor, viewpoint_of
from whenbot.schedules.sheets.sheet import Key, Sheet
from whenbot.store import people, schedules
from whenbot.store.records import Schedule
from whenbot.store.states import Status
from whenbot.timing import find_zone, zone_name


@dataclass(frozen=True)
class Checked:
    actor: Actor  # as known in the schedule's workspace
    sheet: Sheet
    schedule: Schedule  # as it would be saved, but for the status of one that exists
    new_rule: bool = False
    question: str = ""  # what the person must agree to first

    @property
    def seal(self) -> str:
        """Whoever hands this back has been shown these values, and this question."""
        return seal_of(self.sheet, self.question)


def seal_of(sheet: Sheet, question: str = "") -> str:
    said = json.dumps([sheet.version, question, [sheet.values[key] for key in Key]])
    return hashlib.sha256(said.encode()).hexdigest()[:16]


def commit(connection: Connection, settings: Settings, checked: Checked, now: datetime) -> Schedule:
    actor, sheet, schedule = checked.actor, checked.sheet, checked.schedule
    changed, zone = sheet.changed, sheet.values[Key.ZONE]
    if Key.ZONE in changed and zone and not actor.is_operator and viewpoint_of(connection, actor, now).zone is None:
        people.set_profile(connection, actor.platform, actor.id, zone=zone_name(find_zone(zone)))
    if not sheet.schedule_id:
        return transitions.create(connection, settings, actor, [schedule])[0]
    if changed - {Key.STATUS}:
        schedule = transitions.edit(connection, actor, schedule, checked.new_rule, now)
    if Key.STATUS not in changed:
        return schedule
    if sheet.values[Key.STATUS] == Status.PAUSED:
        # Someone may have paused it meanwhile, until a date.
        current = schedules.get(connection, schedule.id)
        return current if current.status is Status.PAUSED else pauses.pause(connection, actor, schedule.id, now)
    return pauses.resume(connection, actor, schedule, now)
