"""Keeps what a later click or sentence will need, where any process can find it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.drafts import question_for
from whenbot.schedules.views import Views
from whenbot.store import approvals
from whenbot.store.database import Database
from whenbot.store.records import Approval

T = TypeVar("T")

_IN_MIND = timedelta(minutes=30)


@dataclass(frozen=True)
class Kept(Generic[T]):
    """Each is a stored question."""

    database: Database
    views: Views
    subject: str
    details: TypeAdapter[T]

    def question(self, actor: Actor, details: T, now: datetime) -> Approval:
        return question_for(actor, self.subject, self.details.dump_json(details), now)

    async def keep(self, actor: Actor, details: T, now: datetime) -> str:
        await self.database.write(approvals.add, question := self.question(actor, details, now))
        return question.id

    async def open(self, visit: Visit, question: Approval) -> tuple[Actor, T]:
        """With the actor as known where it was asked: on Discord, a private answer may have gone by DM."""
        actor = await self.views.as_known_in(question.workspace, visit.actor)
        return actor, self.details.validate_json(question.details_json)

    async def find(self, visit: Visit, id: str) -> tuple[Actor, T]:
        question = await self.database.read(approvals.get, id)
        if question is None or question.subject != self.subject:
            raise BadInput("That list is too old to turn its pages. Ask for it again.")
        rights.check_decider(visit.actor, question)
        return await self.open(visit, question)

    async def latest(self, actor: Actor, now: datetime) -> T | None:
        """What they may still have in mind."""
        question = await self.database.read(approvals.newest_open, actor.platform, actor.id, self.subject, now)
        oldest = question_for(actor, "", b"", now - _IN_MIND).deadline
        if question is None or question.workspace != actor.workspace or question.deadline < oldest:
            return None
        return self.details.validate_json(question.details_json)
