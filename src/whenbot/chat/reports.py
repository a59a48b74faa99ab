"""The word for the report."""

import re
from dataclasses import dataclass

from whenbot.cards.reports import outline_card, report_card
from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.platforms.events import Reply
from whenbot.schedules.outlines import outline
from whenbot.schedules.reports import DAYS, report
from whenbot.schedules.views import Views
from whenbot.store.database import Database

WORDS = re.compile(r"report(?:\s+(?P<days>\d{1,9})(?:\s*days?)?)?", re.IGNORECASE)


@dataclass(frozen=True)
class ReportCommand:
    database: Database
    views: Views

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        days = int(said["days"] or DAYS)
        if brief := await outline(self.database, self.views, visit.actor, days, visit.now):
            return visit.privately(outline_card(brief))
        return visit.privately(report_card(await report(self.database, self.views, visit.actor, days, visit.now)))
