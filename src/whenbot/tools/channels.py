"""Reading the channels and DMs that an owner named."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Channel, Said
from whenbot.store.records import Place
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach, called, find, listing
from whenbot.tools.tool import Arguments, Tool, ToolError

MESSAGES = 500
CHARACTERS = 80_000  # of one channel
ALL_CHARACTERS = 240_000  # shared among a prompt's channels, so that they fit a model's context together

DaysBack = Annotated[
    float | None, Field(gt=0, le=366, description="Leave it out unless the instruction names a period.")
]


class ReadChannel(Arguments):
    """Read a channel's recent messages, with their threads."""

    channel: str
    days_back: DaysBack = None


class ReadDm(Arguments):
    """Read your own recent direct messages with a person, both theirs and yours."""

    person: str = ""
    days_back: DaysBack = None


@dataclass(frozen=True)
class Reader:
    adapter: Adapter | None  # None where there is no platform to read
    reach: Reach
    journal: Journal

    def tools(self) -> list[Tool]:
        channels = tuple(one for one in self.reach.sources if not one.is_person)
        people = tuple(one for one in self.reach.sources if one.is_person)

        async def read_channel(asked: ReadChannel) -> str:
            return await self._read(channels, asked.channel, asked.days_back)

        async def read_dm(asked: ReadDm) -> str:
            return await self._read(people, asked.person or people[0].id, asked.days_back)

        tools = [Tool.of("read_channel", ReadChannel, read_channel, more=self._more(channels))] if channels else []
        return tools + ([Tool.of("read_dm", ReadDm, read_dm, more=self._more(people))] if people else [])

    def _more(self, sources: tuple[Place, ...]) -> str:
        since = self._time(min(map(self.reach.since, sources)))
        return f"You can read {listing(sources)}. By default it gives what was written since {since}."

    async def _read(self, sources: tuple[Place, ...], name: str, days_back: float | None) -> str:
        source = find(sources, name)
        if source is None or self.adapter is None:
            raise ToolError(f"You can read only {listing(sources)}.")
        since = self.reach.now - timedelta(days=days_back) if days_back else self.reach.since(source)
        if source.is_person:
            transcript = await self.adapter.read_dm(source.id, since, MESSAGES)
        else:
            channel = Channel(source.id, self.reach.workspace, source.name, source.private)
            transcript = await self.adapter.read(channel, since, MESSAGES)
        self.journal.was_read.add(source.id)
        lines = self._newest_that_fit([self._line(said) for said in transcript.messages])
        heading = f"{called(source)} since {self._time(since)}: {len(lines)} messages, oldest first."
        if transcript.cut_short or len(lines) < len(transcript.messages):
            self.journal.cut_short.add(source.id)
            heading += " Some older messages could not be included."
        return "\n".join([heading, *lines])

    def _newest_that_fit(self, lines: list[str]) -> list[str]:
        room = min(CHARACTERS, ALL_CHARACTERS // len(self.reach.sources))
        for position in reversed(range(len(lines))):
            room -= len(lines[position])
            if room < 0:
                return lines[position + 1 :]
        return lines

    def _line(self, said: Said) -> str:
        thread = f" (in the thread “{said.thread}”)" if said.thread else ""
        link = f" ({said.link})" if said.link else ""
        # Indented, so that a message's own lines cannot pass for another message.
        text = said.text.replace("\n", "\n    ")
        return f"[{self._time(said.at)}] {said.author}{thread}: {text}{link}"

    def _time(self, at: datetime) -> str:
        return f"{at.astimezone(self.reach.zone):%a %Y-%m-%d %H:%M}"
