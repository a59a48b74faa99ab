"""The words that find schedules, and that ask why one did not go out."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from whenbot.cards.finding import PAGE_SIZE, found_card, which_card
from whenbot.cards.lists import HISTORY_SIZE, history_card
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.selections import CHANNEL, END, PLEASE, TAG, TERMS, filter_of
from whenbot.chat.visit import Unread, Visit
from whenbot.platforms.events import Reply
from whenbot.schedules.actors import Actor
from whenbot.schedules.finding import Finder, words_in
from whenbot.schedules.views import NoSuchSchedule
from whenbot.store.finding import Filter
from whenbot.store.states import LIVE, Status

_GOES = (
    r"\s+(?:posts|runs|fires|goes\s+out|(?:gets|is\s+being)\s+(?:posted|sent)|do\s+you\s+(?:post|send))"
    r"|(?:['’]?s|\s+is|\s+are)\s+(?:scheduled|posting|running)"
)
# "Show me the messages in #eng" is for the agent.
_SHOW = r"show\s+me(?=.{0,200}\b(?:schedule[sd]|reminders|prompts|routines|flows|paused)\b)"
LIST = re.compile(
    rf"{PLEASE}(?:(?:list|{_SHOW})\s+(?P<terms>{TERMS})(?:\s+(?:page\s+)?(?P<page>\d{{1,6}}))?"
    rf"|(?:what|which)(?P<asked>(?:\s+(?:schedules|messages|prompts|reminders)(?:\s+(?:are|post|run|go)|{_GOES})|{_GOES})"
    rf"\s+(?:(?:in|to|for|on)\s+)?{CHANNEL}"
    r"|(?:['’]?s|\s+is|\s+(?:schedules\s+)?are)\s+paused"
    rf"|\s+(?:has|did)\s+{TAG}\s+scheduled?)){END}",
    re.IGNORECASE,
)
SEARCH = re.compile(r"search\s+(?:for\s+)?(?P<words>[^\n]{1,200})", re.IGNORECASE)
_FAILING = (
    r"(?:go(?:ne|ing)?\s+out|(?:get\s+|been\s+)?(?:sent|posted|delivered)(?:\s+out)?|send(?:ing)?|post(?:ing)?"
    r"|run(?:ning)?|fir(?:ed?|ing)|arriv(?:ed?|ing)|show(?:\s+up)?|come|happen|work(?:ing)?)"
)
_WHEN = r"(?:\s+(?:on|in|at|last|this|today|yesterday)\b[^?\n]{0,40})?"
WHY = re.compile(
    r"why\s+(?:did|has|was|is|does)"
    rf"(?:n['’]?t\s+(?P<a>.{{1,80}}?)\s+{_FAILING}|\s+(?P<b>.{{1,80}}?)\s+(?:not\s+{_FAILING}|fail|stop(?:ped)?|paused))"
    rf"{_WHEN}{END}|(?:what\s+happened\s+to|why\s+was\s+there\s+no)\s+(?P<c>.{{1,80}}?){_WHEN}{END}",
    re.IGNORECASE,
)
_NAMES_NOTHING = re.compile(
    r"(?:the|my|our|your|an?|this|that|it|last|to|for|about|in|of|today|yesterday|tonight|morning|night|week"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|daily|weekly|monthly|\d+(?::\d\d)?[ap]m"
    r"|scheduled?|reminder|message|post|prompt|job)(?:['’]s)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FindingCommands:
    finder: Finder
    shown: Kept[Filter]
    scheduling: Scheduling

    async def list(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        words = said["terms"] or said["asked"]
        base = Filter(statuses=tuple(Status) if words.lower().split()[-1] == "all" else LIVE)
        filter = await filter_of(self.finder, visit.actor, words, base)
        return await self._page(visit, visit.actor, filter, int(said["page"] or 1))

    async def search(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        filter = Filter(words=words_in(said["words"]))
        if filter.words and (await self.finder.page(visit.actor, replace(filter, limit=1))).total:
            return await self._page(visit, visit.actor, filter, 1)
        # "search the news for us every Monday" is a request.
        if len(filter.words) > 3:
            with suppress(Unread):
                return await self.scheduling.request(visit, pending)
        raise Unread(f"I found no schedule that you can read with “{said['words'][:80]}” in its name or text.")

    async def turn(self, visit: Visit, kept: str, number: int) -> Reply:
        actor, filter = await self.shown.find(visit, kept)
        return await self._page(visit, actor, filter, number)

    async def why(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        called = (said["a"] or said["b"] or said["c"]).strip('`"“” ')
        words = tuple(word for word in words_in(called) if not _NAMES_NOTHING.fullmatch(word))
        for reference in dict.fromkeys([called, " ".join(words)] if words else []):
            with suppress(NoSuchSchedule):
                return await self.history(visit, reference)
        shown = await self.shown.latest(visit.actor, visit.now) or Filter()
        # The likeliest first: among those that they were just looking at, and then among those that are live.
        for among in dict.fromkeys([shown, Filter(), Filter(statuses=tuple(Status))] if words else []):
            page = await self.finder.page(visit.actor, replace(among, words=words, limit=PAGE_SIZE))
            if len(page.views) == 1:
                return await self.history(visit, page.views[0].schedule.id)
            if page.views:
                return visit.privately(which_card(page, visit.now))
        raise Unread("I can't tell which schedule that is. `list all` shows their ids, and `history ID` says why.")

    async def history(self, visit: Visit, reference: str) -> Reply:
        history = await self.finder.views.history(visit.actor, reference, HISTORY_SIZE, folded=True)
        return visit.privately(history_card(history, visit.now))

    async def _page(self, visit: Visit, actor: Actor, filter: Filter, number: int) -> Reply:
        """Even a count may say something of a private channel, so the answer is private."""
        page = await self.finder.page(actor, replace(filter, offset=max(number - 1, 0) * PAGE_SIZE, limit=PAGE_SIZE))
        kept = await self.shown.keep(actor, filter, visit.now)
        return visit.privately(found_card(actor, page, filter, visit.now, kept))
