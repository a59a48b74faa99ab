"""A correction, like “actually make it 8:30am”, is about the schedule that its author has just made."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.chat.pending import Pending
from whenbot.chat.questions import whether_a_change
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.platforms.events import Reply
from whenbot.schedules import privacy
from whenbot.schedules.actors import Actor
from whenbot.store import latest, remarks
from whenbot.store.database import Database
from whenbot.store.records import Schedule

_JUST = timedelta(hours=1)


@dataclass(frozen=True)
class Corrections:
    database: Database
    scheduling: Scheduling

    async def answer(self, visit: Visit, pending: Pending) -> Reply | None:
        """None unless it corrects the schedule that they have just made."""
        if not visit.correcting or (found := await self.database.read(_corrected, visit.actor, visit.now)) is None:
            return None
        schedule, sure = found
        if sure:
            return await self.scheduling.edit(visit, schedule.id, pending)
        pending = replace(pending, edits=schedule.id, version=schedule.version)
        return await self.scheduling.ask(visit, pending, whether_a_change(schedule))


def _corrected(connection: Connection, actor: Actor, now: datetime) -> tuple[Schedule, bool] | None:
    """And whether that is sure: it was the last thing that they did, and here. After talk, the agent knows better."""
    saved = latest.last_saved(connection, actor.platform, actor.id, now - _JUST)
    if saved is None or remarks.count_by(connection, actor.platform, actor.id, saved.at):
        return None
    return (saved.schedule, saved.said_in == actor.channel) if privacy.can_name(actor, saved.schedule, True) else None
