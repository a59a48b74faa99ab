"""Queries on the instructions that owners keep by name."""

from sqlalchemy import Connection, delete, insert, select

from whenbot.store.states import LIVE
from whenbot.store.tables import saved_prompt, schedule


def save(connection: Connection, name: str, text: str) -> None:
    forget(connection, name)
    connection.execute(insert(saved_prompt).values(name=name, text=text))


def forget(connection: Connection, name: str) -> None:
    connection.execute(delete(saved_prompt).filter_by(name=name))


def everything(connection: Connection) -> dict[str, str]:
    return {row.name: row.text for row in connection.execute(select(saved_prompt).order_by(saved_prompt.c.name))}


def followers(connection: Connection, name: str) -> list[str]:
    """The ids of the live schedules whose text follows it."""
    follows = schedule.c.options_json.endswith(f'"saved":"{name}"}}', autoescape=True)
    return list(connection.scalars(select(schedule.c.id).where(follows, schedule.c.status.in_(LIVE))))
