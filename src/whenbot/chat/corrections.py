"""A correction, like “actually make it 8:30am”, is about the schedule that its author has just made."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.schedules import privacy
from whenbot.schedules.actors import Actor
from whenbot.store import latest, remarks
from whenbot.store.records import Schedule

_JUST = timedelta(hours=1)


def corrected(connection: Connection, actor: Actor, now: datetime) -> tuple[Schedule, bool] | None:
    """And whether that is sure: it was the last thing that they did, and here. After talk, the agent knows better."""
    saved = latest.last_saved(connection, actor.platform, actor.id, now - _JUST)
    if saved is None or remarks.count_by(connection, actor.platform, actor.id, saved.at):
        return None
    return (saved.schedule, saved.said_in == actor.channel) if privacy.can_name(actor, saved.schedule, True) else None
