"""One server's people, roles, channels and messages, held as the payloads that Discord sends."""

import itertools
import json
from datetime import UTC, datetime
from enum import IntFlag
from pathlib import Path

from tests.stages.stage import Stage

INSTALL = json.loads((Path(__file__).parents[3] / "manifests" / "discord.json").read_text())
PEOPLE = ("owner", "admin", "member", "other", "guest", "outsider", "closed", "robot", "whenbot")
TEXT, DM, VOICE, CATEGORY, PUBLIC_THREAD, PRIVATE_THREAD, FORUM, MEDIA = 0, 1, 2, 4, 11, 12, 15, 16
REQUIRE_TAG = 1 << 4  # a forum's flag
REPLY = 19  # a type of message
_EPOCH_MS = 1420070400000


class May(IntFlag):
    ADMINISTER = 1 << 3
    MANAGE_SERVER = 1 << 5
    VIEW = 1 << 10
    SEND = 1 << 11
    MANAGE_MESSAGES = 1 << 13
    EMBED = 1 << 14
    ATTACH = 1 << 15
    READ_HISTORY = 1 << 16
    MENTION_EVERYONE = 1 << 17
    MANAGE_THREADS = 1 << 34
    CREATE_PUBLIC_THREADS = 1 << 35
    SEND_IN_THREADS = 1 << 38


class Refusal(Exception):
    def __init__(self, status, code, message, **more):
        self.status, self.body = status, {"code": code, "message": message, **more}


def demand(condition, what):
    if not condition:
        raise Refusal(400, 50035, f"Invalid Form Body: {what}")


def now():
    return datetime.now(UTC)


class World:
    def __init__(self):
        self._serial = itertools.count(1)
        # The same in every run, so that a database outlives its stage.
        names = ("server", *PEOPLE, "eng", "support", "secret", "uninvited", "team", "mods", "admins", "heralds", "bot")
        names += ("ideas",)
        self.ids = ids = {name: str(900_000_000_000_000_001 + at) for at, name in enumerate(names)}
        self.id, self.bot = ids["server"], ids["whenbot"]
        self.users = {
            ids[name]: {"id": ids[name], "username": name, "discriminator": "0", "avatar": None}
            | {"bot": name in ("robot", "whenbot")}
            for name in PEOPLE
        }
        self.roles, self.members, self.channels, self.messages, self.thread_members = {}, {}, {}, {}, {}
        self.closed_dms = {ids["closed"], ids["robot"], self.bot}
        self._role("server", May.VIEW | May.SEND | May.SEND_IN_THREADS | May.READ_HISTORY, name="@everyone")
        self._role("team", 0, mentionable=True)
        self._role("mods", May.MANAGE_MESSAGES)
        self._role("admins", May.MANAGE_SERVER)
        self._role("heralds", May.MENTION_EVERYONE)
        # The bot holds what the install settings ask for, so every test shows that they are enough.
        self._role("bot", int(INSTALL["install_params"]["permissions"]), name="whenbot", tags={"bot_id": self.bot})
        roles = {
            "owner": "mods heralds",
            "admin": "mods admins heralds",
            "guest": "",
            "robot": "team",
            "whenbot": "bot",
        }
        roles |= dict.fromkeys(Stage.group, "mods team")
        for name in PEOPLE:
            if name != "outsider":
                self.members[ids[name]] = self.member(ids[name], [ids[r] for r in roles.get(name, "mods").split()])
        for name in ("eng", "support", "secret", "uninvited"):
            self.add_channel(name, id=ids[name])
        self.add_channel("ideas", FORUM, id=ids["ideas"])
        for channel, people in (("secret", ("owner", "member", "whenbot")), ("uninvited", ("owner", "member"))):
            self.overwrite(ids[channel], self.id, deny=May.VIEW)
            for person in people:
                self.overwrite(ids[channel], ids[person], allow=May.VIEW)

    def _role(self, key, permissions, **fields):
        role = {"id": self.ids[key], "name": key, "permissions": str(int(permissions)), "position": len(self.roles)}
        self.roles[role["id"]] = role | {"mentionable": False, "managed": "tags" in fields} | fields

    def snowflake(self, at=None):
        return str((int((at or now()).timestamp() * 1000) - _EPOCH_MS) << 22 | next(self._serial))

    def member(self, person, roles=()):
        return {"user": self.users[person], "roles": list(roles), "joined_at": now().isoformat(), "flags": 0}

    def guild(self):
        channels = [channel for channel in self.channels.values() if channel["type"] != DM]
        return {
            "id": self.id,
            "name": "Stage",
            "unavailable": False,
            "owner_id": "1",
            "roles": list(self.roles.values()),
            "members": [self.members[self.bot]],
            "channels": [channel for channel in channels if "thread_metadata" not in channel],
            "threads": self.threads(archived=False),
        }

    def add_channel(self, name, type=TEXT, **fields):
        channel = {"id": self.snowflake(), "guild_id": self.id, "name": name, "type": type, "position": 0}
        channel |= {"permission_overwrites": [], "bitrate": 64000, "user_limit": 0} | fields
        self.channels[channel["id"]] = channel
        return channel["id"]

    def add_thread(self, parent, name, members=None, archived=False, locked=False, **fields):
        """It is private if it has `members`."""
        state = {"archived": archived, "locked": locked, "auto_archive_duration": 60}
        fields |= {"thread_metadata": state | {"archive_timestamp": now().isoformat()}, "parent_id": parent}
        kind = PRIVATE_THREAD if members else PUBLIC_THREAD
        thread = self.add_channel(name, kind, message_count=0, member_count=0, **{"owner_id": "1"} | fields)
        self.thread_members[thread] = set(members or ())
        return thread

    def threads(self, archived):
        threads = [c for c in self.channels.values() if c.get("thread_metadata", {}).get("archived") is archived]
        return [thread for thread in threads if May.VIEW in self.may(self.bot, thread)]

    def dm(self, person):
        channel = str(int(person) + 1000)
        return self.channels.setdefault(channel, {"id": channel, "type": DM, "recipients": [self.users[person]]})

    def channel(self, id, by_person=False):
        """A thread under a message has the message's id, and here begins when that id is first used.

        Under a message of the bot's, only a person begins one so: the bot has to ask.
        """
        starter = None if id in self.channels else self.messages.get(id)
        if starter and (by_person or starter["author"]["id"] != self.bot):
            self.add_thread(starter["channel_id"], starter["content"][:40] or "thread", id=id)
        channel = self.channels.get(id)
        if channel is None or channel.get("parent_id", id) not in self.channels:
            raise Refusal(404, 10003, "Unknown Channel")
        return channel

    def overwrite(self, channel, whom, allow=0, deny=0):
        rules = self.channels[channel]["permission_overwrites"]
        rule = {"id": whom, "type": int(whom in self.users), "allow": str(int(allow)), "deny": str(int(deny))}
        rules[:] = [*(other for other in rules if other["id"] != whom), rule]

    def may(self, person, channel):
        if channel["type"] == DM:
            return May.VIEW | May.SEND | May.EMBED | May.ATTACH | May.READ_HISTORY
        source = self.channels.get(channel["parent_id"]) if "thread_metadata" in channel else channel
        if person not in self.members or source is None:
            return May(0)
        roles, held = self.members[person]["roles"], 0
        for role in (self.id, *roles):
            held |= int(self.roles[role]["permissions"])
        if held & May.ADMINISTER:
            return ~May(0)
        for tier in ([self.id], roles, [person]):
            rules = [rule for rule in source["permission_overwrites"] if rule["id"] in tier]
            for rule in rules:
                held &= ~int(rule["deny"])
            for rule in rules:
                held |= int(rule["allow"])
        uninvited = channel["type"] == PRIVATE_THREAD and person not in self.thread_members[channel["id"]]
        return May(0) if not held & May.VIEW or (uninvited and not held & May.MANAGE_THREADS) else May(held)

    def add_message(self, channel, author, content="", at=None, **fields):
        message = {
            "id": self.snowflake(at),
            "channel_id": channel["id"],
            "author": self.users[author],
            "content": content,
            "timestamp": (at or now()).isoformat(),
            "edited_timestamp": None,
            "mentions": [user for id, user in self.users.items() if f"<@{id}>" in content.replace("<@!", "<@")],
            "mention_roles": [role for role in self.roles if f"<@&{role}>" in content],
            "type": 0,
            "flags": 0,
            "tts": False,
            "pinned": False,
            "mention_everyone": False,
            "embeds": [],
            "attachments": [],
            "components": [],
        } | fields
        self.messages[message["id"]] = message
        channel["last_message_id"] = max(message["id"], channel.get("last_message_id", "0"), key=int)
        return message

    def as_the_bot_gets(self, message, content_intent):
        in_dm = self.channels[message["channel_id"]]["type"] == DM
        concerns_bot = self.users[self.bot] in (message["author"], *message["mentions"])
        if content_intent or in_dm or concerns_bot:
            return message
        return message | {"content": "", "embeds": [], "attachments": [], "components": []}
