"""How long people wait for an answer from a real `whenbot serve`: idle, and during a burst.

The time is to the whole answer, which comes after its acknowledgement. The tests' strict stand-ins play both platforms.
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.burst import CHANNELS
from benchmarks.running import WHENBOT, environment, load, started
from tests.stages.discord import DiscordStage
from tests.stages.slack import SlackStage
from tests.stages.stage import Stage

Times = dict[str, list[float]]
_numbers = itertools.count()


async def use(stage: Stage, times: Times, goes_on: Callable[[], bool]) -> None:
    async def timed(what: str, act: Awaitable[object]) -> object:
        began = time.perf_counter()
        answer = await act
        times[f"{stage.platform}: {what}"].append(time.perf_counter() - began)
        return answer

    while goes_on():
        card = await timed("schedule", stage.command("member", f'remind #eng daily at 9am UTC "{next(_numbers)}"'))
        await timed("click", stage.click("member", card, "Pause"))
        await timed("list", stage.command("member", "list"))
        form = await timed("open the form", stage.click("member", card, "Edit"))
        await timed("send the form", stage.submit("member", form))
        if stage.platform == "slack":
            await timed("home", stage.home("member"))
        else:
            await timed("suggest", stage.suggestions("member", "remind me tomorrow at 9am UTC"))
        await asyncio.sleep(0.1)


async def main(size: int, folder: Path) -> None:
    async with SlackStage() as slack, DiscordStage() as discord:
        for n in range(CHANNELS):
            slack.slack.add_channel(f"b{n}", ["whenbot"])
        env = environment(folder) | slack.env | discord.env
        due = time.time() + 25
        when = datetime.fromtimestamp(int(due), UTC).isoformat()
        await load(env, ((when, f"slack:{slack.ids[f'b{n % CHANNELS}']}", f"Reminder {n}") for n in range(size)))
        idle: Times = defaultdict(list)
        busy: Times = defaultdict(list)
        async with started([WHENBOT, "serve"], env):
            for stage in (slack, discord):
                await stage.connected()
            await asyncio.gather(*(use(stage, idle, lambda: time.time() < due - 8) for stage in (slack, discord)))
            await asyncio.sleep(due - 1.5 - time.time())

            def bursting() -> bool:
                return sum(seen.body.startswith("Reminder") for seen in slack.seen) < size

            await asyncio.gather(*(use(stage, busy, bursting) for stage in (slack, discord)))
            print(f"The burst of {size:,} took {time.time() - due:.0f} s. Milliseconds, as median (worst):")
    for what in sorted(busy):
        columns = (f"{statistics.median(one[what]) * 1e3:5.0f} ({max(one[what]) * 1e3:4.0f})" for one in (idle, busy))
        print("{:<24} idle {}   in the burst {}".format(what, *columns))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args().size, Path(folder)))
