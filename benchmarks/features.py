"""How much longer each feature takes with many schedules than with 100, through each interface of real processes.

`scenes` has what is done. The dashboard, and what the API only reads, are in `pages`.
"""

import argparse
import asyncio
import itertools
import re
import shlex
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

import aiohttp

from benchmarks import scenes, stock
from benchmarks.model import InstantModel
from benchmarks.running import WHENBOT, Env, location, started
from benchmarks.stock import Tenant
from tests.postgres import Cluster
from tests.stages.discord import DiscordStage
from tests.stages.slack import SlackStage
from tests.stages.stage import Seen, SeenForm, Stage
from whenbot.config.settings import Settings
from whenbot.platforms.directory import Role
from whenbot.schedules.actors import Actor
from whenbot.schedules.passes import Passes
from whenbot.store.database import Database

FEW, ROUNDS = 100, 5
_ENOUGH = 1  # seconds, after which a scene is not played again
_PATIENCE = 120  # seconds
_CHANNEL = 6  # it has active schedules, one of them the member's
_numbers = itertools.count()


class Timed(NamedTuple):
    ratio: float
    ms: float  # with many
    label: str


class Player(NamedTuple):
    perform: Callable[[str, str, str], Awaitable[str]]  # who, what and the pattern expected, into the answer's text
    words: dict[str, str]  # that fill in an act


@asynccontextmanager
async def serving(stage: Stage, env: Env, tenant: Tenant) -> AsyncIterator[dict[str, str]]:
    """Gives the words that fill in an act."""
    for n, id in enumerate(tenant.channels):
        if isinstance(stage, SlackStage):
            stage.slack.add_channel(f"b{n}", ["owner", "admin", "member", "whenbot"])
            stage.slack.conversations[id] = channel = stage.slack.conversations.pop(stage.ids[f"b{n}"])
            channel.id = stage.ids[f"b{n}"] = id
        else:
            stage.world.add_channel(f"b{n}", id=id)
    stage.until = partial(_patiently, stage.until)
    async with stage, started([WHENBOT, "serve"], env | stage.env):
        await stage.connected()
        tags = {name: stage.tag(name) for name in ("eng", "support", "member", "other")}
        yield tags | {"stocked": f"<#{tenant.channels[_CHANNEL]}>", "to": f"{stage.platform}:{stage.ids['eng']}"}


def _patiently(until: Callable[..., Awaitable[object]], find: object, timeout: float = _PATIENCE) -> Awaitable[object]:
    return until(find, timeout)


@asynccontextmanager
async def chat(kind: type[Stage], env: Env, tenant: Tenant) -> AsyncIterator[Player]:
    stage, answers = kind(), list[Seen | SeenForm]()

    async def act(who: str, what: str) -> Seen | SeenForm | list[tuple[str, str]]:
        match what.split(" ", 1):
            case _ if what.startswith("["):
                return await stage.click(who, answers[-1], _label(what, answers[-1].buttons))
            case ["submit"]:
                return await stage.submit(who, answers[-1])
            case ["home"]:
                return await stage.home(who)
            case ["shortcut"]:
                return await stage.shortcut(who, "eng", "Any news?")
            case ["suggest", typed]:
                return await stage.suggestions(who, typed)
            case ["import"]:
                return await stage.mention(who, what, files={"rows.csv": _rows(env, words["to"]).read_bytes()})
        return await stage.command(who, what)

    async def perform(who: str, what: str, expected: str) -> str:
        if isinstance(answer := await act(who, what), list):
            return str(answer)
        answers.append(answer)
        return answer.title if isinstance(answer, SeenForm) else f"{answer.text} {[*answer.buttons]}"

    async with serving(stage, env, tenant) as words:
        yield Player(perform, words)


@asynccontextmanager
async def terminal(env: Env, tenant: Tenant) -> AsyncIterator[Player]:
    buttons: dict[str, str] = {}

    async def perform(who: str, what: str, expected: str) -> str:
        """Nothing marks the end of an answer, so this reads until the expected one is there."""
        nonlocal buttons
        typed = {"submit": "/save", "import": f"import < {_rows(env, 'terminal:#eng')}"}
        line = buttons[_label(what, buttons)] if what.startswith("[") else typed.get(what, what)
        process.stdin.write(f"{line}\n".encode())
        shown = ""
        with suppress(TimeoutError):
            while not (shown and re.search(expected, shown, re.DOTALL)):
                if not (more := await asyncio.wait_for(process.stdout.read(1 << 16), _PATIENCE)):
                    break
                shown = re.sub(r"(?s)▶ #.*?\n\n", "", shown + more.decode())  # less any post
        buttons = {label: n for n, label in re.findall(r"\[(\d+)\] (.+?)(?=  \[|\n)", shown)}
        return shown

    async with started([WHENBOT, "chat"], env | {"COLUMNS": "200"}, stdin=PIPE, stdout=PIPE) as process:
        await perform("owner", "help", "remind")
        yield Player(
            perform, {"eng": "#eng", "support": "#support", "member": "mine", "stocked": tenant.channels[_CHANNEL]}
        )


@asynccontextmanager
async def cli(env: Env, tenant: Tenant) -> AsyncIterator[Player]:
    folder, to = Path(env["WHENBOT_HOME"]), "slack:C0ENG"

    async def perform(who: str, what: str, expected: str) -> str:
        _rows(env, to)
        process = await asyncio.create_subprocess_exec(WHENBOT, *shlex.split(what), env=env, cwd=folder, stdout=PIPE)
        shown, _ = await process.communicate()
        return "" if process.returncode else shown.decode()

    (folder / "flow.yaml").write_text(scenes.FLOW)
    yield Player(perform, {"to": to, "stocked": f"slack:{tenant.channels[_CHANNEL]}"})


@asynccontextmanager
async def api(env: Env, tenant: Tenant) -> AsyncIterator[Player]:
    async def perform(who: str, what: str, expected: str) -> str:
        method, path, body = (*what.split(" ", 2), None)[:3]
        headers = {"Authorization": f"Bearer {tokens[who]}", "Content-Type": "application/json"}
        async with client.request(
            method, f"http://{env['WHENBOT_WEB']}/api/{path}", data=body, headers=headers
        ) as answer:
            return await answer.text() if answer.ok else answer.reason

    async with serving(SlackStage(), env, tenant) as words, aiohttp.ClientSession() as client:
        with closing(Database(location(env))) as database:
            passes, tokens = Passes(database, Settings.model_construct(), {}), {}
            for who, id in (("owner", tenant.owner), ("member", tenant.member)):
                actor = Actor("slack", tenant.workspace, id, who, Role.MEMBER)
                tokens[who] = await passes.new_token(actor, "benchmark", database.now())
        await asyncio.sleep(3)  # the site starts once the bot has
        yield Player(perform, words)


def _label(press: str, buttons: Iterable[str]) -> str:
    return next(label for label in buttons if label.startswith(press.strip("[]")))


def _rows(env: Env, to: str) -> Path:
    file = Path(env["WHENBOT_HOME"], "rows.csv")
    file.write_text(f"when,to,text\ndaily at 9am UTC,{to},Imported {next(_numbers)}")
    return file


INTERFACES = {
    "slack": (partial(chat, SlackStage), stock.SLACK, scenes.SLACK),
    "discord": (partial(chat, DiscordStage), stock.DISCORD, scenes.DISCORD),
    "terminal": (terminal, stock.TERMINAL, scenes.TERMINAL),
    "api": (api, stock.SLACK, scenes.API),
    "cli": (cli, stock.SLACK, scenes.CLI),
}


async def play(player: Player, scene: scenes.Scene, times: dict[str, list[float]]) -> bool:
    """Says whether each answer was the expected one."""
    (who, acts), words = scene, player.words | {"n": str(next(_numbers)), "flow": scenes.FLOW}
    for act, expected in acts.items():
        began = time.perf_counter()
        answer = await player.perform(who, act.format(**words), expected)
        if not (found := re.search(expected, answer, re.DOTALL)):
            print(f"WRONG: the {who}'s {act!r} was answered with {answer[:600]!r}", flush=True)
            return False
        times[act].append((time.perf_counter() - began) * 1e3)
        words |= found.groupdict()
    return True


async def compare(name: str, envs: list[Env], only: str) -> tuple[list[Timed], bool]:
    """Prints each act's times as it goes. Also says whether all the answers were right."""
    open_player, tenant, script = INTERFACES[name]
    timed, right = [], True
    async with open_player(envs[0], tenant) as with_few, open_player(envs[1], tenant) as with_many:
        for scene in (one for one in script if any(only in act for act in one[1])):
            few, many, began = defaultdict(list), defaultdict(list), time.monotonic()
            for _ in range(ROUNDS):
                played = await play(with_few, scene, few) and await play(with_many, scene, many)
                if not played or time.monotonic() - began > _ENOUGH:
                    break
            right &= played
            for act in many:
                small, large = statistics.median_low(few[act]), statistics.median_low(many[act])
                timed.append(one := Timed(large / small, large, f"{scene[0]}: {act}"[:52]))
                print(f"{name:9}{one.label:54}{small:7.0f}{large:7.0f}{one.ratio:7.1f}×", flush=True)
    return timed, right


def summary(name: str, timed: list[Timed]) -> str:
    ratio, ms = statistics.median(one.ratio for one in timed), statistics.median(one.ms for one in timed)
    gaps = [f"\n  {one.label}: {one.ms:,.0f} ms, {one.ratio:.1f}×" for one in sorted(timed)[::-1] if one.ratio > 2]
    return f"{name}: {len(timed)} acts, with a median of {ms:.0f} ms and {ratio:.2f}×. Over 2×: {len(gaps)}" + "".join(
        gaps
    )


async def main(size: int, names: list[str], only: str, folder: Path, cluster: Cluster | None) -> None:
    print(f"Median ms with {FEW} schedules, with {size:,}, and the ratio. Each has {stock.RUNS_EACH} runs.")
    print(f"A scene is played up to {ROUNDS} times; one that takes over {_ENOUGH} s is a single cold sample.")
    stores, results = dict[Tenant, list[Env]](), {}
    async with InstantModel("", {}, 0) as model:
        for name in names:
            if (tenant := INTERFACES[name][1]) not in stores:
                stores[tenant] = [await stock.stocked(folder, cluster, count, tenant=tenant) for count in (FEW, size)]
            envs = [env | {"WHENBOT_MODEL": "instant", "WHENBOT_MODEL_URL": model.url} for env in stores[tenant]]
            results[name] = await compare(name, envs, only)
    print(*(summary(name, timed) for name, (timed, _) in results.items() if timed), sep="\n")
    if not all(right for _, right in results.values()):
        sys.exit("Some answers were wrong.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=100_000)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=[*INTERFACES])
    parser.add_argument("--only", default="", metavar="WORD", help="just the scenes with an act that has this word")
    parser.add_argument("--postgres", action="store_true", help="store in a PostgreSQL server that this starts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Cluster() if arguments.postgres else nullcontext() as cluster:
        asyncio.run(main(arguments.size, arguments.through, arguments.only, Path(folder), cluster))
