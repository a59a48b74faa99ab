"""What a person's home shows: what is coming, and what needs them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from whenbot.schedules import rights, routines
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import View, Views
from whenbot.store import listing, schedules
from whenbot.store.database import Database
from whenbot.store.finding import Filter, Selection
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope

WEEK = timedelta(days=7)
_DAILY = 7  # slots in a week; a schedule with more is shown once


@dataclass(frozen=True)
class Coming:
    at: datetime
    schedule: Schedule
    often: bool  # and so only its first time is given


@dataclass(frozen=True)
class Attention:
    views: tuple[View, ...]  # failing, or paused by Whenbot
    more: bool
    undelivered: tuple[str, ...]  # notices


async def own(database: Database, actor: Actor, limit: int) -> tuple[list[Schedule], int]:
    """The soonest of their live schedules, and how many they have."""
    rights.admit(actor)
    theirs = Scope(actor.platform, actor.workspace, actor.id)
    found = await database.read(listing.page, Selection(theirs, Filter(limit=limit)))
    return found.listed, await database.read(schedules.count, theirs) if found.more else found.total


def coming(soonest: list[Schedule], now: datetime) -> list[Coming]:
    found = []
    for one in soonest:
        if one.next_slot and (rule := one.sound_rule):
            slots = [slot for slot in (one.next_slot, *rule.upcoming(one.next_slot, _DAILY)) if slot < now + WEEK]
            often = len(slots) > _DAILY
            found += [
                Coming(at, one, often) for at in slots[: 1 if often else None] if often or routines.is_active(one, at)
            ]
    return sorted(found, key=lambda one: one.at)


async def attention(database: Database, views: Views, actor: Actor, now: datetime, limit: int) -> Attention:
    """An admin's includes the rest of the workspace, less other people's own reminders."""
    found = await database.read(schedules.troubled, rights.scope(actor), actor.id, limit + 1)
    undelivered = await views.undelivered_notices(actor, now)
    return Attention(await views.of(actor, found[:limit]), len(found) > limit, tuple(undelivered))
