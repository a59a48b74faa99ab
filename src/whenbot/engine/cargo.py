"""What a delivery may need before it can go: its files' content, and the id of a channel that was imported by name."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from whenbot.config.errors import StoreUnavailable
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.posts import Address, Fault, PlatformError, Post
from whenbot.store import files
from whenbot.store.database import Database

_NAMES_HOLD_FOR = timedelta(minutes=1)  # a name can pass to another channel


@dataclass
class Cargo:
    database: Database
    adapter: Adapter
    _channels: dict[str, str] = field(default_factory=dict)
    _forget_at: datetime | None = None

    async def loaded(self, post: Post) -> Post:
        try:
            found = await self.database.read(files.with_content, post.files)
        except StoreUnavailable as error:
            raise PlatformError(Fault.RETRY, str(error)) from None
        if len(found) < len(post.files):
            raise PlatformError(Fault.PAYLOAD, "One of its files is no longer stored. Edit it, and attach it again.")
        return replace(post, files=found)

    async def located(self, address: Address, now: datetime) -> Address:
        if self._forget_at is None or now > self._forget_at:
            self._channels, self._forget_at = {}, now + _NAMES_HOLD_FOR
        if (id := self._channels.get(address.id)) is None:
            try:
                channel = await self.adapter.channel("", address.id)
                if channel is None:
                    raise PlatformError(Fault.TARGET, f"I can't find {address.id}. If it is private, invite me there.")
                await self.adapter.prepare_to_post(channel)
            except PlatformError as error:
                # Nothing has been posted, whatever became of the look-up.
                raise PlatformError(Fault.RETRY, str(error)) if error.fault is Fault.UNKNOWN else error from None
            id = self._channels[address.id] = channel.id
        return replace(address, id=id)
