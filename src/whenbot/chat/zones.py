"""The word by which a person gives their time zone, which also finishes a request that was waiting for it."""

from dataclasses import dataclass, replace

from whenbot.cards.answers import remark_card
from whenbot.chat.pending import from_approval
from whenbot.chat.preferences import remember
from whenbot.chat.questions import WHICH_ZONE
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.events import Placement, Reply
from whenbot.store import approvals
from whenbot.store.database import Database
from whenbot.store.records import Approval
from whenbot.timing import find_zone, format_instant, zone_name


@dataclass(frozen=True)
class Zones:
    database: Database
    scheduling: Scheduling

    async def answer(self, visit: Visit, written: str) -> Reply:
        if written:
            await remember(self.database, visit, zone=zone_name(find_zone(written)))
            waiting = await self._waiting(visit)
            if waiting is not None and await self.database.write(approvals.answer, waiting.id, written, visit.now):
                reply = await self.scheduling.take_up(visit, waiting.workspace, from_approval(waiting)[0])
                return replace(reply, placement=Placement.PRIVATE) if visit.actor.in_public else reply
        if (zone := visit.actor.viewpoint(visit.now).zone) is None:
            return Reply(remark_card("I don't know your time zone yet. Tell me your city: `timezone Toronto`."))
        clock = format_instant(visit.now.replace(second=0, microsecond=0), zone, visit.now)
        kept = " Schedules that you already have keep their own." if written else " To change it: `timezone Toronto`."
        return Reply(remark_card(f"Your time zone is {zone_name(zone)}, where it is now {clock}.{kept}"))

    async def is_awaited(self, visit: Visit, text: str) -> bool:
        """Someone who has just been asked for their zone may well answer with the city alone."""
        return _is_zone(text) and await self._waiting(visit) is not None

    async def _waiting(self, visit: Visit) -> Approval | None:
        actor = visit.actor
        return await self.database.read(approvals.newest_open, actor.platform, actor.id, WHICH_ZONE.subject, visit.now)


def _is_zone(text: str) -> bool:
    try:
        return len(text) < 40 and bool(find_zone(text))
    except BadInput:
        return False
