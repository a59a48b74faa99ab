"""The words that read the audit trail."""

import re
from dataclasses import dataclass, replace
from datetime import UTC

from whenbot.cards.administration import AUDIT_SIZE, audit_card
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.selections import SOMEONE, person_of
from whenbot.chat.visit import Unread, Visit
from whenbot.platforms.events import Reply
from whenbot.schedules.actors import Actor
from whenbot.schedules.audits import Audits, Inquiry
from whenbot.schedules.finding import Finder
from whenbot.schedules.views import NoSuchSchedule

WORDS = re.compile(
    rf"audit(?:\s+(?:log|trail|(?P<person>{SOMEONE}|me)|`?(?P<id>[^\s`]+)`?|[\"“](?P<name>.{{1,60}})[\"”]))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class AuditCommands:
    audits: Audits
    finder: Finder
    asked: Kept[Inquiry]

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        person = await person_of(self.finder, visit.actor, said["person"]) if said["person"] else ""
        try:
            return await self._page(visit, visit.actor, Inquiry(said["id"] or said["name"] or "", person), 1)
        except NoSuchSchedule as missing:
            raise Unread(str(missing)) from None

    async def turn(self, visit: Visit, kept: str, number: int) -> Reply:
        return await self._page(visit, *await self.asked.find(visit, kept), number, kept)

    async def _page(self, visit: Visit, actor: Actor, inquiry: Inquiry, number: int, kept: str = "") -> Reply:
        audit = await self.audits.read(actor, replace(inquiry, offset=(number - 1) * AUDIT_SIZE, limit=AUDIT_SIZE))
        if audit.more and not kept:
            kept = await self.asked.keep(actor, inquiry, visit.now)
        return visit.privately(audit_card(audit, UTC, visit.now, kept, number))
