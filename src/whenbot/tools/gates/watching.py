"""What a check may use, and how each of its probes becomes a step."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from pydantic import JsonValue

from whenbot.config.errors import WhenbotError
from whenbot.config.secrecy import Secrets
from whenbot.platforms.adapter import Adapter
from whenbot.store.options import Gate, Step
from whenbot.tools.fetching import READERS
from whenbot.tools.http import Web
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach
from whenbot.tools.steps import Steps
from whenbot.tools.tool import Tool, ToolError, Values

T = TypeVar("T")
Given = TypeVarTuple("Given")


@dataclass(frozen=True)
class Watching:
    web: Web
    adapter: Adapter
    reach: Reach
    hosts: Collection[str]  # all that may be fetched
    tools: Mapping[str, Tool]  # needed only to watch a tool
    secrets: Secrets
    journal: Journal  # gains an entry for each probe
    home: Path


@dataclass(frozen=True)
class Look:
    """One check of one subject."""

    gate: Gate
    subject: str
    before: Values  # empty the first time
    room: int  # characters of state
    watching: Watching

    async def probe(self, step: Step, work: Callable[[], Awaitable[T]]) -> T:
        """Gives the work's own result or error. The result is not journalled: that would walk it on the event loop."""
        results: list[T] = []
        errors: list[WhenbotError] = []

        async def call(_: Values) -> JsonValue:
            try:
                results.append(await work())
            except WhenbotError as error:
                errors.append(error)
                raise ToolError(str(error)) from error
            return "Read by the gate."

        steps = Steps({step.tool: Tool(step.tool, "", {}, call)}, self.watching.secrets, self.watching.journal)
        await steps.take({f"gate:{uuid.uuid4().hex}": step}, agreed=True)
        if errors:
            raise errors[0]
        return results[0]


async def in_thread(work: Callable[[*Given], T], *given: *Given) -> T:
    return await asyncio.get_running_loop().run_in_executor(READERS, work, *given)
