"""How late fixed messages are while 50 turns run flat out, beside the same messages on an idle bot."""

import argparse
import asyncio
import json
import math
import os
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.burst import WHENBOT
from benchmarks.model import InstantModel
from benchmarks.sink import TOKENS, Sink

TURNS = 50
SECONDS, EACH_SECOND = 25, 8
# So that no cap ends a turn before the messages are over.
UNCAPPED = f"""
[limits]
at_once = {TURNS}
[agents.default]
price = {{ input = 0, output = 0 }}
limits = {{ requests = 100000, tokens = 1000000000 }}
"""


async def p99(sink: Sink, turns: int, folder: Path) -> tuple[float, int]:
    """And how many model requests were made meanwhile. The model library is first imported among the messages."""
    async with InstantModel("search_memory", {"query": "plans"}, math.inf) as model:
        env = {"PATH": os.environ["PATH"], "WHENBOT_HOME": str(folder), "SLACK_API_URL": sink.url, **TOKENS}
        env |= {"WHENBOT_MODEL": "instant", "WHENBOT_MODEL_URL": model.url}
        start = math.ceil(time.time() + 9)

        def row(due: int, channel: int, text: str, kind: str) -> str:
            return f"{datetime.fromtimestamp(due, UTC).isoformat()},slack:C{channel:06},{text},{kind}"

        dues = range(start, start + SECONDS)
        rows = [row(due, n, str(due), "message") for due in dues for n in range(EACH_SECOND)]
        rows += [row(start + 1, 99, f"Do job {n}", "prompt") for n in range(turns)]
        (folder / "rows.csv").write_text("\n".join(["when,to,text,kind", *rows]))
        (folder / "whenbot.toml").write_text(UNCAPPED)
        quiet = asyncio.subprocess.DEVNULL
        if await (
            await asyncio.create_subprocess_exec(WHENBOT, "import", "rows.csv", env=env, cwd=folder, stdout=quiet)
        ).wait():
            sys.exit("The import failed.")
        all_in = sink.expect(SECONDS * EACH_SECOND)
        serve = await asyncio.create_subprocess_exec(
            WHENBOT, "serve", env=env, cwd=folder, stderr=asyncio.subprocess.PIPE
        )
        try:
            await asyncio.wait_for(all_in.wait(), start + SECONDS + 30 - time.time())
        finally:
            serve.kill()
            log = (await serve.communicate())[1].decode()
        if len(model.jobs) != turns or "failed" in log:
            sys.exit(f"Only {len(model.jobs)} of {turns} turns ran, or one failed.\n{log}")
    late = sorted(at - int(json.loads(body)["text"].split()[0]) for at, body in sink.arrivals)
    return late[math.ceil(len(late) * 0.99) - 1] * 1_000, model.requests


async def main(rounds: int) -> None:
    measured = []
    async with Sink() as sink:
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as idle, tempfile.TemporaryDirectory() as busy:
                measured.append(((await p99(sink, 0, Path(idle)))[0], *await p99(sink, TURNS, Path(busy))))
    idle_ms, busy_ms, requests = map(statistics.median, zip(*measured, strict=True))
    gaps = [one[1] - one[0] for one in measured]
    print(
        f"p99 lateness, median (range) of {rounds} rounds: idle {idle_ms:.0f} ms; with {TURNS} turns {busy_ms:.0f} ms"
    )
    print(
        f"Added: {statistics.median(gaps):.0f} ms ({min(gaps):.0f} to {max(gaps):.0f}), in {requests:,} model requests"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    asyncio.run(main(parser.parse_args().rounds))
