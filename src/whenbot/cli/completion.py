"""What the shell offers for a schedule's id."""

import re

_MOST = 200
_SAFE = re.compile(r"[\w.-]+")


def references(incomplete: str) -> list[tuple[str, str]]:
    """The ids and names of live schedules, or, if none begins like that, of those that have ended."""
    from sqlalchemy import func, or_, select

    from whenbot.cli.glance import glance
    from whenbot.config.errors import WhenbotError
    from whenbot.config.settings import load_settings
    from whenbot.store.states import LIVE
    from whenbot.store.tables import schedule

    columns = (schedule.c.name, schedule.c.id)
    begins = or_(*(func.lower(column).startswith(incomplete.lower(), autoescape=True) for column in columns))
    query = select(*columns, schedule.c.status, schedule.c.kind).where(begins)
    query = query.order_by(schedule.c.created_at.desc()).limit(_MOST)
    try:
        with glance(load_settings().database) as connection:
            rows = connection.execute(query.where(schedule.c.status.in_(LIVE))).all() or connection.execute(query).all()
    except WhenbotError:
        return []
    # zsh evaluates what it is given, so nobody's free text goes in.
    found = {one: f"{status} {kind}" for *own, status, kind in rows for one in own if _SAFE.fullmatch(one or "")}
    return [(one, about) for one, about in found.items() if one.startswith(incomplete)]
