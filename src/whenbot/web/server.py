"""Serves the site inside the bot's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from whenbot.web.app import create_app
from whenbot.web.site import Site


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are the bot's."""
        yield


@asynccontextmanager
async def serving(site: Site, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        create_app(site),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",
        access_log=False,  # it would hold sign-in links, and what people search for
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
