"""The lines that are typed, or piped in."""

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator
from contextlib import AbstractAsyncContextManager, aclosing
from typing import NamedTuple, Protocol

CLEAR, SAVE = "-", "/save"


class Entered(NamedTuple):
    text: str
    last: bool = False  # the rest of the form is to be skipped


class Keyboard(Protocol):
    """None is the end of the input, or Ctrl-C."""

    advice: str  # on filling in a form
    prefills: bool  # if not, a field's value must be shown beside it

    def opened(self) -> AbstractAsyncContextManager[object]: ...

    async def line(self) -> str | None: ...

    async def entry(self, value: str, multiline: bool) -> Entered | None:
        """What a field's value is to become."""


def attached_keyboard() -> Keyboard:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Piped(_standard_input())
    from whenbot_terminal.prompted import Prompted

    return Prompted()


class Piped:
    advice = (
        f"An empty line keeps a value, {CLEAR} clears it, and \\ at its end goes on to the next. "
        f"{SAVE} skips the rest; /cancel leaves."
    )
    prefills = False

    def __init__(self, lines: AsyncGenerator[str]) -> None:
        self._lines = lines

    def opened(self) -> AbstractAsyncContextManager[object]:
        return aclosing(self._lines)

    async def line(self) -> str | None:
        return await anext(self._lines, None)

    async def entry(self, value: str, multiline: bool) -> Entered | None:
        lines: list[str] = []
        while (line := await self.line()) is not None:
            if not (multiline and line.endswith("\\")):
                return Entered("\n".join([*lines, line]).strip() or value)
            lines.append(line[:-1])
        return None


async def _standard_input() -> AsyncGenerator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        # Not `sys.stdin` itself, whose lock the interpreter needs in order to exit.
        with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", closefd=False) as stream:
            for line in stream:
                loop.call_soon_threadsafe(lines.put_nowait, line.rstrip("\n"))
        loop.call_soon_threadsafe(lines.put_nowait, None)

    # A daemon, since a blocked read cannot be cancelled and must not keep the process alive.
    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line
