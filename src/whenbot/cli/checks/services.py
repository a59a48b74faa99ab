"""Checks the MCP servers and push targets in `whenbot.toml`. It calls no tool, and pushes nothing."""

from whenbot.cards.wording import plural
from whenbot.cli.checks.verdicts import limited, together, unchecked
from whenbot.cli.salvage import Salvage
from whenbot.config.settings import TOML_FILE, Settings
from whenbot.platforms.guide import Finding, Verdict
from whenbot.tools import mcp
from whenbot.tools.push import check_push


async def check_services(found: Salvage) -> list[Finding]:
    if TOML_FILE in found.faults:
        return unchecked("Agents and MCP servers", TOML_FILE)
    settings, defined = found.settings, found.settings.definitions
    servers = [limited(f"MCP {name}", _check_server(settings, name), 2 * mcp.START_SECONDS) for name in defined.mcp]
    pushes = [limited(f"Push {name}", _check_push(settings, name)) for name in defined.push]
    none = [] if servers else [Finding(Verdict.FINE, "MCP servers", "None is set.")]
    return none + await together(servers + pushes)


async def _check_server(settings: Settings, name: str) -> list[Finding]:
    async with mcp.connected({name: settings.definitions.mcp[name]}, settings.home) as tools:
        return [Finding(Verdict.FINE, f"MCP {name}", f"It answers, with {plural(len(tools), 'tool')}.")]


async def _check_push(settings: Settings, name: str) -> list[Finding]:
    await check_push(settings.definitions.push, name)
    return [Finding(Verdict.FINE, f"Push {name}", "Its URL is well formed. Nothing was sent.")]
