"""The terminal's adapter."""

import re
import uuid
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime

from whenbot.config.settings import TERMINAL, TERMINAL_USER
from whenbot.platforms.cards import Card
from whenbot.platforms.directory import BOT_NAME, Access, Channel, Person, Role, Said, Transcript
from whenbot.platforms.events import Click, Event, Handler, Typed, Via
from whenbot.platforms.mentions import Mention
from whenbot.platforms.posts import POST_GONE, Address, Fault, PlatformError, Post, Receipt
from whenbot_terminal.screen import Screen

_REMEMBERED = 1_000  # messages in each channel
# People who have read the docs type the slash command, whatever its name, or mention the bot. `/clear` is a request.
_ADDRESS = re.compile(r"^(/(?!clear(?!\S))\S+|@whenbot\b)\s*", re.IGNORECASE)


class TerminalAdapter:
    platform = TERMINAL
    posts_per_second: int | None = None

    def __init__(self, zone: str, lines: AsyncGenerator[str], screen: Screen) -> None:
        self._person = Person(TERMINAL_USER, "you", Role.ADMIN, zone=zone, workspace=TERMINAL)
        self._lines = lines
        self._screen = screen
        self._started = datetime.now(UTC)
        self._shown: dict[str, deque[tuple[str, Said]]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))

    async def run(self, handle: Handler, ready: Callable[[], None]) -> None:
        """Returns at the end of the input."""
        ready()
        async with aclosing(self._lines):
            async for line in self._lines:
                if (text := line.strip()).lower() in ("quit", "exit"):
                    return
                if text and (event := self._event(text)) and (reply := await handle(event)):
                    self._screen.show_card(reply.card)

    def _event(self, text: str) -> Event | None:
        id, me = uuid.uuid4().hex, TERMINAL_USER
        if not re.fullmatch("[0-9]{1,6}", text):
            text = _ADDRESS.sub("", text)
            self._shown[me].append((id, Said(self._person.name, datetime.now(UTC), text, link="")))
            return Typed(
                id=id,
                platform=TERMINAL,
                workspace=TERMINAL,
                person=me,
                channel=me,
                text=text,
                via=Via.DM,
                message=id,
                answer_at=Address(me, is_person=True),
            )
        if not 1 <= int(text) <= len(self._screen.actions):
            self._screen.show_card(
                Card(lines=((f"There is no button {text}. A card's buttons are numbered below it.",),))
            )
            return None
        action = self._screen.actions[int(text) - 1]
        return Click(
            id=id, platform=TERMINAL, workspace=TERMINAL, person=me, channel=me, action=action, in_public=False
        )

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
        now = datetime.now(UTC)
        self._screen.show_post(_name(address), post, now.astimezone())
        self._shown[address.id].append((key, Said(BOT_NAME, now, post.text, link="")))
        return Receipt(key, link="")

    async def update(self, address: Address, id: str, post: Post) -> None:
        shown = self._shown[address.id]
        for position, (key, said) in enumerate(shown):
            if key == id:
                shown[position] = (key, replace(said, text=post.text))
                self._screen.show_update(_name(address), post, datetime.now(UTC).astimezone())
                return
        raise PlatformError(Fault.TARGET, POST_GONE)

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
