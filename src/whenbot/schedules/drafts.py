"""What a model has proposed, exactly as it would be saved. Only the person that it was talking to can confirm it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import TypeAdapter

from whenbot.config.errors import WhenbotError
from whenbot.schedules.actors import Actor
from whenbot.schedules.rights import Act
from whenbot.store.columns import new_id
from whenbot.store.records import Approval, Schedule

SUBJECT = "draft"
_OPEN_FOR = timedelta(days=1)


@dataclass(frozen=True)
class Draft:
    act: Act
    schedule: Schedule  # its version is the one that the model saw
    new_rule: bool = False
    exposure: str = ""  # what confirming it agrees to

    def to_approval(self, actor: Actor, now: datetime) -> Approval:
        return question_for(actor, SUBJECT, _DETAILS.dump_json(self), now)

    @staticmethod
    def of(approval: Approval) -> "Draft":
        return _DETAILS.validate_json(approval.details_json)


_DETAILS = TypeAdapter(Draft)


def question_for(actor: Actor, subject: str, details: bytes, now: datetime) -> Approval:
    return Approval(
        id=new_id(),
        platform=actor.platform,
        workspace=actor.workspace,
        decider=actor.id,
        subject=subject,
        details_json=details.decode(),
        deadline=now + _OPEN_FOR,
    )


class OnlyADraft(WhenbotError):
    """A model may not do this without a click."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(f"Only the person can {draft.act} this {draft.schedule.kind}.")
        self.draft = draft
