"""Logs what became of runs. A batch too large to name one by one gets a single line, so a burst costs no more."""

import logging
from collections.abc import Sequence

from sqlalchemy import Connection

from whenbot.store import runs

log = logging.getLogger(__name__)

_NAMED = 10


def note(connection: Connection, level: int, message: str, run_ids: Sequence[str | None], **fields: object) -> None:
    """An id is None for a notice, which has no run."""
    if not log.isEnabledFor(level):
        return
    if len(run_ids) > _NAMED:
        log.log(level, message, extra={"count": len(run_ids), **fields})
        return
    schedules = {run.id: run.schedule_id for run in runs.get_many(connection, list(filter(None, run_ids)))}
    for id in run_ids:
        log.log(level, message, extra={"schedule": schedules.get(id or ""), "run": id, **fields})
