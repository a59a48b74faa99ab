"""Which tools a schedule has, by name. Nothing here starts or imports a tool."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from whenbot.config.definitions import MEMORY_TOOLS, AgentDefinition, Definitions
from whenbot.config.errors import BadInput
from whenbot.config.model import model_of
from whenbot.config.settings import Settings
from whenbot.schedules.routines import NeedsMemory
from whenbot.store.options import Options, Step, Watch

ASK_AGENT, PUSH = "ask_agent", "push"  # a model is never offered these


@dataclass(frozen=True)
class Selection:
    """The agent's tools, as a schedule narrows them. A server's name stands for all its tools."""

    definitions: Definitions
    agent: AgentDefinition
    options: Options
    thinks: bool = True  # if not, only its steps' tools are needed, and no model

    def check(self, settings: Settings) -> None:
        """Raises `BadInput` for a model, key or tool that is missing, as far as names alone can tell."""
        options = self.options
        for name in {*(options.tools or ()), *options.allow, *self._steps_tools} - {PUSH}:
            self._check(name)
        if self.thinks and not model_of(settings, options.agent).searches_the_web and "web_search" in self.named:
            raise BadInput(f"The agent {options.agent} has no web_search: only Anthropic's and OpenAI's own APIs do.")
        for step in options.context + options.routes:
            if step.tool == ASK_AGENT:
                model_of(settings, str(step.arguments.get("agent")))

    def check_for_routine(self) -> None:
        if not self.agent.memory:
            raise NeedsMemory(self.options.agent)
        others = set(self.definitions.tools_of(self.agent) if self.options.tools is None else self.options.tools)
        if not all(map(self.offers, MEMORY_TOOLS)) or not others - {*MEMORY_TOOLS, "stay_quiet"}:
            raise BadInput(f"A routine needs {' and '.join(MEMORY_TOOLS)} among its tools, and one to sense with.")

    @property
    def steps(self) -> list[Step]:
        """All that its owner wrote."""
        options, gate = self.options, self.options.gate
        watched = [gate.step] if gate and gate.step and gate.watch is Watch.TOOL else []
        return [*watched, *options.context, *(options.flow.flow.steps if options.flow else ()), *options.routes]

    def agent_has(self, tool: str) -> bool:
        return self._among(tool, self.definitions.tools_of(self.agent))

    def offers(self, tool: str) -> bool:
        """To the model."""
        narrowed = self.options.tools
        return self.agent_has(tool) and (narrowed is None or self._among(tool, narrowed))

    def allows(self, tool: str) -> bool:
        """To act without approval."""
        return self._among(tool, self.agent.allow + self.options.allow)

    @property
    def named(self) -> set[str]:
        """The tools and servers that someone asked for by name, without which a run must not begin."""
        chosen = self.agent.tools if self.options.tools is None and self.thinks else self.options.tools
        return {*(chosen or ()), *self.options.allow, *self._steps_tools}

    @property
    def servers(self) -> set[str]:
        everything = self.thinks and self.agent.tools is None and self.options.tools is None
        return set(self.definitions.mcp) if everything else self.servers_of(self.named)

    def servers_of(self, tools: Iterable[str]) -> set[str]:
        return {server for tool in tools if (server := self.definitions.server_of(tool))}

    @property
    def _steps_tools(self) -> set[str]:
        return {step.tool for step in self.steps} - {ASK_AGENT, PUSH}

    def _among(self, tool: str, names: Collection[str]) -> bool:
        return tool in names or self.definitions.server_of(tool) in names

    def _check(self, name: str) -> None:
        has = self.definitions.tools_of(self.agent)
        if not self.agent_has(name) and name not in self.servers_of(has):
            names = ", ".join(has) or "none"
            raise BadInput(f"The agent {self.options.agent} has no tool called “{name[:64]}”. It has: {names}.")
