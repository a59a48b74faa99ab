"""A correction, like “actually make it 8:30am”, is about the schedule that its author has just made."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.chat.pending import from_approval
from whenbot.schedules.actors import Actor
from whenbot.store import approvals, latest, remarks

_JUST = timedelta(hours=1)


def corrected(connection: Connection, actor: Actor, now: datetime) -> str | None:
    """Its id, unless they have begun on something else since: a request that is still unsettled, or talk."""
    saved = latest.last_saved(connection, actor.platform, actor.id, now - _JUST)
    if saved is None or remarks.count_by(connection, actor.platform, actor.id, saved.at):
        return None
    for subject in ("pending", "zone"):
        asked = approvals.newest_open(connection, actor.platform, actor.id, subject, now)
        if asked and asked.id > saved.entry_id and from_approval(asked)[0].edits != saved.schedule.id:
            return None
    return saved.schedule.id
