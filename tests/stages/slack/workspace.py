"""The people, channels and messages that the stand-in holds."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.stages.stage import Stage

MANIFEST = json.loads((Path(__file__).parents[3] / "manifests" / "slack.json").read_text())
TEAM = "T0STAGE"
BOT_ID = "B0WHENBOT"
PEOPLE = ("owner", "admin", "member", "other", "guest", "outsider", "closed", "robot", "whenbot")


class Refused(Exception):
    """Slack's no, by its code."""

    def __init__(self, code, **extra):
        self.answer = {"ok": False, "error": code, **extra}


@dataclass
class Conversation:
    id: str
    name: str  # "@member" for a DM
    members: list[str]
    kind: str = "channels"  # as scopes name it: channels, groups or im
    flags: dict = field(default_factory=dict)  # such as is_archived
    messages: list[dict] = field(default_factory=list)  # replies too

    def message(self, ts):
        return next((message for message in self.messages if message["ts"] == ts), None)

    def replies(self, ts):
        return [message for message in self.messages if message.get("thread_ts") == ts != message["ts"]]


class Workspace:
    def __init__(self):
        self.ids = {"team": "S0TEAM"}
        self.users = {}
        self.conversations = {}
        self._stamps = set()
        self._latest = 0
        for name in PEOPLE:
            self.add_person(name)
        self.bot = self.ids["whenbot"]
        self.groups = {self.ids["team"]: [self.ids[name] for name in Stage.group]}
        self.user("admin")["is_admin"] = True
        self.user("guest")["is_restricted"] = True
        self.user("outsider")["team_id"] = "T0ELSEWHERE"
        self.user("robot")["is_bot"] = self.user("whenbot")["is_bot"] = True
        self.add_channel("general", [name for name in PEOPLE if name not in ("guest", "outsider")], is_general=True)
        self.add_channel("eng", PEOPLE)
        self.add_channel("support", PEOPLE)
        self.add_channel("secret", ["owner", "member", "whenbot"], private=True)
        self.add_channel("uninvited", ["owner", "member"], private=True)

    def add_person(self, name):
        person = self.ids[name] = f"U0{name.upper()}"
        self.users[person] = {
            "id": person,
            "team_id": TEAM,
            "name": name,
            "deleted": False,
            "tz": "America/New_York",
            "profile": {"display_name": name, "real_name": name},
            **dict.fromkeys(["is_admin", "is_owner", "is_restricted", "is_ultra_restricted", "is_bot"], False),
        }

    def add_channel(self, name, people, private=False, **flags):
        channel = self.ids[name] = f"C0{name.upper()}"
        members = [self.ids[person] for person in people]
        self.conversations[channel] = Conversation(channel, name, members, "groups" if private else "channels", flags)

    def user(self, name):
        return self.users[self.ids[name]]

    def channel(self, name):
        """By a channel's name, or "@member" for a DM."""
        return self.dm(self.ids[name[1:]]) if name.startswith("@") else self.conversations[self.ids[name]]

    def dm(self, person):
        channel = f"D{person[1:]}"
        if channel not in self.conversations:
            name = f"@{self.users[person]['name']}"
            self.conversations[channel] = Conversation(channel, name, [person, self.bot], "im")
        return self.conversations[channel]

    def name_of(self, id):
        return next((name for name, known in self.ids.items() if known == id), id)

    def stamp(self, at=None):
        """A ts that no other message has."""
        if at is None:
            micros = self._latest = max(time.time_ns() // 1000, self._latest + 1)
        else:
            micros = round(at.timestamp() * 1_000_000)
        while micros in self._stamps:
            micros += 1
        self._stamps.add(micros)
        return f"{micros // 1_000_000}.{micros % 1_000_000:06}"
