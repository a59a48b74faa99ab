"""The words that read the audit trail, and that erase a person."""

import re
from dataclasses import dataclass, replace
from datetime import UTC

from whenbot.cards.administration import AUDIT_SIZE, audit_card, erased_card, erasing_card
from whenbot.cards.answers import remark_card
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.selections import END, OWNING, PLEASE, TAG, person_of
from whenbot.chat.visit import Unread, Visit
from whenbot.platforms.events import Reply
from whenbot.schedules.actors import Actor
from whenbot.schedules.audits import Audits, Inquiry
from whenbot.schedules.erasure import Erasure
from whenbot.schedules.finding import Finder
from whenbot.schedules.views import NoSuchSchedule
from whenbot.store.records import Approval

_PERSON = rf"{TAG}|@[\w.-]+"
AUDIT = re.compile(
    rf"audit(?:\s+(?:log|trail|(?P<person>{_PERSON}|me)|`?(?P<id>[^\s`]+)`?|[\"“](?P<name>.{{1,60}})[\"”]))?",
    re.IGNORECASE,
)
ERASE = re.compile(
    rf"{PLEASE}erase\s+(?:(?P<person>{_PERSON}|me)|(?:all\s+)?(?P<whose>(?:{_PERSON}|[\w.-]+){OWNING}|my)\s+data){END}",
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


@dataclass(frozen=True)
class EraseCommand:
    erasure: Erasure
    finder: Finder
    asked: Kept[str]

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        actor = visit.actor
        person = await person_of(self.finder, actor, said["person"] or said["whose"])
        extent = await self.erasure.extent(actor, actor.platform, person)
        return visit.privately(erasing_card(extent, await self.asked.keep(actor, person, visit.now)))

    async def confirm(self, visit: Visit, question: Approval, position: int) -> Reply:
        if position:
            return Reply(remark_card("All right, nothing is erased."))
        actor, person = await self.asked.open(visit, question)
        return Reply(erased_card(await self.erasure.erase(actor, actor.platform, person, visit.now)))
