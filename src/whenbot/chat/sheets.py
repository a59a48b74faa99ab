"""A sheet between one step of its form and the next. It is a stored question, so any process can take the next."""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import Connection

from whenbot.schedules.actors import Actor
from whenbot.schedules.drafts import question_for
from whenbot.schedules.sheets import Errors, Sheet
from whenbot.store import approvals
from whenbot.store.records import Approval, Schedule

SUBJECT = "sheet"


class AlreadySaved(Exception):
    """Another step got there first."""


@dataclass(frozen=True)
class OpenSheet:
    sheet: Sheet
    channel: str  # where it was opened
    thread: str
    typed_at: datetime  # so that "in an hour" is saved as its card showed it
    errors: Errors = field(default_factory=dict)

    @staticmethod
    def of(approval: Approval) -> "OpenSheet":
        return _DETAILS.validate_json(approval.details_json)


_DETAILS = TypeAdapter(OpenSheet)


def add(connection: Connection, actor: Actor, opened: OpenSheet, now: datetime) -> str:
    approvals.add(connection, approval := question_for(actor, SUBJECT, _DETAILS.dump_json(opened), now))
    return approval.id


def keep(connection: Connection, id: str, opened: OpenSheet) -> None:
    if not approvals.revise(connection, id, _DETAILS.dump_json(opened).decode()):
        raise AlreadySaved


def close(connection: Connection, saved: Schedule, id: str, now: datetime) -> None:
    if not approvals.answer(connection, id, saved.id, now):
        raise AlreadySaved
