"""How late the 99th percentile of a burst arrives: `whenbot serve` beside bare asyncio and APScheduler."""

import argparse
import asyncio
import json
import math
import statistics
import sys
import tempfile
import time
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import PEERS, Repeat
from benchmarks.running import WHENBOT, Env, cpu_seconds, environment, load, megabytes, spread, started
from benchmarks.sink import TOKENS, Sink
from tests.postgres import Cluster

CHANNELS = 1_000


class Figures(NamedTuple):
    lateness: float  # seconds
    megabytes: float  # at most
    on_loop: float  # microseconds of CPU for each message, from when they were due
    off_loop: float


async def measure(sink: Sink, size: int, due: float, command: list[str], env: Env) -> Figures:
    all_in = sink.expect(size)
    async with started(command, env) as process:
        await asyncio.sleep(due - time.time())
        before = {threads: cpu_seconds(process.pid, threads) for threads in (str(process.pid), "*")}
        await asyncio.wait_for(all_in.wait(), 30 + size / 100)
        on_loop, in_all = ((cpu_seconds(process.pid, threads) - had) / size * 1e6 for threads, had in before.items())
        memory = megabytes(process.pid)
    times = sorted(at - due for at, _ in sink.arrivals)
    if times[0] < 0 or len({json.loads(body)["text"] for _, body in sink.arrivals}) != len(times):
        sys.exit("A message came early or twice.")
    return Figures(times[math.ceil(size * 0.99) - 1], memory, on_loop, in_all - on_loop)


async def one_round(sink: Sink, size: int, env: Env, rules: str, peers: list[str]) -> dict[str, Figures]:
    due = math.ceil(time.time() + 10 + size / (3_000 if rules == "equal" else 500))
    at = datetime.fromtimestamp(due, UTC)
    text, places = "standup in 5 & bring your notes", [f"slack:C{n:06}" for n in range(CHANNELS)]
    await load(env, ((Repeat.of(rules, n, at).phrase, places[n % CHANNELS], f"{n}: {text}") for n in range(size)))
    if time.time() > due - 4:
        sys.exit("The import took until the messages were nearly due.")
    results = {"whenbot": await measure(sink, size, due, [WHENBOT, "serve"], env)}
    Path(env["WHENBOT_HOME"], "payloads.jsonl").write_bytes(b"\n".join(body for _, body in sink.arrivals))
    for peer in ("bare", *peers):
        due = math.ceil(time.time() + 3 + size / (50_000 if peer == "bare" else 800))
        command = [sys.executable, "-m", "benchmarks.peers", peer, sink.url, rules, str(due)]
        results[peer] = await measure(sink, size, due, command, env)
    return results


async def main(sizes: list[int], rounds: int, rules: str, peers: list[str], cluster: Cluster | None) -> None:
    print("p99 lateness; its ratio to bare asyncio in the same round; peak memory; and CPU for each message, on the")
    print(f"event loop + in other threads, once they are due (so less any claim ahead). Median (range) of {rounds}.")
    async with Sink() as sink:
        for size in sizes:
            measured = []
            for _ in range(rounds):
                with tempfile.TemporaryDirectory() as folder:
                    env = environment(Path(folder), SLACK_API_URL=sink.url, **TOKENS)
                    env |= {"WHENBOT_DATABASE_URL": cluster.new_database()} if cluster else {}
                    measured.append(await one_round(sink, size, env, rules, peers))
            for name in ("bare", "whenbot", *peers):
                median = Figures(*map(statistics.median, zip(*(one[name] for one in measured), strict=True)))
                ratio = spread([one[name].lateness / one["bare"].lateness for one in measured])
                used = f"{median.megabytes:4.0f} MB  {median.on_loop:4.0f} + {median.off_loop:.0f} µs"
                print(f"{size:>7,} messages  {name:<20}{median.lateness:6.2f} s  {ratio}  {used}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--rules", choices=["equal", "different"], default="equal")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--no-peers", action="store_true", help="only beside bare asyncio")
    asked = parser.parse_args()
    with Cluster() if asked.postgres else nullcontext() as cluster:
        others = [] if asked.no_peers else [name for name in PEERS if name != "bare"]
        asyncio.run(main(asked.sizes, asked.rounds, asked.rules, others, cluster))
