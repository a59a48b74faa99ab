"""The words that manage schedules. Anything else is a request for a new one."""

import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from whenbot.cards.answers import help_card
from whenbot.cards.home import home_buttons
from whenbot.cards.keeping import result_card
from whenbot.cards.lists import HISTORY_SIZE, PAGE_SIZE, history_card, list_card
from whenbot.cards.schedule import schedule_card
from whenbot.chat.forms import Forms
from whenbot.chat.pending import Pending
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Unread, Visit
from whenbot.chat.zones import Zones
from whenbot.config.errors import BadInput
from whenbot.platforms.directory import personal_workspace
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules import overview
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import unclear
from whenbot.schedules.rights import Act
from whenbot.schedules.views import NoSuchSchedule
from whenbot.store.database import Database
from whenbot.timing import Question, read_until

Answerer = Callable[[Visit, re.Match[str], Pending], Awaitable[Reply]]

_ACTS = {"show": Act.VIEW, "delete": Act.CANCEL, "copy": Act.DUPLICATE} | {
    str(act): act
    for act in (Act.RUN, Act.PREVIEW, Act.PAUSE, Act.RESUME, Act.CANCEL, Act.STOP, Act.SKIP, Act.UNDO, Act.DUPLICATE)
}
_NEWS = {Act.RUN: "Running now", Act.RESUME: "Resumed", Act.STOP: "Stopped the run"}
_NEWS |= {Act.PREVIEW: "Previewing. The result comes by DM", Act.SKIP: "Skipped", Act.UNDO: "Restored"}
_NEWS[Act.DUPLICATE] = "Copied, and paused until you resume it"
_UNTIL = re.compile(r"(?is)(?P<reference>.{1,80}?)\s+(?P<until>(?:until|till|through|thru|for)\s.*)")
_NEXT = re.compile(r"(?i)^(?:the )?next (?:(?:one |time |run )?of )?|(?:^|\s+)next$")
ON_ONE = {*_ACTS, "edit", "result"}
_AN_ID = re.compile(r"[b-df-hj-np-tv-z2-9]{4,8}", re.IGNORECASE)


class Commands:
    def __init__(
        self,
        database: Database,
        operations: Operations,
        scheduling: Scheduling,
        forms: Forms,
        others: Mapping[re.Pattern[str], Answerer],
        on_list: Callable[[Visit], Awaitable[None]],
    ) -> None:
        """`others` are the commands that are about something other than one schedule, each by its whole wording."""
        self._database = database
        self._operations = operations
        self._scheduling = scheduling
        self._zones = Zones(database, scheduling)
        self._forms = forms
        self._others = others
        self._on_list = on_list

    def knows(self, text: str) -> bool:
        ours = _first_word(text)[0].lower() in {*ON_ONE, "help", "list", "history", "timezone"}
        return ours or any(words.fullmatch(text) for words in self._others)

    async def answer(self, visit: Visit, pending: Pending) -> Reply:
        for words, answer in self._others.items():
            if said := words.fullmatch(pending.text):
                return await answer(visit, said, pending)
        word, rest = _first_word(pending.text)
        try:
            return await self._answer(visit, pending, word.lower(), rest)
        except NoSuchSchedule as missing:
            # "cancel my standup" is talk, where "cancel k7m2pq" is a mistyped id.
            raise (missing if _AN_ID.fullmatch(_bare(_first_word(rest)[0])) else Unread(str(missing))) from None

    async def _answer(self, visit: Visit, pending: Pending, word: str, rest: str) -> Reply:
        if word in ("", "help") and not rest:
            return Reply(help_card())
        if word == "list":
            return await self._list(visit, rest.lower().split())
        if word == "history":
            return await self._history(visit, rest)
        if word == "timezone":
            return await self._zones.answer(visit, rest)
        if word == "skip":
            rest = _NEXT.sub("", rest)
        if word in ON_ONE and not rest:
            raise BadInput(f"Which one? Give its id, as in `{word} k7m2pq`. `list` shows the ids.")
        if word == "pause" and (said := _UNTIL.fullmatch(rest)) and not await self._is_named(visit, rest):
            return await self._pause_until(visit, _bare(said["reference"]), said["until"])
        if word in _ACTS and (words := _first_word(rest))[1] and _AN_ID.fullmatch(id := _bare(words[0])):
            unread = BadInput(f"I can't tell what “{words[1][:40]}” means there. This works: `{word} {id}`.")
            if not await self._is_named(visit, rest):
                raise unread
        if word in _ACTS:
            return await self.act(visit, _ACTS[word], _bare(rest))
        if word == "result":
            view, run = await self._operations.views.latest_result(visit.actor, _bare(rest))
            return visit.privately(result_card(view.schedule, run, visit.now))
        if word == "edit":
            reference, change = _first_word(rest)
            if not (change or visit.files):
                return await self._forms.open(visit, _bare(reference))
            return await self._scheduling.edit(visit, _bare(reference), replace(pending, text=change))
        if await self._zones.is_awaited(visit, pending.text):
            return await self._zones.answer(visit, pending.text)
        return await self._scheduling.request(visit, pending)

    async def act(self, visit: Visit, act: Act, reference: str, until: datetime | None = None) -> Reply:
        view = await self._operations.apply(visit.actor, act, reference, visit.now, until)
        return visit.reply(schedule_card(view, visit.now, _NEWS.get(act, "")), [view])

    async def page(self, visit: Visit, number: int, ended: bool) -> Reply:
        page = await self._operations.views.page(visit.actor, number, PAGE_SIZE, ended)
        await self._on_list(visit)
        attention = await overview.attention(self._database, self._operations.views, visit.actor, visit.now, 1)
        undelivered = attention.undelivered
        card = list_card(page, ended, visit.now, undelivered)
        card = replace(card, buttons=card.buttons + home_buttons(attention, visit.actor.is_owner))
        if visit.actor.workspace == personal_workspace(visit.actor.id):
            card = replace(
                card, lines=(*card.lines, ("What you scheduled in a server is listed when you ask me there.",))
            )
        reply = visit.reply(card, page.views)
        return replace(reply, placement=Placement.PRIVATE) if undelivered and visit.actor.in_public else reply

    async def _is_named(self, visit: Visit, words: str) -> bool:
        """A name may have "for" in it."""
        with suppress(NoSuchSchedule):
            return bool(await self._operations.views.find(visit.actor, _bare(words), Act.PAUSE))
        return False

    async def _pause_until(self, visit: Visit, reference: str, words: str) -> Reply:
        view, actor = await self._operations.views.find(visit.actor, reference, Act.PAUSE)
        viewpoint = actor.viewpoint(visit.now)
        until = read_until(words, replace(viewpoint, zone=viewpoint.zone or view.schedule.zone))
        if isinstance(until, Question):
            raise unclear(until)
        return await self.act(visit, Act.PAUSE, view.schedule.id, until)

    async def _list(self, visit: Visit, words: list[str]) -> Reply:
        numbers = [int(word) for word in words if word.isdecimal() and len(word) < 7]
        if len(numbers) != len([word for word in words if word not in ("all", "page")]):
            raise Unread("I can show `list`, a later page with `list 2`, or ended schedules too with `list all`.")
        return await self.page(visit, numbers[0] if numbers else 1, ended="all" in words)

    async def _history(self, visit: Visit, words: str) -> Reply:
        reference, everything = re.subn(r"(?i)(^|\s+)all$", "", words)
        history = await self._operations.views.history(visit.actor, _bare(reference), HISTORY_SIZE, not everything)
        card = history_card(history, visit.now)
        # A run may be from before its schedule was moved out of a private place.
        if any(id != visit.actor.channel for past in history.runs for id in (past.run.circle or "").split()):
            return visit.privately(card)
        return visit.reply(card, history.views.values())


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = *text.split(maxsplit=1), "", ""
    return first, rest


def _bare(reference: str) -> str:
    """An id that is copied from a card brings its backticks along, and Discord may send a suggestion's whole label."""
    first, dot, _ = reference.partition(" · ")
    return (first if dot and _AN_ID.fullmatch(first) else reference).strip('`"“”:')
