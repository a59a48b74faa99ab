"""The words and buttons that give schedules another author."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from whenbot.cards import wording
from whenbot.cards.answers import question_card, remark_card
from whenbot.cards.posts import as_post
from whenbot.cards.transfers import handover_card, offer_card, offered_card
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.selections import END, OWNING, PLEASE, SOMEONE, TAG, Shown, name_in, person_of
from whenbot.chat.visit import Unread, Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Reply
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.transfers import Offer, Prospect, Transfers
from whenbot.schedules.views import NoSuchSchedule
from whenbot.store import approvals, deliveries
from whenbot.store.finding import Author, Filter
from whenbot.store.records import Approval

_THEIRS = rf"(?:all\s+(?:of\s+)?)?(?P<whose>(?:{TAG}|[^<>\n]{{1,60}}?){OWNING}|my|his|her|their)\s+schedules"
_HEIR = rf"\s+(?:over\s+)?to\s+(?P<heir>me|myself|{SOMEONE}){END}"
_ONE = rf"(?P<one>{TAG}{OWNING}?|[^<>\n]{{1,60}}?)"
WORDS = (
    re.compile(rf"{PLEASE}(?:transfer|reassign|give|hand(?:\s+over)?|move)\s+{_THEIRS}{_HEIR}", re.IGNORECASE),
    re.compile(rf"{PLEASE}(?:give\s+me|take\s+over)\s+{_THEIRS}{END}", re.IGNORECASE),
    re.compile(rf"{PLEASE}(?:transfer|reassign)\s+{_ONE}{_HEIR}", re.IGNORECASE),
    re.compile(rf"{PLEASE}take\s+over\s+(?:from\s+)?{_ONE}{END}", re.IGNORECASE),
)
_UNNAMED = re.compile(r"(?i)(?:that|this|the|a)\s+(?:person|user|author|leaver|guy)|someone|his|her|their")
_SURELY = re.compile(r"(?i)\b(?:transfer|reassign|take\s+over)\b")
_OFFERED = 9  # authors, beside Never mind


@dataclass(frozen=True)
class Whose:
    authors: list[str]
    heir: str


@dataclass(frozen=True)
class TransferCommands:
    transfers: Transfers
    shown: Kept[Shown]
    offers: Kept[Offer]
    choices: Kept[Whose]

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        actor, finder, words = visit.actor, self.transfers.finder, said.groupdict()
        if (to := words.get("heir") or "me").startswith("@"):
            raise BadInput(f"I can't tell who {to} is. Pick them from the list that opens when you type @.")
        heir, written = await person_of(finder, actor, to), words.get("whose") or said["one"]
        if written.startswith("<") or written.lower() in ("my", "mine"):
            return await self._all(visit, actor, await person_of(finder, actor, written), heir)
        if "one" in words:
            with suppress(NoSuchSchedule):
                return await self.one(visit, written.strip('`"“”'), heir)
        unnamed = _UNNAMED.fullmatch(name_in(written))
        authors = await (self._likely(visit, heir) if unnamed else finder.called(actor, name_in(written)))
        if len(authors) == 1:
            return await self._all(visit, actor, authors[0].id, heir)
        # "Give me today's schedules" is talk, where "transfer Sam's schedules to me" may have the name wrong.
        if authors or written.startswith("@") or ("whose" in words and _SURELY.search(said[0])):
            return await self._ask_whose(visit, authors or await self._likely(visit, heir), heir)
        raise Unread(f"I can't find a schedule or an author called “{written}”. `list` shows the schedules' ids.")

    async def one(self, visit: Visit, reference: str, heir: str) -> Reply:
        return await self._offer(visit, await self.transfers.of_one(visit.actor, reference, heir, visit.now))

    async def choose(self, visit: Visit, question: Approval, position: int) -> Reply:
        actor, whose = await self.choices.open(visit, question)
        if position >= len(whose.authors):
            return Reply(remark_card("All right, nothing is changed."))
        return await self._all(visit, actor, whose.authors[position], whose.heir)

    async def accept(self, visit: Visit, question: Approval, position: int) -> Reply:
        actor, offer = await self.offers.open(visit, question)
        if position:
            card = remark_card("All right, nothing is changed.")
            news = Card(lines=((Mention(Mentioned.PERSON, offer.heir), " would rather not take that over."),))
        else:
            card = news = handover_card(await self.transfers.accept(actor, offer, visit.now), offer.heir)
        if offer.giver != offer.heir:
            whom = offer.platform, offer.workspace, offer.giver
            await self.transfers.database.change(deliveries.tell, *whom, as_post(news), visit.now)
        return Reply(card)

    async def _all(self, visit: Visit, actor: Actor, author: str, heir: str) -> Reply:
        return await self._offer(visit, await self.transfers.of_all(actor, Filter(author=author), heir, visit.now))

    async def _likely(self, visit: Visit, heir: str) -> list[Author]:
        """The authors in the list that they were just shown, or else in the workspace."""
        rights.check_admin(visit.actor, "transfer someone else's schedules")
        shown = await self.shown.latest(visit.actor, visit.now) or Shown()
        for among in dict.fromkeys([shown.filter, Filter()]):
            authors = await self.transfers.finder.authors(visit.actor, replace(among, shared=True))
            if others := [one for one in authors if one.id != heir]:
                return others
        raise BadInput("Nobody else has a schedule here that can be transferred.")

    async def _ask_whose(self, visit: Visit, authors: list[Author], heir: str) -> Reply:
        offered = authors[:_OFFERED]
        question = await self.choices.keep(visit.actor, Whose([one.id for one in offered], heir), visit.now)
        labels = [wording.shorten(one.name, 50) + " (needs an author)" * one.orphaned for one in offered]
        others = " For someone else, say `transfer NAME to me`." if authors[_OFFERED:] else ""
        return visit.privately(question_card(f"Whose schedules?{others}", question, [*labels, "Never mind"]))

    async def _offer(self, visit: Visit, prospect: Prospect) -> Reply:
        offer = prospect.offer
        heir = replace(visit.actor, id=offer.heir, workspace=offer.workspace)
        question = self.offers.question(heir, offer, visit.now)
        card, by_dm = offer_card(prospect, question.id, visit.now), offer.giver != offer.heir

        def ask(connection: Connection) -> None:
            approvals.add(connection, question)
            if by_dm:
                deliveries.tell(connection, offer.platform, offer.workspace, offer.heir, as_post(card), visit.now)

        if prospect.schedules:
            await self.transfers.database.change(ask)
        return visit.privately(offered_card(prospect) if by_dm and prospect.schedules else card)
