"""The loop of one agent: ask the model, take the steps that it calls for, and ask again until it replies."""

import asyncio
import gc
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pydantic import BaseModel

from whenbot.agents.answers import SEARCHES, Answer
from whenbot.agents.spending import ASSUMED_PRICE, Meter, TurnFailed
from whenbot.config.definitions import AgentDefinition
from whenbot.config.model import ModelChoice
from whenbot.store.options import Step
from whenbot.tools.journal import State
from whenbot.tools.steps import Steps

if TYPE_CHECKING:
    from whenbot.agents.library import Dialogue, Library

RESULT_CHARACTERS = 100_000  # of one tool's result
_CALLS = 50  # in one answer
_SEARCH_TOKENS, _SEARCH_FEE = 8_000, 0.01  # reserved for each


class Thought(BaseModel):
    """Where the loop has got to."""

    dialogue: str = ""
    requests: int = 0
    size: int = 0  # of the next request, in tokens
    calls: tuple[Step, ...] = ()  # that have no results yet
    reply: str | None = None
    whole: bool = True


@dataclass
class Libraries:
    """Loads the model library on first need, off the event loop, and once however many turns wait for it."""

    _loaded: dict[ModelChoice, "Library"] = field(default_factory=dict)
    _loading: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def get(self, choice: ModelChoice) -> "Library":
        async with self._loading:
            if choice not in self._loaded:
                self._loaded[choice] = await asyncio.to_thread(_load, choice)
        return self._loaded[choice]


def _load(choice: ModelChoice) -> "Library":
    first = "whenbot.agents.library" not in sys.modules
    from whenbot.agents.library import Library

    library = Library(choice)
    if first:
        # Its objects live for ever, and each full collection of them would stop every post for half a second.
        gc.freeze()
    return library


@dataclass
class Thinker:
    agent: AgentDefinition
    dialogue: "Dialogue"
    brief: str
    steps: Steps
    meter: Meter
    searches: bool
    thought: Thought = field(default_factory=Thought)

    def begin(self, earlier: Sequence[tuple[str, bool]], text: str) -> None:
        """`earlier` are texts, each with whether the agent wrote it."""
        for said, by_bot in (*earlier, (text, False)):
            self.dialogue.add(said, by_bot)
        tools = json.dumps([(tool.description, tool.parameters) for tool in self.steps.tools.values()])
        self.thought.size = tokens_in(self.brief, tools, text, *(said for said, _ in earlier))

    def go_on(self, text: str) -> None:
        """After a reply that was not the end."""
        self.dialogue.add(text)
        self.thought.reply = None

    async def reply(self, until: Callable[[], bool] = lambda: False) -> str:
        """Empty if it chose to stay quiet; or if `until` came true, and then it can be asked to go on."""
        thought, journal = self.thought, self.steps.journal
        while thought.reply is None:
            if thought.calls:
                entries = await self.steps.take({f"{thought.requests}.{n}": one for n, one in enumerate(thought.calls)})
                results = [(_bounded(one.text), one.state is not State.FAILED) for one in entries]
                self.dialogue.add_results(results)
                thought.calls, thought.size = (), thought.size + tokens_in(*(text for text, _ in results))
            if until():
                return ""
            if journal.quiet is not None:
                thought.reply = ""
            else:
                self._take_in(await self._ask())
        return thought.reply

    def _take_in(self, answer: Answer) -> None:
        thought, secrets = self.thought, self.steps.secrets
        if answer.filtered:
            raise TurnFailed("The model's provider filtered out the reply.")
        if len(answer.calls) > _CALLS:
            raise TurnFailed(f"The model made {len(answer.calls):,} tool calls at once, and the limit is {_CALLS}.")
        thought.calls = tuple(Step.model_validate(secrets.hidden_in(call.model_dump())) for call in answer.calls)
        if not answer.calls and not answer.paused:
            thought.reply, thought.whole = secrets.hidden(answer.text).strip(), answer.whole

    async def _ask(self) -> Answer:
        thought, limits = self.thought, self.agent.limits
        if thought.requests >= limits.requests:
            raise TurnFailed(f"The run reached its limit of {limits.requests} requests to the model.")
        price, searches = self.agent.price or self.dialogue.library.price, SEARCHES * self.searches
        most = thought.size + searches * _SEARCH_TOKENS
        reserved = await self.meter.reserve(price, most, limits.reply_tokens, searches * _SEARCH_FEE)
        # A request that is cut off may still be billed.
        spent = reserved.input_tokens, reserved.output_tokens, reserved.dollars
        try:
            tools = self.steps.tools.values()
            answer = await self.dialogue.ask(self.brief, tools, self.searches, reserved.output_tokens)
            read = answer.input_tokens or thought.size
            written = answer.output_tokens or tokens_in(answer.text, *(call.model_dump_json() for call in answer.calls))
            rate = price or ASSUMED_PRICE
            cost = answer.cost if answer.input_tokens and not self.agent.price else None
            spent = read, written, (read * rate.input + written * rate.output) / 1e6 if cost is None else cost
        except TurnFailed as error:
            spent = spent if error.billed else (0, 0, 0)
            raise
        finally:
            self.meter.settle(reserved, *spent)
        thought.requests, thought.size = thought.requests + 1, read + written
        return answer


def tokens_in(*texts: str) -> int:
    """On the high side for prose, in any script."""
    return sum(len(text.encode(errors="replace")) for text in texts) // 3 + 1


def _bounded(text: str) -> str:
    return text if len(text) <= RESULT_CHARACTERS else f"{text[:RESULT_CHARACTERS]}\n[The rest is cut off.]"
