"""Carries out a plan within one transaction. All that can be done without the write lock has been."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.schedules import pauses, room, trail, transitions, uploads
from whenbot.schedules.actors import Actor
from whenbot.schedules.exchange.plans import Plan, Update
from whenbot.schedules.exchange.rows import Contents
from whenbot.store import bulk, imports, runs, schedules
from whenbot.store.database import Database
from whenbot.store.records import Schedule
from whenbot.store.schedules import Packed
from whenbot.store.states import Deed, Outcome

# Each takes milliseconds of the lock, where a row in a batch takes microseconds.
_ONE_BY_ONE, _MOST_ONE_BY_ONE = 100, 1_000
_MOST_NOTED = 10_000  # of the operator's: an entry for each holds the lock a third longer


def rehearse(connection: Connection, actor: Actor, plan: Plan, now: datetime) -> None:
    """Raises what saving would, as far as reading can tell."""
    if plan.added:
        room.check_quota(connection, actor, len(plan.added))
    _sorted(connection, plan.changed, now)


async def save(database: Database, settings: Settings, actor: Actor, plan: Plan, now: datetime) -> None:
    new = Counter((one.platform, one.workspace) for one in plan.added)
    changed = Counter((one.before.platform, one.before.workspace) for one in plan.changed)
    plan.added = await database.read(schedules.with_free_ids, plan.added)
    packed = await asyncio.to_thread(schedules.pack, plan.added)

    def write(connection: Connection) -> None:
        with bulk.roomy(connection):
            _write(connection, settings, actor, plan, packed, now)
        for where in new | changed:
            there = replace(actor, platform=where[0], workspace=where[1])
            counts = f"{new[where]:,} added, {changed[where]:,} changed"
            trail.note(connection, actor, Deed.IMPORTED, there, now, counts)

    await database.change(write)


def _write(
    connection: Connection, settings: Settings, actor: Actor, plan: Plan, packed: Sequence[Packed], now: datetime
) -> None:
    singly, together = _sorted(connection, plan.changed, now)
    for update in singly:
        _update(connection, actor, update, now)
    schedules.rewrite(connection, [one.after.but(version=one.after.version + 1, changed_at=now) for one in together])
    noted = not actor.is_operator or len(plan.added) + len(plan.changed) <= _MOST_NOTED
    # A later import needs to know when each rule was read.
    trail.note_all(connection, actor, [one.edit for one in together if noted or one.new_rule], now)
    added = list(plan.added)
    for position, contents in plan.contents.items():
        added[position] = _with_files(connection, actor, added[position], contents, now)
    if added:
        added = transitions.create(connection, settings, actor, added, noted, packed)
    if skipped := [runs.new(added[position], slot, now) for position, slots in plan.skips.items() for slot in slots]:
        runs.finish(connection, runs.add(connection, skipped), Outcome.SKIPPED, "The imported file skipped it.", now)


def _sorted(connection: Connection, updates: Sequence[Update], now: datetime) -> tuple[Sequence[Update], list[Update]]:
    """Those that go through an ordinary edit, and those of many for which that would only rewrite the row."""
    if len(updates) <= _ONE_BY_ONE:
        return updates, []
    at_rest = imports.at_rest(connection, [one.before for one in updates], now)
    singly: list[Update] = []
    together: list[Update] = []
    for one in updates:
        before, after = one.before, one.after
        more = one.state or one.stopped or one.contents or before.reason or before.options.gate != after.options.gate
        (together if before.id in at_rest and not more else singly).append(one)
    if len(singly) > _MOST_ONE_BY_ONE:
        raise BadInput(
            f"{len(singly):,} of these schedules would be paused, resumed or given another gate or files, or are "
            f"running just now. One import can do that for {_MOST_ONE_BY_ONE:,}. Split the file, or try again."
        )
    return singly, together


def _update(connection: Connection, actor: Actor, update: Update, now: datetime) -> None:
    id, after, state = update.before.id, update.after, update.state
    if state and state.paused:
        pauses.pause(connection, actor, id, now, until=state.until)
    if after is not update.before:
        after = _with_files(connection, actor, after, update.contents, now) if update.contents else after
        transitions.edit(connection, actor, after, update.new_rule, now)
    if update.stopped:
        declined = dict.fromkeys((*schedules.get(connection, id).declined, *update.stopped))
        schedules.set_columns(connection, [id], declined=tuple(declined))
    if state and not state.paused:
        # Resuming agrees to an exposure that is the reason for the pause, and a file has not been shown that.
        schedules.set_columns(connection, [id], reason="")
        pauses.resume(connection, actor, schedules.get(connection, id).but(checked_at=None), now)


def _with_files(connection: Connection, actor: Actor, one: Schedule, contents: Contents, now: datetime) -> Schedule:
    kept = uploads.keep(connection, actor, contents, now)
    return one.but(extras_json=one.extras.model_copy(update={"files": kept}).dumps())
