"""The terminal as a stage. Its one person answers to every name."""

import asyncio
import re
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from tests.stages.stage import Seen, SeenForm, Stage
from whenbot_terminal.adapter import TerminalAdapter
from whenbot_terminal.keyboard import CLEAR, SAVE, Piped
from whenbot_terminal.screen import Screen

_ENDING = object()


class _Watched(TerminalAdapter):
    """The screen shows no ids, so this tells the stage which post an update or a removal is of."""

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

    async def delete(self, address, id):
        self._stage.updating = self._sent.get(id)
        await super().delete(address, id)


class _WatchedScreen(Screen):
    """A form shows one field at a time, so this tells the stage the whole of it, and what is being asked."""

    def __init__(self, stage):
        super().__init__(Console(file=stage, width=100))
        self._stage = stage

    def show_form(self, form, advice):
        fields = {field.label: field for field in form.fields}
        self._stage.answers.append(
            SeenForm(
                form.title,
                {label: {c.value: c.label for c in f.choices}.get(f.value, f.value) for label, f in fields.items()},
                {label: f"{f.hint} {f.error}".strip() for label, f in fields.items()},
                {label: [choice.label for choice in f.choices] for label, f in fields.items() if f.choices},
                {button.label: f"/{button.label}" for button in form.buttons},
            )
        )

    def show_field(self, field, with_value):
        self._stage.ask(field.label)

    def show_ending(self, submit, commands):
        self._stage.ask(_ENDING)


class TerminalStage(Stage):
    platform = workspace = "terminal"

    def __init__(self):
        super().__init__()
        self.env = {}
        self.ids = {"member": "me", "owner": "me", "eng": "#eng", "support": "#support"}
        self.is_connected = False
        self.updating = None
        self.answers = []  # cards and forms
        self._asked = None
        self._lines = asyncio.Queue()

    async def __aenter__(self):
        self._folder = TemporaryDirectory()
        return self

    async def __aexit__(self, *_):
        self._folder.cleanup()

    def create(self, settings):
        return _Watched(self, settings, Piped(self._typed()), _WatchedScreen(self))

    def tag(self, name):
        return self.ids[name]

    async def command(self, person, text, channel="eng", files=None):
        if self._asked:
            await self._answer_to("/cancel")
        line = text or "/schedule"
        for name, content in (files or {}).items():
            (path := Path(self._folder.name, name)).write_bytes(content)
            line += f" < {shlex.quote(str(path))}"
        return await self._answer_to(line)

    dm = mention = command

    async def click(self, person, seen, label):
        return await self.command(person, seen.buttons[label])

    async def submit(self, person, form, values=None, button=None):
        left = dict(values or {})
        assert left.keys() <= form.values.keys() and form is self.answers[-1]
        last = None
        while (asked := await self.until(lambda: self._asked)) and left:
            assert asked != last, f"{asked} needs another value"
            last = asked
            typed = "/again" if asked is _ENDING else (left.pop(asked) or CLEAR) if asked in left else ""
            self._type(typed.replace("\n", "\\\n"))
        return await self._answer_to(form.buttons[button] if button else SAVE)

    def ask(self, what):
        self._asked = what
        self.changed()

    def _type(self, text):
        self._asked = None
        for line in text.split("\n"):
            self._lines.put_nowait(line)

    async def _answer_to(self, line):
        before = len(self.answers)
        self._type(line)
        return (await self.until(lambda: self.answers[before:]))[0]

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
            seen.body = "\n".join(line for line in lines[1:] if not line.startswith(("Scheduled by", "File: ")))
            paths = [Path(line.removeprefix("File: ")) for line in lines if line.startswith("File: ")]
            seen.files = {path.name: path.read_bytes() for path in paths}
        if lines[0].startswith("✕"):
            self.updating.deleted = True
        elif lines[0].startswith("↻"):
            self.updating.text, self.updating.body, self.updating.buttons = seen.text, seen.body, seen.buttons
            self.updating.updates += 1
        elif shown.strip():
            self.seen.append(seen)
            self.answers += [] if lines[0].startswith("▶") else [seen]
        self.changed()

    def flush(self):
        pass
