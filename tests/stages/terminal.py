"""The terminal as a stage. Its one person answers to every name."""

import asyncio
import re

from rich.console import Console

from tests.stages.stage import Seen, Stage
from whenbot_terminal.adapter import TerminalAdapter
from whenbot_terminal.screen import Screen


class _Watched(TerminalAdapter):
    """The screen shows no ids, so this tells the stage which post an update is of."""

    def __init__(self, stage, *arguments):
        super().__init__(*arguments)
        self._stage = stage
        self._sent = {}

    async def send(self, *arguments, **named):
        receipt = await super().send(*arguments, **named)
        self._sent[receipt.id] = self._stage.seen[-1]
        return receipt

    async def update(self, address, id, post):
        self._stage.updating = self._sent.get(id)
        await super().update(address, id, post)


class TerminalStage(Stage):
    platform = workspace = "terminal"

    def __init__(self):
        super().__init__()
        self.env = {}
        self.ids = {"member": "me", "owner": "me", "eng": "#eng", "support": "#support"}
        self.is_connected = False
        self.updating = None
        self._lines = asyncio.Queue()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass

    def create(self, settings):
        return _Watched(self, settings.timezone, self._typed(), Screen(Console(file=self, width=100)))

    def tag(self, name):
        return self.ids[name]

    async def command(self, person, text, channel="eng"):
        before = len(self.seen)
        self._lines.put_nowait(text)
        return (await self.until(lambda: [seen for seen in self.seen[before:] if not seen.body]))[0]

    dm = mention = command

    async def click(self, person, seen, label):
        return await self.command(person, seen.buttons[label])

    async def _typed(self):
        self.is_connected = True
        self.changed()
        try:
            while True:
                yield await self._lines.get()
        finally:
            self.is_connected = False
            self.changed()

    def write(self, shown):
        """The console's file: one call for each card or post."""
        lines = shown.rstrip("\n").split("\n")
        buttons = {label: n for n, label in re.findall(r"\[(\d+)\] (.+?)(?=  \[|$)", lines[-1])}
        lines = lines[:-1] if buttons else lines
        seen = Seen("@member", "\n".join(lines), buttons=buttons)
        if lines[0].startswith(("▶", "↻")):
            seen.where = lines[0].split()[1].removeprefix("#").replace("@you", "@member")
            seen.body = "\n".join(line for line in lines[1:] if not line.startswith("Scheduled by"))
        if lines[0].startswith("↻"):
            self.updating.text, self.updating.body, self.updating.buttons = seen.text, seen.body, seen.buttons
            self.updating.updates += 1
        elif shown.strip():
            self.seen.append(seen)
        self.changed()

    def flush(self):
        pass
