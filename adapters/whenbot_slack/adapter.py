"""Joins the parts into the `Adapter` that Whenbot uses."""

from collections.abc import Callable, Sequence
from datetime import datetime

from whenbot.platforms.directory import Access, Channel, Person, Transcript
from whenbot.platforms.events import Handler, Upload
from whenbot.platforms.forms import FormLimits
from whenbot.platforms.mentions import Mention
from whenbot.platforms.posts import Address, Post, Receipt
from whenbot_slack.answerer import Answerer
from whenbot_slack.api import Api
from whenbot_slack.connection import Backoff, stay_connected
from whenbot_slack.directory import Directory
from whenbot_slack.downloads import download
from whenbot_slack.faults import Refusal
from whenbot_slack.fields import CHARACTERS
from whenbot_slack.inbound import PLATFORM, Inbound
from whenbot_slack.installation import Installation
from whenbot_slack.listeners import bolt_app
from whenbot_slack.names import Names
from whenbot_slack.reader import Reader
from whenbot_slack.replier import Replier
from whenbot_slack.sender import Sender


class SlackAdapter:
    platform = PLATFORM
    posts_per_second: int | None = None
    form_limits = FormLimits(None, CHARACTERS)

    def __init__(self, bot_token: str, app_token: str, api_url: str | None, command: str) -> None:
        self._app_token = app_token
        self._command = command
        self._api = api = Api(bot_token, api_url)
        self._installation = installation = Installation()
        self._names = names = Names(api)
        self._inbound = Inbound(installation, names)
        self._directory = Directory(api, installation, names)
        self._reader = Reader(api, installation, names)
        self._sender = Sender(api, installation, names)
        self._replier = Replier(api, names, self._sender)

    async def run(self, handle: Handler, ready: Callable[[], None]) -> None:
        answerer = Answerer(handle, self._api, self._names, self._replier)
        async with self._api:
            await self._sign_in()
            app = bolt_app(self._api, self._installation, self._inbound, self._command, answerer)
            try:
                await stay_connected(self._api, self._app_token, app, ready)
            finally:
                await answerer.stop()

    async def person(self, workspace: str, person: str) -> Person | None:
        return await self._directory.person(workspace, person)

    async def members(self, workspace: str, group: str) -> list[str]:
        return await self._directory.members(workspace, group)

    async def channel(self, workspace: str, reference: str) -> Channel | None:
        return await self._directory.channel(workspace, reference)

    async def access(self, channel: Channel, person: str, mentions: Sequence[Mention] = ()) -> Access:
        return await self._directory.access(channel, person, mentions)

    async def prepare_to_post(self, channel: Channel) -> None:
        await self._directory.prepare_to_post(channel)

    async def prepare_to_read(self, channel: Channel) -> None:
        await self._directory.prepare_to_read(channel)

    async def prepare_to_message(self, person: str) -> None:
        await self._sender.open_dm(person)

    async def send(self, address: Address, post: Post, key: str, part: int, first: str = "") -> Receipt:
        return await self._sender.send(address, post, key, part, first)

    async def update(self, address: Address, id: str, post: Post) -> None:
        await self._sender.update(address, id, post)

    async def delete(self, address: Address, id: str) -> None:
        await self._sender.delete(address, id)

    async def download(self, upload: Upload, limit: int) -> bytes:
        return await download(self._api, upload, limit)

    async def find(
        self, address: Address, post: Post, key: str, part: int, since: datetime, first: str = ""
    ) -> Receipt | None:
        return await self._sender.find(address, post, key, part, since, first)

    async def read(self, channel: Channel, since: datetime, limit: int) -> Transcript:
        return await self._reader.read(channel, since, limit)

    async def read_dm(self, person: str, since: datetime, limit: int) -> Transcript:
        dm = Channel(await self._sender.dm(person), self._installation.workspace, "", private=True, dm_with=person)
        return await self._reader.read(dm, since, limit, own_posts=True)

    async def _sign_in(self) -> None:
        backoff = Backoff()
        while True:
            try:
                return await self._installation.check(self._api)
            except Refusal as error:
                await backoff.wait(str(error), error.retry_after)
