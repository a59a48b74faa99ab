"""Writes the audit trail, in the transaction that makes the change."""

from datetime import datetime

from sqlalchemy import Connection, insert

from whenbot.platforms.directory import BOT_NAME
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.store import workspaces
from whenbot.store.columns import new_id
from whenbot.store.entries import RECIPIENT
from whenbot.store.latest import SAVING
from whenbot.store.records import Schedule
from whenbot.store.states import Deed
from whenbot.store.tables import entry

_FOR_THE_LOG = (Deed.CREATED, Deed.MOVED, Deed.PAUSED, Deed.FAILED)
_OPEN_TO_A_RECIPIENT = (Deed.PAUSED, Deed.CANCELLED, Deed.STOPPED, Deed.SKIPPED)


def note(
    connection: Connection, by: Actor | None, deed: Deed, of: Schedule | Actor, now: datetime, detail: str = ""
) -> None:
    """`by` is None for Whenbot itself. `of` is the schedule, or for any other change an actor in its workspace."""
    logged = deed in _FOR_THE_LOG and workspaces.policy(connection, of.platform, of.workspace).log_channel
    whose: dict[str, object] = {"person": by.id if by else "", "person_name": name_of(by, deed, of)}
    where = {"platform": of.platform, "workspace": of.workspace}
    whose["said_in"] = by.channel if by and deed in SAVING else None
    about = {"schedule_id": of.id if isinstance(of, Schedule) else "", "deed": deed, "detail": detail}
    connection.execute(
        insert(entry), {"id": new_id(), "at": now, "untold": bool(logged) or None} | whose | where | about
    )


def name_of(by: Actor | None, deed: Deed, of: Schedule | Actor) -> str:
    if by is None:
        return BOT_NAME
    if isinstance(of, Schedule) and deed in _OPEN_TO_A_RECIPIENT and not rights.is_author(by, of):
        as_one_of_several = deed is Deed.STOPPED and by.id in of.declined
        if as_one_of_several or rights.receives(by, of):
            return RECIPIENT
    return by.name or "the operator"


def differences(before: Schedule, after: Schedule) -> str:
    """Names what an edit changed, and gives none of its words."""
    parts = {
        "time": lambda one: one.rule_json,
        "text": lambda one: one.text,
        "places": lambda one: [place.address for place in one.targets],
        "name": lambda one: one.name,
        "kind": lambda one: one.kind,
        "files": lambda one: one.extras.files,
        "author": lambda one: one.author,
        "settings": _settings,
    }
    return ", ".join(name for name, part in parts.items() if part(before) != part(after))


def _settings(of: Schedule) -> object:
    people = [[place.id for place in role] for role in (of.recipients, of.each)]
    return of.options_json, of.late_limit, of.heads_up, of.extras.model_dump(exclude={"files"}), people
