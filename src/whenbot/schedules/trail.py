"""Writes the audit trail, in the transaction that makes the change."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection

from whenbot.platforms.directory import BOT_NAME
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.store import bulk, workspaces
from whenbot.store.columns import new_id
from whenbot.store.entries import RECIPIENT
from whenbot.store.extras import Extras
from whenbot.store.latest import SAVING
from whenbot.store.records import Schedule
from whenbot.store.states import Deed
from whenbot.store.tables import entry

_FOR_THE_LOG = (Deed.CREATED, Deed.MOVED, Deed.PAUSED, Deed.FAILED)
_OPEN_TO_A_RECIPIENT = (Deed.PAUSED, Deed.CANCELLED, Deed.STOPPED, Deed.SKIPPED)


class Done(NamedTuple):
    deed: Deed
    of: Schedule | Actor  # the schedule, or for any other change an actor in its workspace
    detail: str = ""


def note(
    connection: Connection, by: Actor | None, deed: Deed, of: Schedule | Actor, now: datetime, detail: str = ""
) -> None:
    note_all(connection, by, [Done(deed, of, detail)], now)


def note_all(connection: Connection, by: Actor | None, done: Sequence[Done], now: datetime) -> None:
    """`by` is None for Whenbot itself."""
    if not done:
        return
    deeds, subjects, details = zip(*done, strict=True)
    news = [(of.platform, of.workspace) if deed in _FOR_THE_LOG else None for deed, of, _ in done]
    logged = {where: True for where in set(news) if where and workspaces.policy(connection, *where).log_channel}
    same = {
        "at": now,
        "person": by.id if by else "",
        # Of several, none is the one that a correction would be about.
        "said_in": by.channel if by and len(done) == 1 and deeds[0] in SAVING else None,
    }
    columns: bulk.Columns = {
        "id": [new_id() for _ in done],
        "schedule_id": [of.id if isinstance(of, Schedule) else "" for of in subjects],
        "person_name": [name_of(by, deed, of) for deed, of, _ in done],
        "deed": deeds,
        "detail": details,
        "untold": [logged.get(where) if where else None for where in news],
        **bulk.by_column(("platform", "workspace"), subjects),
    }
    bulk.insert_all(connection, entry, columns | {name: [value] * len(done) for name, value in same.items()})


def edit_of(before: Schedule, after: Schedule) -> Done:
    moved = {to.address for to in after.targets} - {to.address for to in before.targets}
    return Done(Deed.MOVED if moved else Deed.EDITED, after, differences(before, after))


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
    return of.options_json, of.late_limit, of.heads_up, _but_for_files(of.extras_json), people


@lru_cache(maxsize=256)
def _but_for_files(extras_json: str) -> str:
    return Extras.loads(extras_json).model_dump_json(exclude={"files"})
