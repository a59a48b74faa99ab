"""Checks that the dashboard can have its address, and that the address is a safe one."""

import asyncio
from contextlib import suppress

import httpx2

from whenbot.cli.salvage import Salvage
from whenbot.cli.site import listen
from whenbot.config.errors import SettingError
from whenbot.config.settings import Settings
from whenbot.platforms.guide import Finding, Verdict

_OWN_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


async def check_dashboard(found: Salvage) -> list[Finding]:
    settings = found.settings
    if settings.listener is None or "WHENBOT_WEB" in found.faults:
        return []
    findings = [await _check_address(settings, settings.listener)]
    if not settings.site_is_local and (settings.site or "").startswith("http:"):
        text = "Sign-ins and tokens would cross the network in the clear. Put it behind HTTPS, and set WHENBOT_WEB_URL."
        findings.append(Finding(Verdict.WARNING, "Dashboard", text))
    return findings


async def _check_address(settings: Settings, address: tuple[str, int]) -> Finding:
    try:
        (await asyncio.to_thread(listen, settings, address)).close()
    except SettingError as error:
        if (failing := await _failing(*address)) is None:
            return Finding(Verdict.WARNING, "Dashboard", str(error))
        if failing:
            return Finding(Verdict.WARNING, "Dashboard", f"It is up, and these checks fail: {', '.join(failing)}.")
        return Finding(Verdict.FINE, "Dashboard", f"It is up at {settings.site}.")
    return Finding(Verdict.FINE, "Dashboard", f"{settings.web} is free for it.")


async def _failing(host: str, port: int) -> list[str] | None:
    """None if what has the port is not Whenbot."""
    url = httpx2.URL(scheme="http", host=_OWN_ADDRESS.get(host, host), port=port, path="/healthz")
    with suppress(httpx2.HTTPError, ValueError, KeyError, TypeError):
        async with httpx2.AsyncClient(trust_env=False, timeout=5) as client:
            return [str(one) for one in (await client.get(url)).json()["failing"]]
    return None
