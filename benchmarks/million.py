"""What a million stored schedules cost a real `whenbot serve`, beside a hundred."""

import argparse
import asyncio
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path

from benchmarks import stock
from benchmarks.answers import Times
from benchmarks.running import WHENBOT, Env, cpu_seconds, megabytes, started
from tests.postgres import Cluster
from tests.stages.slack import SlackStage

FEW, ROUNDS, USES, IDLE = 100, 3, 10, 8


async def measure(env: Env, found: Times) -> None:
    async def timed(what: str, act: object) -> object:
        began = time.perf_counter()
        answer = await act
        found[f"{what}, ms"].append((time.perf_counter() - began) * 1e3)
        return answer

    async with SlackStage() as slack, started([WHENBOT, "serve"], env | slack.env) as serve:
        await timed("start-up", slack.connected())
        await asyncio.sleep(3)
        before = cpu_seconds(serve.pid)
        await asyncio.sleep(IDLE)
        found["idle CPU, ms a second"].append((cpu_seconds(serve.pid) - before) / IDLE * 1e3)
        for _ in range(USES):
            card = await timed("create", slack.command("member", f'remind #eng daily at 9am "{time.time()}"'))
            await timed("list", slack.command("member", "list"))
            await timed("click", slack.click("member", card, "Cancel"))
            await timed("history", slack.command("member", "history"))
            await timed("one's history", slack.command("member", f"history {stock.BUSY}"))
        found["memory, MB"].append(megabytes(serve.pid))


async def main(size: int, folder: Path, cluster: Cluster | None) -> None:
    sizes = {count: (await stock.stocked(folder, cluster, count, 1), defaultdict(list)) for count in (FEW, size)}
    for _ in range(ROUNDS):
        for env, found in sizes.values():
            await measure(env, found)
    print(f"Medians with {FEW} schedules, with {size:,}, and the ratio")
    for what in sizes[FEW][1]:
        few, many = (statistics.median(found[what]) for _, found in sizes.values())
        print(f"{what:<24}{few:8.1f}{many:8.1f}{many / few:6.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="its own CPU and memory are not counted")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Cluster() if arguments.postgres else nullcontext() as cluster:
        asyncio.run(main(arguments.size, Path(folder), cluster))
