"""The word that gives a person their way in to the dashboard."""

import re
from dataclasses import dataclass

from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.platforms.cards import Card, Line, Link
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules import late
from whenbot.schedules.passes import LINK_LASTS, Passes

WORDS = re.compile("dashboard", re.IGNORECASE)


@dataclass(frozen=True)
class DashboardCommand:
    passes: Passes

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        link = Link("Sign in to the dashboard", await self.passes.link(visit.actor, visit.now))
        lines: list[Line] = [
            (link,),
            (f"It works once, within {late.write_length(LINK_LASTS.seconds)}. Keep it to yourself.",),
        ]
        if self.passes.settings.site_is_local:
            lines.append(("It opens only on the machine that runs me, until whoever runs it sets WHENBOT_WEB_URL.",))
        return Reply(Card(lines=tuple(lines)), Placement.PRIVATE)
