"""The terminal's adapter."""

import asyncio
import re
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from dateutil.tz import gettz

from whenbot.config.settings import TERMINAL, TERMINAL_USER, Settings
from whenbot.platforms.cards import Card
from whenbot.platforms.directory import BOT_NAME, Access, Channel, Person, Role, Said, Transcript
from whenbot.platforms.events import Click, Event, Handler, Submit, Typed, Upload, Via
from whenbot.platforms.forms import FormLimits
from whenbot.platforms.mentions import Mention
from whenbot.platforms.posts import POST_GONE, Address, Fault, PlatformError, Post, Receipt
from whenbot_terminal import files
from whenbot_terminal.forms import Filling
from whenbot_terminal.keyboard import Keyboard
from whenbot_terminal.screen import Screen

_REMEMBERED = 1_000  # messages in each channel
# People who have read the docs type the slash command, whatever its name, or mention the bot. `/clear` is a request.
_ADDRESS = re.compile(r"^(/(?!clear(?!\S))\S+|@whenbot\b)\s*", re.IGNORECASE)


class TerminalAdapter:
    platform = TERMINAL
    posts_per_second: int | None = None
    form_limits = FormLimits()
    is_connected = True

    def __init__(self, settings: Settings, keyboard: Keyboard, screen: Screen) -> None:
        self._person = Person(TERMINAL_USER, "you", Role.ADMIN, zone=settings.timezone, workspace=TERMINAL)
        self._zone = gettz(settings.timezone)
        self._commands = ("/schedule", f"/{settings.command}")
        self._downloads = settings.home / "downloads"
        self._keyboard = keyboard
        self._screen = screen
        self._started = datetime.now(UTC)
        self._shown: dict[str, deque[tuple[str, Said]]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))

    async def run(self, handle: Handler | None, ready: Callable[[], None]) -> None:
        """Returns at the end of the input."""
        ready()
        if handle is None:
            return
        async with self._keyboard.opened():
            while (line := await self._keyboard.line()) is not None:
                if (text := line.strip()).lower() in ("quit", "exit"):
                    return
                if text and (event := self._event(text)):
                    await self._answer(handle, event)

    async def _answer(self, handle: Handler, event: Event) -> None:
        reply = await handle(event)
        answered: Collection[str] = ()
        while reply and reply.form:
            if (filled := await Filling(reply.form, self._keyboard, self._screen).fill(answered)) is None:
                self._screen.show_card(Card(lines=(("All right, nothing is saved.",),)))
                return
            answered = filled.values.keys()
            reply = await handle(Submit(**_by_me(), form=reply.form.id, values=filled.values, button=filled.button))
        if reply:
            self._screen.show_card(reply.card)

    def _event(self, line: str) -> Event | None:
        if not re.fullmatch("[0-9]{1,6}", line):
            return self._typed(line)
        if not 1 <= int(line) <= len(self._screen.actions):
            self._screen.show_card(
                Card(lines=((f"There is no button {line}. A card's buttons are numbered below it.",),))
            )
            return None
        return Click(**_by_me(), action=self._screen.actions[int(line) - 1], in_public=False)

    def _typed(self, line: str) -> Typed:
        whose = _by_me()
        if line.lower() in self._commands:
            return Typed(**whose, text="", via=Via.COMMAND)
        text, uploads = files.attached_to(_ADDRESS.sub("", line))
        self._shown[TERMINAL_USER].append((whose["id"], Said(self._person.name, datetime.now(UTC), text, link="")))
        at = Address(TERMINAL_USER, is_person=True)
        return Typed(**whose, text=text, via=Via.DM, message=whose["id"], answer_at=at, files=uploads)

    async def person(self, workspace: str, person: str) -> Person | None:
        return self._person if person == TERMINAL_USER else None

    async def members(self, workspace: str, group: str) -> list[str]:
        raise PlatformError(Fault.TARGET, "The terminal has no groups. Use one on Slack or Discord.")

    async def channel(self, workspace: str, reference: str) -> Channel | None:
        if reference == TERMINAL_USER:
            return Channel(reference, TERMINAL, "you", private=True, dm_with=TERMINAL_USER)
        name = reference.lower()
        return Channel(name, TERMINAL, name[1:], private=False) if re.fullmatch(r"#[\w-]{1,80}", name) else None

    async def access(self, channel: Channel, person: str, mentions: Sequence[Mention] = ()) -> Access:
        return Access(Role.ADMIN, reads=True, posts=True, pings=frozenset(mention.token for mention in mentions))

    async def prepare_to_post(self, channel: Channel) -> None:
        """Every channel here is open."""

    async def prepare_to_read(self, channel: Channel) -> None:
        """Every channel here is open."""

    async def prepare_to_message(self, person: str) -> None:
        """The one person here cannot close their DMs."""

    async def send(self, address: Address, post: Post, key: str, part: int, first: str = "") -> Receipt:
        saved = [await asyncio.to_thread(files.save, self._downloads, file) for file in post.files]
        now = datetime.now(UTC)
        self._screen.show_post(_name(address), post, now.astimezone(self._zone), saved)
        self._shown[address.id].append((key, Said(BOT_NAME, now, post.text, link="")))
        return Receipt(key, link="")

    async def update(self, address: Address, id: str, post: Post) -> None:
        shown = self._shown[address.id]
        for position, (key, said) in enumerate(shown):
            if key == id:
                shown[position] = (key, replace(said, text=post.text))
                self._screen.show_update(_name(address), post, datetime.now(UTC).astimezone(self._zone))
                return
        raise PlatformError(Fault.TARGET, POST_GONE)

    async def delete(self, address: Address, id: str) -> None:
        shown = self._shown[address.id]
        for key, said in [one for one in shown if one[0] == id]:
            shown.remove((key, said))
            self._screen.show_removal(_name(address), said.at.astimezone(self._zone))

    async def download(self, upload: Upload, limit: int) -> bytes:
        return await asyncio.to_thread(files.read, upload, limit)

    async def find(
        self, address: Address, post: Post, key: str, part: int, since: datetime, first: str = ""
    ) -> Receipt | None:
        if any(shown == key for shown, _ in self._shown[address.id]):
            return Receipt(key, link="")
        if since < self._started:
            raise PlatformError(Fault.TARGET, "What an earlier terminal showed is not kept.")
        return None

    async def read(self, channel: Channel, since: datetime, limit: int) -> Transcript:
        return self._transcript(channel.id, since, limit)

    async def read_dm(self, person: str, since: datetime, limit: int) -> Transcript:
        if person != TERMINAL_USER:
            raise PlatformError(Fault.TARGET, "Nobody but you is in this terminal.")
        return self._transcript(person, since, limit)

    def _transcript(self, place: str, since: datetime, limit: int) -> Transcript:
        messages = [said for _, said in self._shown[place] if said.at > since]
        return Transcript(tuple(messages[-limit:]), cut_short=len(messages) > limit)


def _name(address: Address) -> str:
    return "@you" if address.is_person else address.id


def _by_me() -> dict[str, Any]:
    where = {"platform": TERMINAL, "workspace": TERMINAL, "channel": TERMINAL_USER}
    return {"id": uuid.uuid4().hex, "person": TERMINAL_USER, **where}
