"""What stands for the report in chat, where there are too many schedules to go through while someone waits."""

from dataclasses import dataclass
from datetime import datetime

from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.reports import Report, report, start_of
from whenbot.schedules.trends import MOST_DAYS, Trends, trends
from whenbot.schedules.views import Views
from whenbot.store import figures, schedules
from whenbot.store.database import Database

_MANY = 2_000  # schedules, ended ones included
_OF_EACH_SORT = 12  # more than a card shows, as the actor may not be able to read them all


@dataclass(frozen=True)
class Outline:
    trends: Trends  # of the whole days that cover the period
    standing_out: Report


async def outline(database: Database, views: Views, actor: Actor, days: int, now: datetime) -> Outline | None:
    """None if there are few enough for the report itself."""
    scope, since = rights.scope(actor), start_of(days, now)
    if not await database.read(schedules.might_exceed, scope, _MANY):
        return None
    some = await database.read(figures.standing_out, scope, since, _OF_EACH_SORT)
    totals = await trends(database, actor, min(days + 1, MOST_DAYS), now)
    return Outline(totals, await report(database, views, actor, days, now, some))
