"""Queries on the places that schedules write to."""

from sqlalchemy import Connection, func, select

from whenbot.store.states import Status
from whenbot.store.tables import place, schedule


def channels_called(connection: Connection, platform: str, written: str) -> list[str]:
    """The ids stored for a #name in lower case. Until a schedule is first checked, that is the #name itself."""
    named = (func.lower(place.c.name) == written.removeprefix("#")) | (place.c.id == written)
    query = select(place.c.id).where(place.c.platform == platform, named, ~place.c.is_person, ~place.c.is_group)
    return sorted(connection.scalars(query.distinct()))


def active_by_platform(connection: Connection) -> dict[str, int]:
    """How many active schedules post on each."""
    query = select(place.c.platform, func.count(schedule.c.id.distinct())).join_from(place, schedule)
    query = query.where(place.c.role == "targets", schedule.c.status == Status.ACTIVE)
    return dict(connection.execute(query.group_by(place.c.platform)).all())
