"""An owner's answer to a run that waits: may it take this action, or post this result?"""

from datetime import datetime, timedelta
from enum import StrEnum, auto

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.store import approvals, runs
from whenbot.store.records import Approval
from whenbot.store.states import RunStatus

ACTION, RESULT = "action", "result"  # the subjects of approvals
MORE_TIME = timedelta(hours=4)
_LONGEST_WAIT = timedelta(days=7)


class Decision(StrEnum):
    APPROVE = auto()
    DENY = auto()
    LATER = auto()


def decide(connection: Connection, id: str, decision: Decision, now: datetime) -> Approval:
    """The approval as it then stands. Who is deciding has been checked."""
    approval = approvals.get(connection, id)
    if approval is None or approval.run_id is None:
        raise BadInput("That question has expired.")
    if approval.answer:
        raise BadInput("That question has already been answered.")
    if approval.deadline <= now:
        raise BadInput("The time for that has run out, so it was not done.")
    if runs.get(connection, approval.run_id).status is not RunStatus.WAITING:
        raise BadInput("That run was stopped or changed while it waited, so it was not done.")
    if decision is Decision.LATER:
        deadline = min(approval.deadline + MORE_TIME, now + _LONGEST_WAIT)
        approvals.extend(connection, id, deadline)
        return approval.model_copy(update={"deadline": deadline})
    approvals.answer(connection, id, decision, now)
    return approval.model_copy(update={"answer": decision})
