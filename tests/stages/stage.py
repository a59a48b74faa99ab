"""A workspace that tests act in as its people would, the same on every platform.

People: `owner` (a member whom WHENBOT_OWNERS names), `admin`, `member` and `other` (Slack members, Discord
moderators), `guest` (a Slack guest, a plain Discord member), `outsider` (Slack Connect; on Discord, in no server with
the bot), `closed` (a member whose DMs refuse the bot), `robot` (another bot) and `whenbot`.

Channels: `eng` and `support` (public; everyone and the bot are in them), `secret` (private: owner, member and the bot),
`uninvited` (private: owner and member, without the bot).
"""

import asyncio
from dataclasses import dataclass, field


@dataclass
class Seen:
    """A message from the bot as a person sees it. An update in place changes this object."""

    where: str  # a channel's name, or "@member" for that person's DM with the bot
    text: str  # all of it that can be read, buttons aside; entities and backslash escapes undone
    body: str = ""  # a post's own text without its footer, in the neutral form of `platforms.mentions`
    thread: str = ""  # the thread it is in, or the message it replies to
    only_for: str | None = None  # the one person who can see it, in a channel
    pinged: set[str] = field(default_factory=set)  # whom the platform would notify: names, "here", "everyone", "team"
    buttons: dict[str, object] = field(default_factory=dict)  # by label
    updates: int = 0
    id: str = ""  # the platform's, as in a `Receipt`; the terminal shows none
    files: dict[str, bytes] = field(default_factory=dict)  # by name
    deleted: bool = False

    @property
    def private(self):
        return self.only_for is not None or self.where.startswith("@")


@dataclass
class SeenForm:
    """An open form. Each of its dicts is by the fields' labels, in the order shown."""

    title: str
    values: dict[str, str]  # a choice by its label; a picker's channels or people as tags, with spaces between
    notes: dict[str, str] = field(default_factory=dict)  # all else that shows at a field: its hint, its error
    choices: dict[str, list[str]] = field(default_factory=dict)
    buttons: dict[str, object] = field(default_factory=dict)
    native: object = None


class Stage:
    """An async context manager. Each act returns the bot's answer: a new message, or the one that it updated.

    If it opens a form, the answer is a `SeenForm`. `files` are bytes by name, attached as the platform would.
    """

    platform: str
    workspace: str
    is_connected: bool  # the bot can receive events
    env: dict[str, str]  # the settings that point the bot at this stage, WHENBOT_OWNERS included
    ids: dict[str, str]  # of each person and channel by name, and of `team`, a group or role that members may ping
    group = ("member", "other")  # the people in `team`; on Discord `robot` has the role too

    def __init__(self):
        self.seen: list[Seen] = []
        self._change = asyncio.Event()

    def changed(self):
        """Called by a stage after anything that `until` may be waiting for."""
        self._change.set()
        self._change = asyncio.Event()

    async def until(self, find, timeout=15):
        async with asyncio.timeout(timeout):
            while not (found := find()):
                await self._change.wait()
        return found

    def posts(self, where, containing=""):
        """What the outbox has sent there, threads included, as opposed to replies."""
        return [seen for seen in self.seen if seen.where == where and seen.body and containing in seen.text]

    async def post(self, where, containing=""):
        return (await self.until(lambda: self.posts(where, containing)))[0]

    def tag(self, name):
        """A mention of a person, channel or group, in neutral form. The acts below send it as the platform would."""
        sign = "#" if name in ("eng", "support", "secret", "uninvited") else "@&" if name == "team" else "@"
        return f"<{sign}{self.ids[name]}>"

    async def connected(self):
        await self.until(lambda: self.is_connected)

    async def command(self, person, text, channel="eng", files=None):
        raise NotImplementedError

    async def mention(self, person, text, channel="eng", thread="", answered=True, files=None):
        """With `answered=False` it returns at once, as do `dm` and `click`."""
        raise NotImplementedError

    async def dm(self, person, text, answered=True, files=None):
        raise NotImplementedError

    async def reply(self, person, seen, text):
        """Answers a message of the bot's, and gives the answer's id once the event is sent, perhaps not yet handled.

        On Slack that is a mention in its thread, or in a DM a reply in its thread. On Discord it is a reply.
        """
        raise NotImplementedError

    async def click(self, person, seen, label, answered=True):
        raise NotImplementedError

    async def submit(self, person, form, values=None, button=None):
        """Changes the fields with these labels, and sends the form or presses one of its buttons."""
        raise NotImplementedError

    async def shortcut(self, person, channel, text):
        """Someone else writes this in the channel, and the person chooses "Remind me about this" on it."""
        raise NotImplementedError

    async def home(self, person):
        """Slack only: opens the App Home, and gives it as one `Seen`. A label's later uses are "Edit 2", "Edit 3"."""
        raise NotImplementedError

    async def suggestions(self, person, text, channel="eng"):
        """Discord only: what is offered while this is being typed, as a list of (label, text)."""
        raise NotImplementedError

    async def redeliver(self):
        """Sends the last event again, as the platform does after a lost acknowledgement."""
        raise NotImplementedError

    def say(self, person, channel, text, thread="", at=None):
        """Puts a message in the history of a channel, or of a DM such as "@member", and sends no event.

        Returns the `thread` by which to reply in a thread under it.
        """
        raise NotImplementedError

    async def remove(self, person, channel=None):
        """Takes a person out of a private channel, or out of the workspace, and tells the bot if the platform would."""
        raise NotImplementedError

    def fail_posts(self, how, times=1):
        """Spoils the next posts: "429" (retry after 0.1 s), "500" (not stored), "lost" (stored, then no answer)."""
        raise NotImplementedError

    def delete_channel(self, channel):
        """Without telling the bot."""
        raise NotImplementedError
