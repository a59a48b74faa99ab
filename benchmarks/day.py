"""A day's traffic through a real `whenbot serve`, with each hour's in a few seconds: does anything grow?"""

import asyncio
import signal
import sys
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.answers import use
from benchmarks.running import environment, load, megabytes, started
from tests.stages.discord import DiscordStage
from tests.stages.model import Call, ModelServer
from tests.stages.services import Services
from tests.stages.slack import SlackStage

HOURS, SECONDS, MESSAGES, CHANNELS, RUNS = 24, 8, 1_000, 200, 10


def serve() -> None:
    """As `whenbot serve`, and writes its number of tasks when it is signalled."""
    from whenbot.cli.bot import serve

    signal.signal(signal.SIGUSR1, lambda *_: Path("tasks").write_text(str(len(asyncio.all_tasks()))))
    serve()


async def main(folder: Path) -> None:
    async with SlackStage() as slack, DiscordStage() as discord, ModelServer() as model, Services() as site:
        for n in range(CHANNELS):
            slack.slack.add_channel(f"b{n}", ["whenbot"])
        env = (
            environment(folder, WHENBOT_MODEL="scripted", WHENBOT_MODEL_URL=f"{model.url}/v1") | discord.env | slack.env
        )
        (folder / "whenbot.toml").write_text(site.web)
        model.otherwise = lambda asked: "Done." if asked["messages"][-1]["role"] == "tool" else fetch
        fetch, first = Call("fetch", {"url": f"{site.url}/status"}), int(time.time()) + 25
        times = [datetime.fromtimestamp(first + hour * SECONDS, UTC).isoformat() for hour in range(HOURS)]
        places = [f"slack:{slack.ids[f'b{n % CHANNELS}']}" for n in range(MESSAGES)]
        await load(env, ((at, place, f"Reminder {n}") for at in times for n, place in enumerate(places)))
        async with started([sys.executable, "-m", "benchmarks.day", "serve"], env) as process:
            await asyncio.gather(slack.connected(), discord.connected())
            site.pages["/status"] = "<p>Up</p>"
            for n in range(RUNS):
                gate = f"when {site.url}/status changes" * (n % 2)
                await slack.command("owner", f"prompt every day at 4am {gate} (name p{n}): {n}. read {site.url}/status")
            for hour in range(HOURS):
                await asyncio.sleep((began := first + hour * SECONDS) - time.time())
                site.pages["/status"] = f"<p>Hour {hour}</p>"
                for n in range(RUNS):
                    await slack.command("owner", f"run p{n}")
                await asyncio.gather(
                    *(use(one, defaultdict(list), lambda t=began: time.time() < t + 4) for one in (slack, discord))
                )
                await asyncio.sleep(began + SECONDS - 0.5 - time.time())
                process.send_signal(signal.SIGUSR1)
                await asyncio.sleep(0.2)
                files, tasks = len(list(Path(f"/proc/{process.pid}/fd").iterdir())), (folder / "tasks").read_text()
                print(
                    f"hour {hour + 1:2}: {megabytes(process.pid, 'VmRSS'):4.0f} MB, {tasks} tasks, {files} open files"
                )
        posts, requests = sum(bool(seen.body) for seen in slack.seen), len(model.requests)
        print(f"{posts:,} posts, {requests:,} model requests, {len(slack.seen + discord.seen) - posts:,} cards")


if __name__ == "__main__":
    if sys.argv[1:]:
        serve()
    else:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(main(Path(folder)))
