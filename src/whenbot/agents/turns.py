"""One turn, from its context to its routes. The kinds differ only in the work between."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from pydantic import BaseModel, JsonValue

from whenbot.agents.delegation import Delegation
from whenbot.agents.routines import Heartbeat
from whenbot.agents.spending import Meter, TurnFailed
from whenbot.agents.thinking import RESULT_CHARACTERS, Libraries, Thinker, Thought
from whenbot.cards import wording
from whenbot.config.model import model_of
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules.decisions import RESULT as HELD
from whenbot.schedules.decisions import Decision
from whenbot.store.options import RESULT, Step
from whenbot.store.states import Phase
from whenbot.tools.catalogue import ASK_AGENT
from whenbot.tools.flows import run_flow
from whenbot.tools.journal import Entry, Journal, State
from whenbot.tools.reach import Reach, called
from whenbot.tools.steps import NeedsApproval, Steps
from whenbot.tools.tool import Effect, Tool
from whenbot.tools.toolbox import Opened, Toolbox

RESULT_LIMIT = 40_000


class Progress(BaseModel):
    """All that is needed to go on with a turn in another process."""

    thought: Thought = Thought()
    journal: Journal = Journal()


@dataclass
class Turn:
    """One attempt at a run."""

    meter: Meter
    store: Callable[[str, bool], Awaitable[None]]  # its progress, and whether it has acted
    preview: bool
    circle: str | None = None  # once its schedule is known
    progress: Progress = field(default_factory=Progress)
    decisions: dict[str, Decision | None] = field(default_factory=dict)
    dumps_dialogue: Callable[[], str] | None = None
    enter: Callable[[Phase], Awaitable[None]] = lambda phase: asyncio.sleep(0)

    def dumps(self) -> str:
        if self.dumps_dialogue:
            self.progress.thought.dialogue = self.dumps_dialogue()
        return self.progress.model_dump_json()

    async def keep(self) -> None:
        await self.store(self.dumps(), self.progress.journal.may_have_acted)


@dataclass(frozen=True)
class Errand:
    reach: Reach
    brief: str
    text: str
    earlier: Sequence[tuple[str, bool]] = ()  # each with whether the agent wrote it
    own_tools: Sequence[Tool] = ()  # beside the toolbox's; they need no approval
    slot: datetime | None = None  # in the schedule's zone
    findings: str | None = None  # of its gate
    words: str | None = None  # the result itself, where there is no work to do
    standing: Mapping[str, str] | None = None  # a routine's alerts; None for any other kind


@dataclass(frozen=True)
class Product:
    text: str  # empty if it stayed quiet
    journal: Journal
    withheld: Decision | None = None  # a held result was denied, or put off until too late
    troubles: Sequence[str] = ()  # of routes


@dataclass(frozen=True)
class Agents:
    settings: Settings
    toolbox: Toolbox
    libraries: Libraries = field(default_factory=Libraries)

    async def take_turn(self, adapter: Adapter | None, turn: Turn, errand: Errand) -> Product:
        """Raises `NeedsApproval` when it must wait, and goes on from there when given the same progress again."""
        reach, journal = errand.reach, turn.progress.journal
        async with self.toolbox.opened(adapter, reach, journal) as opened:
            delegation = Delegation(self.settings, self.libraries, self.toolbox, adapter, reach, journal, turn.meter)
            everything = opened.tools | {ASK_AGENT: delegation.ask_tool()}
            owners = Steps(everything, self.toolbox.secrets, journal, turn.keep, (), turn.decisions, turn.preview)
            if errand.words is not None:
                text = errand.words
            elif reach.options.flow:
                steps = replace(owners, tools=opened.tools, allowed={*filter(opened.selection.allows, opened.tools)})
                text = await run_flow(reach.options.flow, steps, errand.slot or reach.now, errand.findings)
            else:
                text = await self._think(turn, errand, opened, delegation, owners)
            if reach.options.hold and not turn.preview and (text or journal.messages):
                if HELD not in turn.decisions:
                    raise NeedsApproval({HELD: wording.with_messages(text, journal.messages)})
                if (decision := turn.decisions[HELD]) is not Decision.APPROVE:
                    return Product(text, journal, decision or Decision.LATER)
            routes = [Step.model_validate(_filled(step.model_dump(), text)) for step in reach.options.routes if text]
            routed = await owners.take(_keyed("route", routes), agreed=True, together=True)
            failed = [f"Its route to {one.step.tool} failed. {one.text}" for one in routed if one.state is State.FAILED]
            return Product(text, journal, troubles=failed)

    async def _think(self, turn: Turn, errand: Errand, opened: Opened, delegation: Delegation, owners: Steps) -> str:
        reach, journal = errand.reach, turn.progress.journal
        thinker = await self._thinker(turn, errand, opened, delegation, owners)
        context = await owners.take(_keyed("context", reach.options.context), agreed=True, together=True)
        if not thinker.dialogue.history:
            found = [f"The check that woke this run gave this material:\n{errand.findings}"] if errand.findings else []
            thinker.begin(errand.earlier, "\n\n".join([errand.text, *found, *map(_as_context, context)]))
        if errand.standing is None:
            reply = await thinker.reply()
        else:
            reply = await Heartbeat(thinker, reach.options.actions, errand.standing, turn.enter).beat()
        # A conversation's own tools show a card, which may be all that there is to say.
        shown = {tool.name for tool in errand.own_tools if tool.effect is Effect.ACTS}
        said = any(one.step.tool in shown and one.state is State.DONE for one in journal.entries.values())
        if not (reply or said or journal.quiet or journal.messages):
            raise TurnFailed("The model's reply was empty.")
        return reply and _with_notes(reply, _notes(reach, turn.progress, opened, context))

    async def _thinker(
        self, turn: Turn, errand: Errand, opened: Opened, delegation: Delegation, owners: Steps
    ) -> Thinker:
        selection, tools = opened.selection, opened.offered
        choice = model_of(self.settings, selection.options.agent)
        searches = choice.searches_the_web and selection.offers("web_search")
        if selection.offers("delegate_tasks"):
            tools["delegate_tasks"] = delegation.delegate_tool(dict(tools), searches)
        own = {tool.name: tool for tool in errand.own_tools}
        steps = replace(owners, tools=tools | own, allowed={*filter(selection.allows, tools), *own})
        dialogue = (await self.libraries.get(choice)).dialogue(turn.progress.thought.dialogue)
        turn.dumps_dialogue, turn.meter.limits = dialogue.dumps, selection.agent.limits
        return Thinker(selection.agent, dialogue, errand.brief, steps, turn.meter, searches, turn.progress.thought)


def _keyed(stage: str, steps: Sequence[Step]) -> dict[str, Step]:
    return {f"{stage}.{position}": step for position, step in enumerate(steps)}


def _as_context(entry: Entry) -> str:
    about = entry.step.model_dump_json()
    said = {State.DONE: "gave this material", State.FAILED: "failed"}.get(entry.state, "was not taken")
    return f"Before this run, the step {about} {said}:\n{entry.text[: RESULT_CHARACTERS // 4]}"


def _filled(value: JsonValue, result: str) -> JsonValue:
    """The result stays one value, whatever is in it."""
    match value:
        case str():
            return value.replace(RESULT, result)
        case list():
            return [_filled(item, result) for item in value]
        case dict():
            return {key: _filled(item, result) for key, item in value.items()}
    return value


def _notes(reach: Reach, progress: Progress, opened: Opened, context: Sequence[Entry]) -> list[str]:
    """What a reader could not tell from the reply itself."""
    journal, thought = progress.journal, progress.thought
    notes = [f"The reading of {called(one)} was cut short." for one in reach.sources if one.id in journal.cut_short]
    # A gate has given it the news, and a routine looks where it sees fit.
    if reach.unattended and not reach.options.gate and journal.plan is None:
        unread = [one for one in reach.sources if one.id not in journal.was_read and not one.is_person]
        notes += [f"{called(one)} was not read for this." for one in unread]
    notes += [f"The context from {one.step.tool} could not be had." for one in context if one.state is State.FAILED]
    notes += [f"The tools of {server} were not available." for server in opened.unavailable]
    if len(thought.reply or "") > RESULT_LIMIT or not thought.whole:
        notes.append("The reply was too long, and is cut off.")
    return notes


def _with_notes(reply: str, notes: list[str]) -> str:
    reply = reply[:RESULT_LIMIT]
    if not notes:
        return reply
    closing = "\n```" if reply.count("```") % 2 else ""
    return f"{reply}{closing}\n\n*{' '.join(notes)}*"
