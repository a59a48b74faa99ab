"""The words that erase a person. Nothing is done until it is confirmed."""

import re
from dataclasses import dataclass

from whenbot.cards.administration import erased_card, erasing_card
from whenbot.cards.answers import remark_card
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.selections import END, OWNING, PLEASE, SOMEONE, person_of
from whenbot.chat.visit import Visit
from whenbot.platforms.events import Reply
from whenbot.schedules.erasure import Erasure
from whenbot.schedules.finding import Finder
from whenbot.store.records import Approval

WORDS = re.compile(
    rf"{PLEASE}erase\s+(?:(?P<person>{SOMEONE}|me)|(?:all\s+)?(?P<whose>(?:{SOMEONE}|[\w.-]+){OWNING}|my)\s+data){END}",
    re.IGNORECASE,
)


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
