"""The keyboard of a real terminal."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import patch_stdout

from whenbot_terminal.keyboard import Entered

_GREETING = (
    "Whenbot. Try `remind me in 5 seconds to stretch`, `new` or `help`. A number presses a button; `quit` leaves."
)


class Prompted:
    advice = "Enter goes on, and Alt-Enter begins a new line. Ctrl-S skips the rest; Ctrl-C leaves."
    prefills = True

    def __init__(self) -> None:
        self._commands: PromptSession[str] = PromptSession("> ")

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        print(_GREETING, end="\n\n")
        # Posts then appear above the line that is being typed.
        with patch_stdout(raw=True):
            yield

    async def line(self) -> str | None:
        return await _read(self._commands)

    async def entry(self, value: str, multiline: bool) -> Entered | None:
        keys, last = KeyBindings(), False

        @keys.add("enter")
        def go_on(event: KeyPressEvent) -> None:
            event.current_buffer.validate_and_handle()

        @keys.add("c-s")
        def save(event: KeyPressEvent) -> None:
            nonlocal last
            last = True
            go_on(event)

        @keys.add("escape", "enter", filter=multiline)
        def new_line(event: KeyPressEvent) -> None:
            event.current_buffer.newline(copy_margin=False)

        text = await _read(PromptSession("  ", multiline=multiline, key_bindings=keys), value)
        return None if text is None else Entered(text, last)


async def _read(session: PromptSession[str], value: str = "") -> str | None:
    try:
        return await session.prompt_async(default=value, handle_sigint=False)
    except (EOFError, KeyboardInterrupt):
        return None
