"""Queries on what people have set for themselves, and on what owners have granted them."""

from sqlalchemy import Connection, delete, insert, select

from whenbot.store.records import Profile
from whenbot.store.tables import person


def profile(connection: Connection, platform: str, id: str) -> Profile:
    found = Profile.all_of(connection.execute(select(person).filter_by(platform=platform, id=id)))
    return found[0] if found else Profile(platform=platform, id=id)


def set_profile(connection: Connection, /, platform: str, id: str, **changes: object) -> None:
    changed = vars(profile(connection, platform, id)) | changes
    connection.execute(delete(person).filter_by(platform=platform, id=id))
    connection.execute(insert(person), changed)
