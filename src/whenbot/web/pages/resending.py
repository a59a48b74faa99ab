"""A form that is sent twice is saved once. As in chat, a saved form is a question that has had its one answer."""

import hashlib

from sqlalchemy import Connection

from whenbot.schedules.drafts import question_for
from whenbot.store import approvals
from whenbot.store.records import Schedule
from whenbot.web.site import Visit

_SUBJECT = "page"


class AlreadySaved(Exception):
    """Another sending got there first."""


def key_of(visit: Visit, *parts: str) -> str:
    return hashlib.sha256("\n".join([visit.held.holder, *parts]).encode(errors="replace")).hexdigest()


def note(connection: Connection, saved: Schedule, visit: Visit, key: str) -> None:
    if approvals.get(connection, key):
        raise AlreadySaved
    question = question_for(visit.actor, _SUBJECT, b"", visit.now)
    approvals.add(connection, question.model_copy(update={"id": key, "answer": saved.id}))


async def saved_as(visit: Visit, key: str) -> str:
    """The schedule's id, if that form has been saved."""
    question = await visit.site.database.read(approvals.get, key)
    return (question and question.answer) or ""
