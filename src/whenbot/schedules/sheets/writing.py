"""The values that a form opens with."""

from datetime import datetime
from typing import Any

from whenbot.schedules.sheets.places import write_targets
from whenbot.schedules.sheets.settings import write_fields
from whenbot.schedules.sheets.sheet import Key, Sheet, Values, tidied
from whenbot.schedules.sheets.times import write_rule
from whenbot.store.records import Place, Schedule
from whenbot.store.states import Kind, Status


def values_of(schedule: Schedule, platform: str) -> Values:
    """For someone on that platform."""
    values = {
        Key.KIND: str(schedule.kind),
        Key.TEXT: schedule.text,
        Key.SAVED: schedule.options.saved,
        Key.STATUS: str(Status.PAUSED if schedule.status is Status.PAUSED else Status.ACTIVE),
        **write_rule(schedule.sound_rule),
        **write_targets(schedule.targets, platform),
        **write_fields(schedule),
    }
    return {key: tidied(values[key]) for key in Key}


def sheet_of(schedule: Schedule, platform: str) -> Sheet:
    values = values_of(schedule, platform)
    return Sheet(values, values, schedule.id, schedule.version)


def blank_sheet(platform: str, targets: tuple[Place, ...], zone: str, now: datetime) -> Sheet:
    nothing: dict[str, Any] = dict.fromkeys(("workspace", "text", "rule_json", "author"), "")
    unsaved = Schedule(**nothing, platform=platform, kind=Kind.MESSAGE, targets=targets, created_at=now, changed_at=now)
    values = {**values_of(unsaved, platform), Key.ZONE: zone}
    return Sheet(values, values)
