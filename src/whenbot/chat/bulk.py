"""The words that pause or resume many schedules. Nothing is done until it is confirmed."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from whenbot.cards.answers import remark_card
from whenbot.cards.finding import plan_card, tally_card
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.selections import END, PLEASE, TERMS, Shown, filter_of
from whenbot.chat.visit import Visit
from whenbot.platforms.cards import Line, Moment
from whenbot.platforms.events import Reply
from whenbot.schedules.bulk import Bulk
from whenbot.schedules.rights import Act
from whenbot.store.finding import Filter
from whenbot.store.records import Approval
from whenbot.store.states import LIVE
from whenbot.timing import Question, Viewpoint, find_zone, format_instant, read_until

_SHOWN = r"(?:all\s+(?:of\s+)?)?(?:them|those|these)(?:\s+all)?|(?:it|that|this)\s+all|all\s+(?:of\s+)?(?:it|that|this)"
WORDS = re.compile(
    rf"{PLEASE}(?:(?P<pause>pause)|resume|unpause)\s+(?:(?P<shown>{_SHOWN})|(?P<terms>{TERMS}|all))"
    rf"(?(pause)(?:\s+(?P<until>(?:until|till|til|through|for)\s.{{1,100}}?))?|(?:\s+again)?){END}",
    re.IGNORECASE,
)
_MOST_READINGS = 8


@dataclass(frozen=True)
class Agreed:
    act: Act
    ids: list[str]
    filter: Filter
    untils: list[Moment]  # one for each reading of when the pause ends


@dataclass(frozen=True)
class BulkCommands:
    bulk: Bulk
    shown: Kept[Shown]
    asked: Kept[Agreed]

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        actor, act = visit.actor, Act.PAUSE if said["pause"] else Act.RESUME
        if said["shown"]:
            meant = await self.shown.latest(actor, visit.now) or Shown()
            filter, only = replace(meant.filter, statuses=LIVE) if act is Act.RESUME else meant.filter, meant.only
        else:
            filter, only = await filter_of(self.bulk.finder, actor, said["terms"], Filter()), None
        untils = []
        if said["until"]:
            viewpoint = actor.viewpoint(visit.now)
            zone = viewpoint.zone or find_zone("UTC")
            untils = [Moment(at, format_instant(at, zone, visit.now)) for at in _readings(said["until"], viewpoint)]
        plan = await self.bulk.plan(actor, act, filter, max((one.at for one in untils), default=None), only)
        await self.shown.keep(actor, Shown(filter, only), visit.now)
        question = await self.asked.keep(actor, Agreed(act, plan.tally.done, filter, untils), visit.now)
        return visit.privately(plan_card(actor, act, plan, filter, untils, question))

    async def confirm(self, visit: Visit, question: Approval, position: int) -> Reply:
        actor, agreed = await self.asked.open(visit, question)
        if position >= max(len(agreed.untils), 1):
            return Reply(remark_card("All right, nothing is changed."))
        if agreed.act is Act.RESUME:
            tally = await self.bulk.resume(actor, agreed.ids, visit.now, agreed.filter)
            card = tally_card("Resumed", tally, ("Each goes on from its next time.",))
        else:
            until = agreed.untils[position] if agreed.untils else None
            tally = await self.bulk.pause(actor, agreed.ids, visit.now, until.at if until else None)
            end: Line = ("They start again on ", until, ".") if until else ("Nothing is sent until they are resumed.",)
            card = tally_card("Paused", tally, end)
        await self.shown.keep(actor, Shown(replace(agreed.filter, statuses=LIVE), tuple(tally.done)), visit.now)
        return Reply(card)


def _readings(words: str, viewpoint: Viewpoint) -> list[datetime]:
    if not isinstance(read := read_until(words, viewpoint), Question):
        return [read]
    answered = (replace(viewpoint, answers=(*viewpoint.answers, choice.answer)) for choice in read.choices)
    return list(dict.fromkeys(at for one in answered for at in _readings(words, one)))[:_MOST_READINGS]
