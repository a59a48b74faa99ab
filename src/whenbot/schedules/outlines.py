"""What stands for the report in chat, where there are too many schedules to go through while someone waits."""

from dataclasses import dataclass
from datetime import UTC, datetime, time

from sqlalchemy import Connection

from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.reports import Report, report_since, start_of
from whenbot.schedules.trends import MOST_DAYS, Trends, trends
from whenbot.schedules.views import Views
from whenbot.store import figures, schedules
from whenbot.store.database import Database
from whenbot.store.schedules import Scope

_MANY = 2_000  # schedules
_MANY_RUNS = 10_000
_OF_EACH_SORT = 12  # more than a card shows, as the actor may not be able to read them all


@dataclass(frozen=True)
class Outline:
    trends: Trends  # of the whole days that cover the period
    standing_out: Report  # of the same days


async def outline(database: Database, views: Views, actor: Actor, days: int, now: datetime) -> Outline | None:
    """None if there are few enough for the report itself."""
    scope, since = rights.scope(actor), start_of(days, now)
    if not await database.read(_is_too_much, scope, since):
        return None
    totals = await trends(database, actor, min(days + 1, MOST_DAYS), now)
    midnight = datetime.combine(totals.total.day, time.min, UTC)
    some = await database.read(figures.standing_out, scope, midnight, _OF_EACH_SORT)
    return Outline(totals, await report_since(database, views, actor, midnight, now, some))


def _is_too_much(connection: Connection, scope: Scope, since: datetime) -> bool:
    """The report reads each schedule that is live or ran in the period. A few are quick, however often they ran."""
    if not schedules.might_exceed(connection, scope, _MANY):
        return False
    many_live = figures.more_live_than(connection, scope, _MANY)
    return many_live or figures.more_runs_than(connection, scope, since, _MANY_RUNS)
