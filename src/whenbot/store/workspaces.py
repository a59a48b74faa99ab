"""What admins and owners have set for a workspace."""

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, delete, insert, select

from whenbot.platforms.directory import Role
from whenbot.store.tables import workspace


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True)

    members_converse: bool = False
    holidays: str | None = None  # as in `Holidays.place`
    roles: tuple[str, ...] = ()  # whose people count as moderators
    protected: tuple[str, ...] = ()  # channels
    blocked: tuple[str, ...] = ()  # people
    quotas: tuple[tuple[Role, int], ...] = ()  # in place of the usual ones
    log_channel: str = ""


def policy(connection: Connection, platform: str, id: str) -> Policy:
    stored = connection.scalar(select(workspace.c.policy_json).filter_by(platform=platform, id=id))
    return Policy.model_validate_json(stored or "{}")


def set_policy(connection: Connection, /, platform: str, id: str, **changes: object) -> Policy:
    changed = policy(connection, platform, id).model_copy(update=changes)
    connection.execute(delete(workspace).filter_by(platform=platform, id=id))
    stored = changed.model_dump_json(exclude_defaults=True)
    connection.execute(insert(workspace).values(platform=platform, id=id, policy_json=stored))
    return changed
