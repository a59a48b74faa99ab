"""The tools of MCP servers, for as long as a run needs them."""

import asyncio
import hashlib
import importlib
import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from whenbot.config.definitions import BUILT_IN_TOOLS, Server
from whenbot.config.errors import BadInput
from whenbot.tools.aside import aside
from whenbot.tools.tool import Effect, Tool

if TYPE_CHECKING:
    from whenbot.tools.mcp_link import Link

START_SECONDS = 30.0
CALL_SECONDS = 120.0
_LONGEST_NAME = 64  # that OpenAI takes


class ServerUnavailable(BadInput):
    def __init__(self, server: str, cause: str, transient: bool) -> None:
        super().__init__(f"I cannot use the MCP server “{server}”. {cause}")
        self.transient = transient


@asynccontextmanager
async def connected(servers: Mapping[str, Server], home: Path) -> AsyncIterator[list[Tool]]:
    """All of the servers, or none."""
    if not servers:
        yield []
        return
    links: list[Link] = []
    try:
        yield await aside(_open(servers, home, links))
    finally:
        await asyncio.shield(aside(_close(links)))


async def _open(servers: Mapping[str, Server], home: Path, links: "list[Link]") -> list[Tool]:
    await asyncio.to_thread(importlib.import_module, "whenbot.tools.mcp_link")
    from whenbot.tools.mcp_link import Fault, Link

    async def tools_of(link: Link) -> list[Tool]:
        try:
            return _offered(link.name, servers[link.name], await link.tools())
        except Fault as fault:
            raise ServerUnavailable(link.name, str(fault), fault.transient) from None

    links += [Link(name, server, home, START_SECONDS, CALL_SECONDS) for name, server in servers.items()]
    return [tool for tools in await asyncio.gather(*map(tools_of, links)) for tool in tools]


async def _close(links: "list[Link]") -> None:
    await asyncio.gather(*(link.close() for link in links))


def _offered(name: str, server: Server, listed: list[Tool]) -> list[Tool]:
    tools = {tool.name: tool for tool in listed}
    names = _names(name, tools)
    reading = server.read_only if isinstance(server.read_only, tuple) else tuple(tools) if server.read_only else ()
    if unknown := [one for one in reading if one not in (*names, *names.values())]:
        cause = f"Its read_only names “{unknown[0]}”, and its tools are: {', '.join(names.values()) or 'none'}."
        raise ServerUnavailable(name, cause, transient=False)
    return [
        replace(tool, name=names[own], effect=Effect.READS if own in reading or names[own] in reading else Effect.ACTS)
        for own, tool in tools.items()
    ]


def _names(server: str, tools: Iterable[str]) -> dict[str, str]:
    """They do not depend on the order of listing, since approvals and `allow` refer to them from one run to another."""

    def wanted(own: str) -> str:
        return re.sub("[^a-zA-Z0-9_-]", "_", own if own.startswith(f"{server}_") else f"{server}_{own}")

    names: dict[str, str] = {}
    taken = set(BUILT_IN_TOOLS)
    for own in sorted(tools, key=lambda own: (wanted(own) != own, wanted(own) != f"{server}_{own}", own)):
        name = wanted(own)
        while name in taken or len(name) > _LONGEST_NAME:
            name = f"{name[: _LONGEST_NAME - 9]}_{hashlib.sha256(f'{name} {own}'.encode()).hexdigest()[:8]}"
        names[own] = name
        taken.add(name)
    return names
