"""Queries on what owners switch on and off for the whole installation."""

from sqlalchemy import Connection, delete, insert, select

from whenbot.config.definitions import AgentDefinition, Definitions
from whenbot.store.tables import switch

_ROUTINES = "routines"


def agent(connection: Connection, definitions: Definitions, name: str) -> AgentDefinition:
    """As whenbot.toml defines it, and as it has been switched since."""
    query = select(switch).where(switch.c.name.in_([f"memory {name}", f"tasks {name}"]))
    return definitions.agent(name).model_copy(update={row.name.split()[0]: row.on for row in connection.execute(query)})


def set_for_agent(connection: Connection, name: str, feature: str, on: bool) -> None:
    _set(connection, f"{feature} {name}", on)


def routines_on(connection: Connection) -> bool:
    return connection.scalar(select(switch.c.on).filter_by(name=_ROUTINES)) is not False


def set_routines(connection: Connection, on: bool) -> None:
    _set(connection, _ROUTINES, on)


def _set(connection: Connection, name: str, on: bool) -> None:
    connection.execute(delete(switch).filter_by(name=name))
    connection.execute(insert(switch).values(name=name, on=on))
