"""People, channels and who may do what in them, asked of Slack afresh each time."""

import re
from collections.abc import Sequence

from whenbot.platforms.directory import Access, Channel, Person, Role
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.platforms.posts import Fault, PlatformError
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import INVITE, Refusal, refusal
from whenbot_slack.installation import Installation
from whenbot_slack.names import Names

# Slack's own accounts, which it does not mark as bots. They send DMs, such as on removal from a channel.
SYSTEM_USERS = ("USLACKBOT", "USLACK")

_CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]+")
_ADMINS = {"admin", "owner", "org_admin", "org_owner"}
_PERMALINK = re.compile(
    r"https?://[^/\s]+/archives/(?P<channel>[CDG][A-Z0-9]+)"
    r"(?:/p(?P<seconds>\d+)(?P<micros>\d{6})(?:\S*?[?&]thread_ts=(?P<thread>\d+\.\d+))?)?"
)


class Directory:
    def __init__(self, api: Api, installation: Installation, names: Names) -> None:
        self._api = api
        self._installation = installation
        self._names = names
        self._channel_ids: dict[str, str] = {}

    async def person(self, workspace: str, person: str) -> Person | None:
        if self._is_another(workspace):
            return None
        try:
            user = (await self._api.look_up("users.info", user=person))["user"]
        except Refusal as error:
            if error.code in ("user_not_found", "user_not_visible"):
                return None
            raise
        name = self._names.learn(user)
        if user.get("deleted"):
            return None
        is_bot = bool(user.get("is_bot")) or person in SYSTEM_USERS
        role = Role.OUTSIDER if is_bot else self._role(user)
        return Person(person, name, role, is_bot, user.get("tz") or None, self._installation.workspace)

    async def members(self, workspace: str, group: str) -> list[str]:
        if self._is_another(workspace):
            raise refusal("no_such_subteam")
        try:
            people = (await self._api.look_up("usergroups.users.list", usergroup=group))["users"]
        except Refusal as error:
            # The scope is optional, so its lack must not pass for a broken installation.
            if error.code == "missing_scope":
                raise PlatformError(Fault.TARGET, str(error)) from None
            raise refusal("no_such_subteam") if error.fault is Fault.PAYLOAD else error from None
        return [person for person in people if person not in (self._installation.user, *SYSTEM_USERS)]

    async def channel(self, workspace: str, reference: str) -> Channel | None:
        if self._is_another(workspace):
            return None
        thread = ""
        if _CHANNEL_ID.fullmatch(reference):
            info = await self._info_if_seen(reference)
        elif link := _PERMALINK.search(reference):
            info = await self._info_if_seen(link["channel"])
            thread = link["thread"] or (f"{link['seconds']}.{link['micros']}" if link["seconds"] else "")
        elif workspace or reference.startswith("#"):
            info = await self._named(reference.removeprefix("#").lower())
        else:
            return None
        if info is None:
            return None
        return Channel(
            id=info["id"],
            workspace=self._installation.workspace,
            name=info.get("name", ""),
            private=_is_private(info),
            thread=thread,
            protected=bool(info.get("is_general")),
            dm_with=info.get("user", "") if info.get("is_im") else "",
            native=info,
        )

    async def access(self, channel: Channel, person: str, mentions: Sequence[Mention]) -> Access:
        found = await self.person(channel.workspace, person)
        if found is None or found.role is Role.OUTSIDER:
            return Access(Role.OUTSIDER, reads=False, posts=False)
        info = await self._about(channel)
        if info.get("is_im"):
            reads = info.get("user") == person
        else:
            # A full member can read any public channel, and join it to post.
            reads = (found.role >= Role.MEMBER and not _is_private(info)) or await self._is_in(channel.id, person)
        is_admin = found.role >= Role.ADMIN
        allowed = is_admin or not (_posting_limit(info, channel) or await self._is_kept_from(person, info, channel))
        posts = reads and allowed and not info.get("is_archived")
        # Slack does not say who may ping everybody, so that is left to admins.
        pingable = (Mentioned.PERSON, Mentioned.GROUP, *([Mentioned.EVERYBODY] if is_admin else []))
        pings = frozenset(mention.token for mention in mentions if posts and mention.kind in pingable)
        return Access(found.role, reads, posts, pings)

    async def prepare_to_post(self, channel: Channel) -> None:
        info = await self._about(channel)
        if code := "is_archived" if info.get("is_archived") else _posting_limit(info, channel):
            raise refusal(code)
        await self._enter(info, channel.thread)

    async def prepare_to_read(self, channel: Channel) -> None:
        await self._enter(await self._about(channel), channel.thread)

    async def _enter(self, info: Json, thread: str) -> None:
        if not info.get("is_member") and not info.get("is_im"):
            if _is_private(info):
                raise PlatformError(Fault.TARGET, f"I'm not in that private channel. {INVITE}")
            await self._api.call("conversations.join", json={"channel": info["id"]})
        if thread:
            # Given a thread that is not there, chat.postMessage posts to the channel itself.
            await self._api.look_up("conversations.replies", channel=info["id"], ts=thread, limit=1)

    async def _is_kept_from(self, person: str, info: Json, channel: Channel) -> bool:
        """Whether only admins and some others may post there. `is_read_only` says only whether the bot may."""
        name = "threads_restricted_to" if channel.thread else "posting_restricted_to"
        rule = (info.get("properties") or {}).get(name) or {}
        if not rule.get("type") or not _ADMINS.issuperset(rule["type"]) or person in (rule.get("user") or ()):
            return False
        for group in rule.get("subteam") or ():
            try:
                if person in await self.members(channel.workspace, group):
                    return False
            except PlatformError as error:
                if error.fault is not Fault.TARGET:
                    raise
        return True

    def _is_another(self, workspace: str) -> bool:
        if not self._installation.workspace:
            raise PlatformError(Fault.RETRY, "I'm not connected to Slack yet.")
        return workspace not in ("", self._installation.workspace)

    def _role(self, user: Json) -> Role:
        # In Enterprise Grid, team_id is only one of the workspaces that a person belongs to.
        teams = [user.get("team_id"), *(user.get("enterprise_user") or {}).get("teams", [])]
        if user.get("is_stranger") or self._installation.workspace not in teams:
            return Role.OUTSIDER
        if user.get("is_restricted") or user.get("is_ultra_restricted"):
            return Role.GUEST
        return Role.ADMIN if user.get("is_admin") or user.get("is_owner") else Role.MEMBER

    async def _about(self, channel: Channel) -> Json:
        # conversations.info allows 50 calls a minute, so the questions about one look-up share its answer.
        return channel.native if isinstance(channel.native, dict) else await self._info(channel.id)

    async def _info(self, channel: str) -> Json:
        info: Json = (await self._api.look_up("conversations.info", channel=channel))["channel"]
        return info

    async def _info_if_seen(self, channel: str) -> Json | None:
        try:
            return await self._info(channel)
        except Refusal as error:
            if error.code == "channel_not_found":
                return None
            raise

    async def _named(self, name: str) -> Json | None:
        # conversations.list allows 20 calls a minute, so ids are remembered, and checked in case of a renaming.
        if name in self._channel_ids:
            info = await self._info_if_seen(self._channel_ids.pop(name))
            if info and info.get("name") == name:
                self._channel_ids[name] = info["id"]
                return info
        types = "public_channel,private_channel"
        async for channels, _ in self._api.pages(
            "conversations.list", "channels", types=types, exclude_archived="true"
        ):
            self._channel_ids.update((channel["name"], channel["id"]) for channel in channels)
            if found := next((channel for channel in channels if channel["name"] == name), None):
                return dict(found)
        return None

    async def _is_in(self, channel: str, person: str) -> bool:
        async for members, _ in self._api.pages("conversations.members", "members", channel=channel):
            if person in members:
                return True
        return False


def is_dm(channel: str) -> bool:
    # An id's first letter no longer tells public from private, but D still marks a DM.
    return channel.startswith("D")


def _is_private(info: Json) -> bool:
    return bool(info.get("is_private") or info.get("is_im") or info.get("is_mpim"))


def _posting_limit(info: Json, channel: Channel) -> str:
    """The code with which Slack would refuse a post there, if any."""
    if info.get("is_read_only"):
        return "restricted_action_read_only_channel"
    return "restricted_action_thread_only_channel" if info.get("is_thread_only") and not channel.thread else ""
