"""A person's home: whole, where the platform has a place for it, and otherwise a card at a time."""

import re
from dataclasses import dataclass

from whenbot.cards import home
from whenbot.cards.heartbeats import heartbeats_card
from whenbot.cards.tasks import tasks_card
from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.platforms.events import Reply
from whenbot.schedules import overview
from whenbot.schedules.heartbeats import heartbeats
from whenbot.schedules.tasks import Tasks
from whenbot.schedules.views import Views
from whenbot.store import switches
from whenbot.store.database import Database

WORDS = re.compile(
    r"(?P<attention>attention)|week|upcoming|agenda|what(?:['’]?s| is) (?:next|coming(?: up)?)\??", re.IGNORECASE
)


@dataclass(frozen=True)
class Home:
    database: Database
    views: Views

    async def whole(self, visit: Visit) -> Reply:
        actor, now = visit.actor, visit.now
        soonest, total = await overview.own(self.database, actor, home.COMING + 1)
        attention = await overview.attention(self.database, self.views, actor, now, home.TROUBLED)
        cards = [home.welcome_card(total)]
        cards += [home.attention_card(attention)] if attention.views or attention.undelivered else []
        cards += [home.week_card(overview.coming(soonest, now), now)] if total else []
        cards += home.own_cards(soonest, total, now)
        if actor.is_owner:
            if beats := await heartbeats(self.database, self.views, actor, now):
                cards.append(heartbeats_card(beats, await self.database.read(switches.routines_on), now))
            if tasks := await Tasks(self.database, self.views).open(actor):
                cards.append(tasks_card(tasks, 0))
        return Reply(cards[0], home=tuple(cards))

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        actor, now = visit.actor, visit.now
        if said["attention"]:
            attention = await overview.attention(self.database, self.views, actor, now, home.TROUBLED)
            return visit.privately(home.attention_card(attention))
        soonest, _ = await overview.own(self.database, actor, home.COMING + 1)
        return visit.privately(home.week_card(overview.coming(soonest, now), now))
