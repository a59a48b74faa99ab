"""Turns whatever becomes of a check into findings, so that it cannot stop another."""

import asyncio
from collections.abc import Awaitable, Iterable

from whenbot.config.errors import WhenbotError
from whenbot.platforms.guide import Finding, Verdict

SECONDS = 30.0


async def limited(subject: str, check: Awaitable[list[Finding]], seconds: float = SECONDS) -> list[Finding]:
    try:
        async with asyncio.timeout(seconds):
            return await check
    except WhenbotError as error:
        text = str(error)
    except TimeoutError:
        text = f"There was no answer in {seconds:g} seconds. Check that it is up, its address, and the network."
    except Exception as error:
        # A library's message can quote a token.
        text = f"The check failed ({type(error).__name__}). Check its settings, and any proxy on the way."
    return [Finding(Verdict.PROBLEM, subject, text)]


async def together(checks: Iterable[Awaitable[list[Finding]]]) -> list[Finding]:
    return [finding for findings in await asyncio.gather(*checks) for finding in findings]


def unchecked(subject: str, cause: str) -> list[Finding]:
    return [Finding(Verdict.WARNING, subject, f"Not checked until {cause} is mended.")]


def has_problem(findings: Iterable[Finding]) -> bool:
    return any(finding.verdict is Verdict.PROBLEM for finding in findings)
