"""Tells each workspace's log channel of pauses, failures and new channel schedules."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.cards.logbook import entry_post, flood_post
from whenbot.platforms.posts import Address
from whenbot.store import deliveries, entries, schedules, workspaces
from whenbot.store.database import Database
from whenbot.store.deliveries import NewDelivery

# News waits this long for more, so that a flood is seen to be one.
GATHERS_FOR = timedelta(seconds=10)
_ONE_BY_ONE = 3


@dataclass
class Reporter:
    database: Database
    platform: str

    async def step(self, now: datetime) -> datetime | None:
        waiting = await self.database.read(entries.untold_since, self.platform)
        due = [workspace for workspace, since in waiting.items() if abs(now - since) >= GATHERS_FOR]
        for workspace in due:
            await self.database.change(self._tell, workspace, now)
        return now if due else min((since + GATHERS_FOR for since in waiting.values()), default=None)

    def _tell(self, connection: Connection, workspace: str, now: datetime) -> None:
        counts, news = entries.take_untold(connection, self.platform, workspace, _ONE_BY_ONE + 1)
        if not (channel := workspaces.policy(connection, self.platform, workspace).log_channel):
            return
        if len(news) > _ONE_BY_ONE:
            posts = [flood_post(counts)]
        else:
            posts = [entry_post(one, schedules.get(connection, one.schedule_id), channel, now) for one in news]
        new = [NewDelivery(None, self.platform, workspace, Address(channel), post, now) for post in posts]
        deliveries.add(connection, new, now)
