"""Whether there is room for another live schedule: under its author's quota, and under its name."""

from collections.abc import Sequence

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.schedules import limits
from whenbot.schedules.actors import Actor
from whenbot.store import schedules
from whenbot.store.records import Schedule
from whenbot.store.schedules import Scope


def check_names(connection: Connection, named: Sequence[Schedule]) -> None:
    taken = schedules.names_in_use(connection, {one.name for one in named})
    for one in named:
        # One that is still to be checked has no workspace, and may turn out to be in any.
        clashes = taken.setdefault((one.platform, one.name), set())
        if clashes and (not one.workspace or clashes & {"", one.workspace}):
            raise BadInput(
                f"There is already a schedule named “{one.name}”. Cancel it, or choose another name.", about="name"
            )
        clashes.add(one.workspace)


def check_quota(connection: Connection, actor: Actor, more: int = 1) -> None:
    if actor.is_operator:
        return
    quota = limits.quota_of(actor.policy, actor.role)
    whose = Scope(actor.platform, actor.workspace, actor.id)
    if not schedules.might_exceed(connection, whose, quota - more):
        return
    theirs = schedules.count(connection, whose)
    if theirs + more > quota:
        limit = "which is the limit" if theirs == quota else f"and the limit is {quota:,}"
        raise BadInput(f"You have {theirs:,} schedules, {limit}. Find one to cancel with `list`.")
