"""The calls that Whenbot makes, each under a deadline and raising only `PlatformError`."""

from collections.abc import Callable, Sequence
from datetime import datetime

from whenbot.config.settings import Settings
from whenbot.platforms.directory import Access, Channel, Person, Transcript
from whenbot.platforms.events import Handler, Upload
from whenbot.platforms.mentions import Mention
from whenbot.platforms.posts import Address, Post, Receipt
from whenbot_discord import directory, editing, files, gateway, modals, permissions, reading, roles, sending
from whenbot_discord.calls import Calls
from whenbot_discord.client import Client

# History comes 100 messages to a request, and each thread takes a request of its own. Members come 1,000.
PAGING_DEADLINE = 60.0
DOWNLOAD_DEADLINE = 60.0


class DiscordAdapter:
    platform = "discord"
    posts_per_second: int | None = 30  # of the 50 requests allowed; the rest are for replies and look-ups
    form_limits = modals.LIMITS

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._calls = Calls(lambda: self.client.serving.is_set())
        self.client: Client = Client(settings.command, self._calls.trace)

    async def run(self, handle: Handler, ready: Callable[[], None]) -> None:
        self.client.hand_to(handle, ready)
        async with self.client:
            await gateway.stay_connected(self.client, self._settings)

    async def person(self, workspace: str, person: str) -> Person | None:
        async with self._calls.guarded():
            return await directory.find_person(self.client, workspace, person)

    async def members(self, workspace: str, group: str) -> list[str]:
        async with self._calls.guarded(PAGING_DEADLINE):
            return await roles.members(self.client, workspace, group)

    async def channel(self, workspace: str, reference: str) -> Channel | None:
        async with self._calls.guarded():
            return await directory.find_channel(self.client, workspace, reference)

    async def access(self, channel: Channel, person: str, mentions: Sequence[Mention] = ()) -> Access:
        async with self._calls.guarded():
            return await permissions.access(self.client, channel, person, mentions)

    async def prepare_to_post(self, channel: Channel) -> None:
        async with self._calls.guarded():
            await sending.check_channel(self.client, channel)

    async def prepare_to_read(self, channel: Channel) -> None:
        async with self._calls.guarded():
            await reading.readable(self.client, channel)

    async def prepare_to_message(self, person: str) -> None:
        async with self._calls.guarded():
            await sending.check_dm(self.client, person)

    async def send(self, address: Address, post: Post, key: str, part: int, first: str = "") -> Receipt:
        async with self._calls.guarded(for_outbox=True) as call:
            places = await sending.places(self.client, address, post, part, first)
            call.posting = True
            return await sending.send(places, post, key, part)

    async def update(self, address: Address, id: str, post: Post) -> None:
        async with self._calls.guarded():
            await editing.update(self.client, address, id, post)

    async def delete(self, address: Address, id: str) -> None:
        async with self._calls.guarded():
            await editing.delete(self.client, address, id)

    async def download(self, upload: Upload, limit: int) -> bytes:
        async with self._calls.guarded(DOWNLOAD_DEADLINE):
            return await files.download(upload, limit, self._settings.discord_api_url)

    async def find(
        self, address: Address, post: Post, key: str, part: int, since: datetime, first: str = ""
    ) -> Receipt | None:
        async with self._calls.guarded(PAGING_DEADLINE, for_outbox=True):
            return await sending.find(self.client, address, post, key, part, since, first)

    async def read(self, channel: Channel, since: datetime, limit: int) -> Transcript:
        async with self._calls.guarded(PAGING_DEADLINE):
            return await reading.read(self.client, channel, since, limit)

    async def read_dm(self, person: str, since: datetime, limit: int) -> Transcript:
        async with self._calls.guarded(PAGING_DEADLINE):
            dm = await sending.dm_with(self.client, person)
            return await reading.read_dm(self.client, dm, since, limit)
