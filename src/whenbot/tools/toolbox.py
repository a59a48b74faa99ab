"""The one toolbox: opens, for one run, the tools that its agent has."""

import asyncio
import difflib
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from whenbot.config.errors import BadInput
from whenbot.config.secrecy import Secrets
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.store.database import Database
from whenbot.store.options import Step
from whenbot.store.records import Schedule
from whenbot.tools import mcp
from whenbot.tools.catalogue import ASK_AGENT, PUSH, Selection
from whenbot.tools.channels import Reader
from whenbot.tools.fetching import fetch_tool
from whenbot.tools.http import Web
from whenbot.tools.journal import Journal
from whenbot.tools.memory import memory_tools
from whenbot.tools.push import check_push, push_tool
from whenbot.tools.reach import Reach
from whenbot.tools.skills import skill_tool
from whenbot.tools.speaking import send_message_tool, stay_quiet_tool
from whenbot.tools.steps import all_of
from whenbot.tools.tool import Tool

log = logging.getLogger(__name__)

_TRUSTED_FOR = 10  # seconds after a check, so that an import starts each server once
_NEEDS = {
    "read_channel": "Name a channel in the instruction, like #support.",
    "read_dm": "Ask in the instruction for a DM with someone, or for “our conversation”.",
    "send_message": "Say whom it may message, with `may message`.",
    "fetch": "Name a site in the instruction, or with `hosts`.",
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
        self._web = Web(settings.definitions.http.private)
        self._checked: dict[str, float] = {}

    async def close(self) -> None:
        await self._web.close()

    async def check(self, schedule: Schedule) -> None:
        """The catalogue: raises what would stop a run of this prompt before it began."""
        options, now = schedule.options, time.monotonic()
        selection = Selection.of(self._settings, options)
        self._checked = {key: at for key, at in self._checked.items() if now - at < _TRUSTED_FOR}
        particular = options.context or options.routes or _NEEDS.keys() & (options.tools or ())
        if particular or (selection.servers_of(selection.named) and schedule.options_json not in self._checked):
            async with self.opened(None, Reach.of(schedule, {}, schedule.created_at), Journal()):
                self._checked[schedule.options_json] = time.monotonic()

    @asynccontextmanager
    async def opened(self, adapter: Adapter | None, reach: Reach, journal: Journal) -> AsyncIterator[Opened]:
        selection = Selection.of(self._settings, reach.options)
        async with AsyncExitStack() as stack:
            unavailable: list[str] = []

            async def start(name: str) -> list[Tool]:
                server = {name: self._settings.definitions.mcp[name]}
                try:
                    return await stack.enter_async_context(mcp.connected(server, self._settings.home))
                except mcp.ServerUnavailable as error:
                    if name in selection.servers_of(selection.named):
                        raise
                    log.warning("A run goes on without an MCP server. %s", error)
                    unavailable.append(name)
                    return []

            served = [tool for tools in await all_of([start(name) for name in selection.servers]) for tool in tools]
            built_in = await self._built_in(adapter, reach, journal, selection)
            tools = {tool.name: tool for tool in served + built_in if selection.agent_has(tool.name)}
            tools[PUSH] = push_tool(self._settings.definitions.push)
            for name in selection.named - self._settings.definitions.mcp.keys() - tools.keys():
                if selection.servers_of([name]):
                    near = ", ".join(difflib.get_close_matches(name, [tool.name for tool in served], 8, 0.3))
                    raise BadInput(f"There is no MCP tool called “{name[:64]}”. The nearest are: {near or 'none'}.")
            idle = [name for name in reach.options.tools or () if name in _NEEDS and name not in tools]
            if idle and reach.unattended:
                raise BadInput(f"It names the tool {idle[0]}, which has nothing to work on. {_NEEDS[idle[0]]}")
            for step in reach.options.context + reach.options.routes:
                await self._check_step(step, tools)
            yield Opened(selection, tools, sorted(unavailable))

    async def _built_in(
        self, adapter: Adapter | None, reach: Reach, journal: Journal, selection: Selection
    ) -> list[Tool]:
        """Those that would have something to work on."""
        tools = [*Reader(adapter, reach, journal).tools(), *memory_tools(self._database, reach)]
        if reach.recipients:
            tools.append(send_message_tool(reach, journal))
        if hosts := reach.hosts + selection.agent.hosts:
            tools.append(fetch_tool(self._web, hosts))
        if reach.unattended:
            tools.append(stay_quiet_tool(journal))
        folder = self._settings.home / "skills"
        if folder.is_dir() and (skills := await asyncio.to_thread(skill_tool, folder)):
            tools.append(skills)
        return tools

    async def _check_step(self, step: Step, tools: dict[str, Tool]) -> None:
        if step.tool == ASK_AGENT:
            return
        if step.tool not in tools:
            raise BadInput(f"{step.tool} can't be a step here. {_NEEDS.get(step.tool, 'Name one tool.')}")
        schema = tools[step.tool].parameters
        known, required = schema.get("properties", {}), schema.get("required", [])
        unknown = step.arguments.keys() - known.keys() if known else ()
        if unknown or required - step.arguments.keys():
            takes = ", ".join(name if name in required else f"{name} (optional)" for name in known)
            raise BadInput(f"The arguments of {step.tool} are not right. It takes: {takes}.")
        if step.tool == PUSH:
            await check_push(self._settings.definitions.push, str(step.arguments["to"]))
