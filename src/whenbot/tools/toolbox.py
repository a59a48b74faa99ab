"""The one toolbox: opens, for one run, the tools that its agent has."""

import asyncio
import difflib
import logging
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from whenbot.config.definitions import AgentDefinition
from whenbot.config.errors import BadInput
from whenbot.config.secrecy import Secrets
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules.circles import Circle
from whenbot.schedules.flows import Document
from whenbot.store import switches
from whenbot.store.database import Database
from whenbot.store.options import FlowStep, Options, Step, Watch
from whenbot.store.records import Place, Schedule
from whenbot.store.states import Kind
from whenbot.tools import mcp
from whenbot.tools.catalogue import ASK_AGENT, PUSH, Selection
from whenbot.tools.channels import Reader
from whenbot.tools.fetching import fetch_tool
from whenbot.tools.gates import check_gate
from whenbot.tools.gates.calls import check_reads
from whenbot.tools.http import Web
from whenbot.tools.journal import Journal
from whenbot.tools.memory import memory_tools
from whenbot.tools.push import check_push, push_tool
from whenbot.tools.reach import Reach
from whenbot.tools.skills import skill_tool
from whenbot.tools.speaking import send_message_tool, stay_quiet_tool
from whenbot.tools.steps import all_of
from whenbot.tools.tasks import note_task_tool
from whenbot.tools.tool import Tool

log = logging.getLogger(__name__)

_TRUSTED_FOR = 10  # seconds after a check, so that an import starts each server once
_NEEDS = {
    "read_channel": "Name a channel in the instruction, like #support.",
    "read_dm": "Ask in the instruction for a DM with someone, or for “our conversation”.",
    "send_message": "Say whom it may message, with `may message`.",
    "fetch": "Name a site in its text, or with `hosts`.",
    "skill_lookup": "Put a skill in the skills folder.",
}


@dataclass(frozen=True)
class Opened:
    selection: Selection
    tools: dict[str, Tool]  # all that the agent has; the model is offered fewer
    unavailable: list[str]  # servers that nobody named, and that did not start

    @property
    def offered(self) -> dict[str, Tool]:
        return {name: tool for name, tool in self.tools.items() if name != PUSH and self.selection.offers(name)}


class Toolbox:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.secrets = Secrets(settings)
        self._database = database
        self._settings = settings
        self.web = Web(settings.definitions.http.private)
        self._checked: dict[str, float] = {}

    async def close(self) -> None:
        await self.web.close()

    def hosts(self, reach: Reach) -> tuple[str, ...]:
        """All that a run or its gate may fetch."""
        return reach.hosts + self._settings.definitions.agent(reach.options.agent).hosts

    async def selection(self, options: Options, thinks: bool = True) -> Selection:
        defined = self._settings.definitions
        selection = Selection(
            defined, await self._database.read(switches.agent, defined, options.agent), options, thinks
        )
        selection.check(self._settings)
        return selection

    async def check(self, what: Schedule | Document) -> None:
        """The catalogue: raises what would stop a run of this before it began."""
        await (self._check_flow(what) if isinstance(what, Document) else self._check_schedule(what))

    async def _check_schedule(self, schedule: Schedule) -> None:
        options, now = schedule.options, time.monotonic()
        if options.gate:
            await check_gate(options.gate, self._settings.home)
        selection = await self.selection(options, schedule.kind.uses_a_model)
        if schedule.kind is Kind.ROUTINE:
            selection.check_for_routine()
        self._checked = {key: at for key, at in self._checked.items() if now - at < _TRUSTED_FOR}
        particular = selection.steps or _NEEDS.keys() & (options.tools or ())
        if particular or (selection.servers_of(selection.named) and schedule.options_json not in self._checked):
            async with self.opened(None, Reach.of(schedule, {}, schedule.created_at), Journal()):
                self._checked[schedule.options_json] = time.monotonic()

    async def _check_flow(self, document: Document) -> None:
        """Against every tool that there is. What its schedule may reach is checked when it has one."""
        defined, flow = self._settings.definitions, document.flow
        anyone = (Place(platform="", id="a"), Place(platform="", id="b", is_person=True))
        reach = Reach(
            "", "", "", UTC, datetime.now(UTC), Options(), Circle("", frozenset()), ("*",), anyone, timedelta()
        )
        reach = replace(reach, recipients=anyone, unattended=True)
        servers = tuple(filter(None, (defined.server_of(step.tool) for step in flow.steps)))
        selection = Selection(defined, AgentDefinition(), Options(tools=servers), thinks=False)
        async with self._opened(None, reach, Journal(), selection) as opened:
            for step in flow.steps:
                try:
                    await self._check_step(step, opened.tools)
                except BadInput as error:
                    raise BadInput(f"Line {document.lines[step.id]}: {error}") from None

    @asynccontextmanager
    async def opened(self, adapter: Adapter | None, reach: Reach, journal: Journal) -> AsyncIterator[Opened]:
        async with self._opened(adapter, reach, journal, await self.selection(reach.options, reach.thinks)) as opened:
            yield opened

    @asynccontextmanager
    async def _opened(
        self, adapter: Adapter | None, reach: Reach, journal: Journal, selection: Selection
    ) -> AsyncIterator[Opened]:
        async with AsyncExitStack() as stack:
            unavailable: list[str] = []

            async def start(name: str) -> list[Tool]:
                server = {name: self._settings.definitions.mcp[name]}
                try:
                    return await stack.enter_async_context(mcp.connected(server, self._settings.home))
                except mcp.ServerUnavailable:
                    if name in selection.servers_of(selection.named):
                        raise
                    log.warning("A run goes on without the MCP server %s. `whenbot doctor` says why.", name)
                    unavailable.append(name)
                    return []

            served = [tool for tools in await all_of([start(name) for name in selection.servers]) for tool in tools]
            built_in = await self._built_in(adapter, reach, journal, selection)
            tools = {tool.name: tool for tool in served + built_in if selection.agent_has(tool.name)}
            tools[PUSH] = push_tool(self._settings.definitions.push)
            for name in selection.named - self._settings.definitions.mcp.keys() - tools.keys():
                if selection.servers_of([name]):
                    raise BadInput(f"There is no MCP tool called “{name[:64]}”. {_nearest(name, tools)}")
            idle = [name for name in reach.options.tools or () if name in _NEEDS and name not in tools]
            if idle and reach.unattended:
                raise BadInput(f"It names the tool {idle[0]}, which has nothing to work on. {_NEEDS[idle[0]]}")
            for step in selection.steps:
                await self._check_step(step, tools)
            if (gate := reach.options.gate) and gate.step and gate.watch is Watch.TOOL:
                check_reads(tools[gate.step.tool])
            yield Opened(selection, tools, sorted(unavailable))

    async def _built_in(
        self, adapter: Adapter | None, reach: Reach, journal: Journal, selection: Selection
    ) -> list[Tool]:
        """Those that would have something to work on."""
        tools = [*Reader(adapter, reach, journal).tools(), *memory_tools(self._database, reach)]
        if reach.recipients:
            tools.append(send_message_tool(reach, journal))
        if hosts := self.hosts(reach):
            tools.append(fetch_tool(self.web, hosts))
        if reach.unattended:
            tools.append(stay_quiet_tool(journal))
        if selection.agent.tasks and reach.thinks:
            tools.append(await note_task_tool(self._database, reach, journal))
        folder = self._settings.home / "skills"
        if folder.is_dir() and (skills := await asyncio.to_thread(skill_tool, folder)):
            tools.append(skills)
        return tools

    async def _check_step(self, step: Step, tools: dict[str, Tool]) -> None:
        if step.tool == ASK_AGENT and not isinstance(step, FlowStep):
            return
        if step.tool not in tools:
            raise BadInput(f"{step.tool} can't be a step here. {_NEEDS.get(step.tool) or _nearest(step.tool, tools)}")
        schema = tools[step.tool].parameters
        known, required = schema.get("properties", {}), schema.get("required", [])
        unknown = step.arguments.keys() - known.keys() if known else ()
        if unknown or required - step.arguments.keys():
            takes = ", ".join(name if name in required else f"{name} (optional)" for name in known)
            raise BadInput(f"The arguments of {step.tool} are not right. It takes: {takes}.")
        if step.tool == PUSH and "{" not in str(step.arguments["to"]):
            await check_push(self._settings.definitions.push, str(step.arguments["to"]))


def _nearest(name: str, tools: Iterable[str]) -> str:
    return f"The nearest tools are: {', '.join(difflib.get_close_matches(name, list(tools), 8, 0.3)) or 'none'}."
