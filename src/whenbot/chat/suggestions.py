"""What is offered while a command is typed: schedules, zones, agents, and how its time will be read."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from whenbot.cards import wording
from whenbot.chat.commands import ON_ONE
from whenbot.chat.visit import Visit
from whenbot.config.errors import WhenbotError
from whenbot.config.settings import Settings
from whenbot.platforms.events import Suggestion
from whenbot.schedules import rights
from whenbot.schedules.clauses import take_clauses
from whenbot.schedules.finding import Finder
from whenbot.schedules.rights import Act
from whenbot.store.finding import Filter
from whenbot.store.states import LIVE, Status
from whenbot.timing import Question, Rule, Viewpoint, format_instant, read_change, read_request, zones_like

_MOST, _LONGEST = 25, 100
_OPENINGS = ("list", "week", "new", "history", "settings", "help")
_STATUSES: dict[str, tuple[Status, ...]] = {"undo": (Status.CANCELLED,), "resume": (Status.PAUSED,)}
_AGENT = re.compile(r"(?i)(?<!\w)agent\s+(?P<begun>[\w-]*)$")


@dataclass(frozen=True)
class Suggestions:
    settings: Settings
    finder: Finder

    async def offer(self, visit: Visit, text: str) -> tuple[Suggestion, ...]:
        """Choosing one replaces the whole command, so a long one is offered nothing that would cut it short."""
        rights.admit(visit.actor)
        found = await self._offers(visit, text.lstrip()) if len(text) <= _LONGEST else ()
        offers = (Suggestion(wording.shorten(label, _LONGEST), whole) for label, whole in found)
        return tuple(one for one in offers if len(one.text) <= _LONGEST)[:_MOST]

    async def _offers(self, visit: Visit, text: str) -> Iterable[tuple[str, str]]:
        actor, (word, gap, rest) = visit.actor, text.partition(" ")
        word = word.lower()
        if not text:
            return [(one, one) for one in _OPENINGS]
        if word == "timezone":
            return [(f"timezone {name}",) * 2 for name in zones_like(rest, _MOST)]
        if actor.uses_agents and (said := _AGENT.search(text)):
            names = [name for name in self.settings.definitions.agent_names if name.startswith(said["begun"].lower())]
            return [(text[: said.start("begun")] + name,) * 2 for name in names]
        viewpoint = actor.viewpoint(visit.now)
        reference, _, change = rest.strip().partition(" ")
        if word == "edit" and change:
            with suppress(WhenbotError):
                current = (await self.finder.views.find(actor, reference, Act.EDIT))[0].schedule.rule
                read = read_change(change, viewpoint, current)
                return _reading(read if isinstance(read, Question) else read.rule, viewpoint, text)
            return ()
        if gap and word in (*ON_ONE, "history"):
            statuses = _STATUSES.get(word, LIVE)
            page = await self.finder.page(actor, Filter(statuses=statuses, words=tuple(rest.split()), limit=_MOST))
            found = [view.schedule for view in page.views if view.readable]
            return [(f"{word} {one.id} · {wording.gist(one)} · {one.status}", f"{word} {one.id}") for one in found]
        return _reading(_time_of(text, viewpoint), viewpoint, text)


def _time_of(request: str, viewpoint: Viewpoint) -> Rule | Question | None:
    # Its text may be yet to come, or its quote still open.
    for whole in (request, f'{request}"', f'{request} "…"', f"{request} …"):
        with suppress(WhenbotError):
            read = read_request(take_clauses(whole)[0], viewpoint)
            return read if isinstance(read, Question) else read.rule
    return None


def _reading(read: Rule | Question | None, viewpoint: Viewpoint, text: str) -> list[tuple[str, str]]:
    if isinstance(read, Question):
        return [(f"→ {' or '.join(choice.label for choice in read.choices)}? I will ask", text)]
    if read is None or (slot := read.next_after(viewpoint.now)) is None:
        return []
    first = format_instant(slot, read.zone, viewpoint.now, clock24=viewpoint.clock24)
    return [(f"→ {first} ({read.zone_name})" + (f", {read.describe()}" if read.repeats else ""), text)]
