"""How late fixed messages are while 50 turns run flat out, or 1,000 gates are checked, beside an idle bot."""

import argparse
import asyncio
import json
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.model import InstantModel
from benchmarks.running import WHENBOT
from benchmarks.sink import TOKENS, Sink
from benchmarks.site import Site

TURNS, GATES = 50, 1_000
EACH_SECOND = 8
SECONDS = {"idle": 25, "turns": 25, "gates": 50}  # the gates must all be checked among the messages
# So that no cap ends a turn before the messages are over.
DEFINITIONS = f"""
[limits]
at_once = {TURNS}
[agents.default]
price = {{ input = 0, output = 0 }}
limits = {{ requests = 100000, tokens = 1000000000 }}
[http]
private = ["127.0.0.1"]
"""


def stamp(due: int) -> str:
    return datetime.fromtimestamp(due, UTC).isoformat()


async def p99(sink: Sink, folder: Path, model_url: str, seconds: int, load: Callable[[int], list[str]]) -> float:
    """`load` gives the other schedules' rows. Their libraries are first imported among the messages."""
    env = {"PATH": os.environ["PATH"], "WHENBOT_HOME": str(folder), "SLACK_API_URL": sink.url, **TOKENS}
    env |= {"WHENBOT_MODEL": "instant", "WHENBOT_MODEL_URL": model_url}
    start = math.ceil(time.time() + 12)
    dues = range(start, start + seconds)
    rows = [f"{stamp(due)},slack:C{n:06},{due},message," for due in dues for n in range(EACH_SECOND)]
    (folder / "rows.csv").write_text("\n".join(["when,to,text,kind,settings", *rows, *load(start + 1)]))
    (folder / "whenbot.toml").write_text(DEFINITIONS)

    async def whenbot(*arguments: str) -> asyncio.subprocess.Process:
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(WHENBOT, *arguments, env=env, cwd=folder, stdout=pipe, stderr=pipe)

    if trouble := (await (await whenbot("import", "rows.csv")).communicate())[1]:
        sys.exit(trouble.decode())
    all_in, serve = sink.expect(len(rows)), await whenbot("serve")
    try:
        await asyncio.wait_for(all_in.wait(), start + seconds + 30 - time.time())
    finally:
        serve.kill()
        log = (await serve.communicate())[1].decode()
    if "WARNING A run" in log or "ERROR" in log:
        sys.exit(log)
    late = sorted(at - int(json.loads(body)["text"].split()[0]) for at, body in sink.arrivals)
    return late[math.ceil(len(late) * 0.99) - 1] * 1_000


async def measure(sink: Sink, case: str) -> tuple[float, int]:
    """And how many requests the load made."""
    async with InstantModel("search_memory", {"query": "plans"}, math.inf) as model, Site() as site:

        def load(due: int) -> list[str]:
            if case == "turns":
                return [f"{stamp(due)},slack:C000099,Do job {n},prompt," for n in range(TURNS)]
            watching = f"every 24 hours starting {stamp(due)},slack:C000099,Explain,prompt,when {site.url}"
            return [f"{watching}/{n} changes" for n in range(GATES * (case == "gates"))]

        with tempfile.TemporaryDirectory() as folder:
            late = await p99(sink, Path(folder), model.url, SECONDS[case], load)
    if (len(model.jobs), site.requests) != (TURNS * (case == "turns"), GATES * (case == "gates")):
        sys.exit(f"The load did not all run: {len(model.jobs)} turns, {site.requests} checks.")
    return late, model.requests + site.requests


async def main(cases: list[str], rounds: int) -> None:
    async with Sink() as sink:
        measured = [{case: await measure(sink, case) for case in ("idle", *cases)} for _ in range(rounds)]
    print(f"p99 lateness, and what each load adds to idle in the same round: median (range) of {rounds}")
    for case in ("idle", *cases):
        late, requests = (statistics.median(figures) for figures in zip(*(one[case] for one in measured), strict=True))
        gaps = [one[case][0] - one["idle"][0] for one in measured]
        added = f"{statistics.median(gaps):+.0f} ms ({min(gaps):+.0f} to {max(gaps):+.0f})"
        print(f"{case:<6}{late:5.0f} ms  {added}  {requests:,.0f} requests")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["turns", "gates"])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    asyncio.run(main([arguments.only] if arguments.only else ["turns", "gates"], arguments.rounds))
