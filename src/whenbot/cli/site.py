"""Starts the dashboard: beside a running bot, which it must never stop, or alone."""

import asyncio
import logging
import select
import socket
from collections.abc import Mapping
from contextlib import closing
from importlib import import_module

from whenbot.config.errors import SettingError
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules.operations import Operations
from whenbot.store.database import Database, give_way
from whenbot.tools.toolbox import Toolbox

log = logging.getLogger(__name__)


async def serve_beside(
    database: Database, settings: Settings, connected: Mapping[str, Adapter], operations: Operations, on_demand: bool
) -> None:
    """Until cancelled. `on_demand`: the web libraries, which are slow to load, wait until someone calls."""
    try:
        if settings.listener:
            await _serve(database, settings, connected, operations, settings.listener, on_demand)
    except SettingError as error:
        log.warning("%s The bot goes on without its dashboard.", error)
    except Exception:
        log.exception("The dashboard has stopped, and the bot goes on without it")


async def serve_alone(settings: Settings, adapters: list[Adapter], stop: asyncio.Event) -> None:
    """The platforms are only asked who people are, and what they may see."""
    if (address := settings.listener) is None:
        raise SettingError("WHENBOT_WEB is off. Set it to a host and port, like 127.0.0.1:8340.")
    with closing(Database(settings.database)) as database:
        connected: dict[str, Adapter] = {}
        toolbox = Toolbox(database, settings)
        operations = Operations(database, settings, connected, toolbox.check)

        async def attend(adapter: Adapter) -> None:
            await adapter.run(None, lambda: connected.update({adapter.platform: adapter}))

        duties = (stop.wait(), _serve(database, settings, connected, operations, address), *map(attend, adapters))
        tasks = [asyncio.create_task(duty) for duty in duties]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await toolbox.close()


async def _serve(
    database: Database,
    settings: Settings,
    connected: Mapping[str, Adapter],
    operations: Operations,
    address: tuple[str, int],
    on_demand: bool = False,
) -> None:
    give_way()
    with listen(settings, address) as listener:
        log.info("The dashboard is at %s. `whenbot dashboard` gives a link to sign in.", settings.site)
        if on_demand:
            await _first_caller(listener)
        # Off the loop, so that a post that is due meanwhile does not wait for it.
        await asyncio.to_thread(import_module, "whenbot.web.server")
        from whenbot.web.server import serving
        from whenbot.web.site import Site

        async with serving(Site(database, settings, connected, operations, database.now), listener):
            await asyncio.Future()


def listen(settings: Settings, address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(address, family=socket.AF_INET6 if ":" in address[0] else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise SettingError(f"Cannot listen on {settings.web}: {cause}. Set WHENBOT_WEB to another port.") from None
    # asyncio sets this only on sockets that it makes. Without it, a body waits 40 ms for its headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _first_caller(listener: socket.socket) -> None:
    # Windows' event loop cannot watch a socket without accepting from it.
    while not select.select([listener], [], [], 0)[0]:
        await asyncio.sleep(0.1)
