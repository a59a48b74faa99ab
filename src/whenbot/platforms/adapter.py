"""What an adapter provides.

Each is found by a `whenbot.adapters` entry point: `create(settings)`, which gives None if the platform has no token.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Protocol

from whenbot.platforms.directory import Access, Channel, Person, Transcript
from whenbot.platforms.events import Handler, Upload
from whenbot.platforms.forms import FormLimits
from whenbot.platforms.mentions import Mention
from whenbot.platforms.posts import Address, Post, Receipt


class Adapter(Protocol):
    """Every call but `run` raises only `PlatformError`. No answer is an error, never a None or a False."""

    platform: str
    posts_per_second: int | None  # where the platform limits all of an installation's processes together
    form_limits: FormLimits

    @property
    def is_connected(self) -> bool:
        """Events can reach it just now."""

    async def run(self, handle: Handler | None, ready: Callable[[], None]) -> None:
        """Serve until cancelled, through outages. Calls `ready` once the other calls work, before any `handle`.

        Raises `SettingError` when a token or scope is refused. With no `handle`, it leaves events to other processes.
        """

    async def person(self, workspace: str, person: str) -> Person | None:
        """None if they have left or never were there. An empty workspace means wherever they can be found."""

    async def members(self, workspace: str, group: str) -> list[str]:
        """The ids of the people in a user group or role, less those known to be bots.

        Where the group is unknown, or the bot may not list it, the error (TARGET) names the fix.
        """

    async def channel(self, workspace: str, reference: str) -> Channel | None:
        """Find a channel by id, `#name` or a link to a thread; None if the bot can see none in that workspace.

        An empty workspace means any. Then a name that several channels have is an error (TARGET) that gives their ids.
        """

    async def access(self, channel: Channel, person: str, mentions: Sequence[Mention] = ()) -> Access:
        """What a person may do there by hand, and which of `mentions` would notify."""

    async def prepare_to_post(self, channel: Channel) -> None:
        """Join if need be. Where the bot still cannot post, the error (TARGET) says how to let it."""

    async def prepare_to_read(self, channel: Channel) -> None:
        """Join if need be. Where the bot still cannot read, the error (TARGET) says how to let it."""

    async def prepare_to_message(self, person: str) -> None:
        """Shows the person nothing. Where their DMs are closed, the error (TARGET) says how to open them."""

    async def send(self, address: Address, post: Post, key: str, part: int, first: str = "") -> Receipt:
        """Send one part of a post, from 0, marked with `key` (21 hex digits), and never twice within one call.

        How a post is cut into parts never depends on its footer. `first` is the id in part 0's receipt: given that, the
        later parts of a Markdown post in a channel go in a thread under it, or in the channel if that is refused.
        """

    async def update(self, address: Address, id: str, post: Post) -> None:
        """Replace the text, footer and buttons of a one-part post, by its `Receipt.id`. Nobody is pinged.

        It is safe to repeat. The error is TARGET if the post is gone, and PAYLOAD if the new one needs a second part.
        """

    async def delete(self, address: Address, id: str) -> None:
        """Remove one part of a post, by its `Receipt.id`. One that is already gone is no error."""

    async def download(self, upload: Upload, limit: int) -> bytes:
        """The error is PAYLOAD as soon as it proves longer than `limit` bytes."""

    async def find(
        self, address: Address, post: Post, key: str, part: int, since: datetime, first: str = ""
    ) -> Receipt | None:
        """Look wherever a part may have been sent after `since`. The error is TARGET if the bot may not look."""

    async def read(self, channel: Channel, since: datetime, limit: int) -> Transcript:
        """At most `limit` messages written after `since`, with the threads that all its readers can see."""

    async def read_dm(self, person: str, since: datetime, limit: int) -> Transcript:
        """Like `read`, of the bot's DM with a person. The bot's posts are in it, by `BOT_NAME`; its cards are not."""
