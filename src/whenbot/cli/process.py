"""Wires a running bot together: the database, the engine, the desk and the adapters."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from importlib.metadata import entry_points

from whenbot.chat.desk import Desk
from whenbot.cli import site
from whenbot.cli.setup import checked_settings
from whenbot.config.errors import SettingError, WhenbotError
from whenbot.config.model import default_model
from whenbot.config.settings import TERMINAL, Settings
from whenbot.engine.engine import Engine
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.events import Event, Reply
from whenbot.schedules.operations import Operations
from whenbot.store.database import Database
from whenbot.tools.toolbox import Toolbox

log = logging.getLogger(__name__)


def run_bot(in_terminal: bool) -> None:
    settings = checked_settings()
    if not (adapters := _adapters(settings, in_terminal)):
        raise SettingError(
            "There is nothing to connect to. Run `whenbot init`, or set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or "
            "DISCORD_TOKEN, in the environment or in .env. To try the bot with no tokens, run `whenbot chat`."
        )
    _until_signalled(lambda stop: serve(settings, adapters, stop))


def run_site() -> None:
    settings = checked_settings()
    _until_signalled(lambda stop: site.serve_alone(settings, _adapters(settings, in_terminal=False), stop))


def _until_signalled(work: Callable[[asyncio.Event], Awaitable[None]]) -> None:
    async def until_signalled() -> None:
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        # The libraries' objects live for ever, and a post's for milliseconds: collecting either only slows a burst.
        gc.freeze()
        gc.set_threshold(20_000)
        # A post needs the interpreter dozens of times, and a busy model library keeps it for this long each time.
        sys.setswitchinterval(0.0002)
        await work(stop)

    asyncio.run(until_signalled())


async def serve(settings: Settings, adapters: list[Adapter], stop: asyncio.Event) -> None:
    """Until `stop` is set, or no adapter is left."""
    default_model(settings)  # a wrong setting is better found now than at the first prompt
    with closing(Database(settings.database)) as database:
        connected: dict[str, Adapter] = {}
        toolbox = Toolbox(database, settings)
        operations = Operations(database, settings, connected, toolbox.check)
        engine = Engine(database, settings, toolbox, operations)
        desk = Desk(database, settings, connected, operations, database.now)

        async def handle_in_turn(event: Event) -> Reply | None:
            """A piped line may answer what the agent says to the one before."""
            if (reply := await desk.handle(event)) is None:
                await engine.drain(TERMINAL)
            return reply

        async def attend(adapter: Adapter) -> None:
            def ready() -> None:
                if adapter.platform not in connected:
                    connected[adapter.platform] = adapter
                    engine.connect(adapter)
                    log.info("Connected to %s.", adapter.platform.title())

            piped = adapter.platform == TERMINAL and not sys.stdin.isatty()
            await adapter.run(handle_in_turn if piped else desk.handle, ready)
            # A person who quits wants to leave; piped input wants what it asked for.
            if piped:
                await engine.drain(adapter.platform)

        running = {asyncio.create_task(attend(adapter)): adapter.platform for adapter in adapters}
        stopping = asyncio.create_task(stop.wait())
        in_terminal = TERMINAL in running.values()
        web = asyncio.create_task(site.serve_beside(database, settings, connected, operations, on_demand=in_terminal))
        try:
            while running and not stop.is_set():
                await asyncio.wait([*running, stopping], return_when=asyncio.FIRST_COMPLETED)
                for task in [task for task in running if task.done()]:
                    platform = running.pop(task)
                    if error := task.exception():
                        if platform not in connected or not running:
                            raise error
                        trace = None if isinstance(error, WhenbotError) else error
                        log.error("%s has stopped, and the rest goes on: %s", platform.title(), error, exc_info=trace)
        finally:
            # The adapters outlive the engine, which needs them for the posts under way.
            try:
                await engine.stop()
            finally:
                stopping.cancel()
                for task in (web, *running):
                    task.cancel()
                await asyncio.gather(web, *running, return_exceptions=True)
                await toolbox.close()


def _adapters(settings: Settings, in_terminal: bool) -> list[Adapter]:
    points = [point for point in entry_points(group="whenbot.adapters") if (point.name == TERMINAL) == in_terminal]
    return [adapter for point in points if (adapter := point.load()(settings))]
