"""How long a turn of five tool calls takes: Whenbot's whole run beside a bare pydantic-ai agent."""

import argparse
import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from datetime import UTC
from typing import Any

from benchmarks.model import InstantModel
from whenbot.agents.conversations import Conversations
from whenbot.agents.turns import Agents
from whenbot.config.settings import Settings
from whenbot.engine.work import Work
from whenbot.engine.worker import Worker
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.clauses import read_clauses
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal
from whenbot.store import runs, schedules
from whenbot.store.database import Database
from whenbot.store.states import Kind
from whenbot.timing import Viewpoint, read_phrase
from whenbot.tools.toolbox import Toolbox
from whenbot_terminal import create

CALLS = 5
TURNS = 40  # of each, in a round
INSTRUCTION = "summarise #support"
Turn = Callable[[], Awaitable[float]]


def bare(url: str) -> Turn:
    """One agent, built once, with the same one tool."""
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    async def read_channel(channel: str, days_back: float | None = None) -> str:
        """Read a channel's recent messages, with their threads."""
        return f"{channel}: 0 messages, oldest first."

    model = OpenAIChatModel("instant", provider=OpenAICompatibleProvider("compatible", base_url=url))
    agent = Agent(model, instructions="You are running a scheduled prompt.", tools=[read_channel])

    async def turn() -> float:
        began = time.perf_counter()
        result = await agent.run(INSTRUCTION)
        took = time.perf_counter() - began
        assert (result.output, result.usage.requests) == ("Done.", CALLS + 1)
        return took

    return turn


async def whenbot(settings: Settings, database: Database) -> Turn:
    """From taking the queued run to its stored result: the lease, rights, and a reservation for each request."""
    adapter, toolbox, now = create(settings), Toolbox(database, settings), database.now()
    operations = Operations(database, settings, {}, toolbox.check)
    talks = Conversations(database, settings, operations, database.now)
    worker = Worker(Work(database, settings, adapter, Agents(settings, toolbox), talks, now, database.now), 1)
    rule: Any = read_phrase("every day at 9am", Viewpoint(now, UTC))
    clauses = read_clauses("tools read_channel; history only")
    proposal = Proposal(Kind.PROMPT, rule, f"/clear {INSTRUCTION}", ["#eng"], now, clauses)
    schedule = await operations.create(OPERATOR, proposal, now)

    async def turn() -> float:
        await database.write(runs.add, [runs.new(schedule, None, database.now())])
        began = time.perf_counter()
        await worker.step(database.now())
        await asyncio.gather(*worker.turns.values())
        took = time.perf_counter() - began
        (past,) = await database.read(runs.history, schedules.Scope(), None, 1)
        assert (past.run.result, len(json.loads(past.run.trace_json))) == ("Done.", CALLS), past.run
        return took

    return turn


async def one_round(url: str) -> None:
    settings = Settings()
    ours = await whenbot(settings, Database(settings.database))
    await ours()  # it switches the library's version check off
    theirs = bare(url)
    await theirs()
    pairs = [(await theirs(), await ours()) for _ in range(TURNS)]
    print(json.dumps([statistics.median(times) for times in zip(*pairs, strict=True)]))


async def main(rounds: int) -> None:
    measured = []
    async with InstantModel("read_channel", {"channel": "#support"}, CALLS) as model:
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as home:
                env = {"PATH": os.environ["PATH"], "WHENBOT_HOME": home, "WHENBOT_MODEL": "instant"}
                command = (sys.executable, "-m", "benchmarks.turn", "--against", model.url)
                process = await asyncio.create_subprocess_exec(
                    *command, env=env | {"WHENBOT_MODEL_URL": model.url}, stdout=asyncio.subprocess.PIPE
                )
                measured.append(json.loads((await process.communicate())[0]))
    theirs, ours = (statistics.median(times) * 1_000 for times in zip(*measured, strict=True))
    ratios = [one[1] / one[0] for one in measured]
    print(
        f"A turn of {CALLS} tool calls, median (range) of {rounds} rounds: bare pydantic-ai {theirs:.1f} ms, ", end=""
    )
    print(f"Whenbot {ours:.1f} ms, {statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--against", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    asyncio.run(one_round(arguments.against) if arguments.against else main(arguments.rounds))
