"""The tools that themselves call a model. A sub-agent starts afresh, only reads, and spends its parent's budget."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import Field, JsonValue

from whenbot.agents import briefs
from whenbot.agents.spending import Meter, RunCapReached, TurnFailed
from whenbot.agents.thinking import Libraries, Thinker
from whenbot.config.model import model_of
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.store.options import Options
from whenbot.tools.catalogue import ASK_AGENT
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach
from whenbot.tools.steps import Steps, all_of
from whenbot.tools.tool import Arguments, Effect, Tool, ToolError
from whenbot.tools.toolbox import Toolbox

SECONDS = 300


class Task(Arguments):
    name: str = Field(max_length=60, description="A short label.")
    task: str = Field(min_length=1, description="All that the sub-agent needs to know. It sees nothing else.")
    agent: str | None = Field(default=None, description="Leave it out to use one like yourself.")
    tools: list[str] | None = Field(default=None, description="Leave it out to give it all of yours that only read.")


class DelegateTasks(Arguments):
    """Have sub-agents work on separate tasks in parallel, for up to five minutes each, and get their answers."""

    tasks: list[Task] = Field(min_length=1, max_length=10)


class AskAgent(Arguments):
    """Get another agent's answer."""

    agent: str
    question: str


@dataclass(frozen=True)
class Delegation:
    settings: Settings
    libraries: Libraries
    toolbox: Toolbox
    adapter: Adapter | None
    reach: Reach
    journal: Journal
    meter: Meter

    def delegate_tool(self, offered: Mapping[str, Tool], searches: bool) -> Tool:
        async def work(task: Task) -> JsonValue:
            try:
                name = task.agent or self.reach.options.agent
                theirs = await self.toolbox.selection(Options(agent=name))
                wanted = task.tools if task.tools is not None else [*offered, "web_search"]
                tools = {key: tool for key, tool in offered.items() if key in wanted and theirs.offers(key)}
                return await self._run(name, tools, searches and "web_search" in wanted, task.task)
            except ToolError as error:
                return f"It failed. {error}"

        async def delegate(asked: DelegateTasks) -> JsonValue:
            for task in asked.tasks:
                model_of(self.settings, task.agent or self.reach.options.agent)
            answers = await all_of([work(task) for task in asked.tasks])
            return [{"name": task.name, "answer": answer} for task, answer in zip(asked.tasks, answers, strict=True)]

        agents = self.settings.definitions.agents
        named = "; ".join(f"{name}: {agent.description}".rstrip(": ") for name, agent in agents.items())
        return Tool.of("delegate_tasks", DelegateTasks, delegate, more=named and f"The agents are {named}")

    def ask_tool(self) -> Tool:
        """An owner chose the agent, so it has its own tools."""

        async def ask(asked: AskAgent) -> str:
            reach = replace(self.reach, options=Options(agent=asked.agent), thinks=True)
            async with self.toolbox.opened(self.adapter, reach, self.journal) as opened:
                return await self._run(asked.agent, opened.offered, True, asked.question)

        return Tool.of(ASK_AGENT, AskAgent, ask)

    async def _run(self, name: str, tools: Mapping[str, Tool], searches: bool, task: str) -> str:
        selection, choice = await self.toolbox.selection(Options(agent=name)), model_of(self.settings, name)
        reading = {key: tool for key, tool in tools.items() if tool.effect is Effect.READS and key != "stay_quiet"}
        thinker = Thinker(
            selection.agent,
            (await self.libraries.get(choice)).dialogue(),
            briefs.for_sub_agent(self.reach, selection.agent),
            Steps(reading, self.toolbox.secrets),
            self.meter,
            searches and choice.searches_the_web and selection.offers("web_search"),
        )
        thinker.begin((), task)
        try:
            async with asyncio.timeout(SECONDS):
                return await thinker.reply()
        except TimeoutError:
            raise ToolError("It had not finished after five minutes.") from None
        except RunCapReached:
            raise
        except TurnFailed as error:
            raise ToolError(str(error)) from None
