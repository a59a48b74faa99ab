"""Finds the person who is to be an owner."""

import re

from whenbot.platforms.directory import Role
from whenbot.platforms.guide import Candidate
from whenbot_slack.api import Api, Json
from whenbot_slack.directory import SYSTEM_USERS, Directory
from whenbot_slack.installation import Installation
from whenbot_slack.names import Names

ID = re.compile(r"[UW][A-Z0-9]+")


async def person(api: Api, id: str) -> Candidate | None:
    installation = Installation(workspace=(await api.call("auth.test"))["team_id"])
    found = await Directory(api, installation, Names(api)).person("", id)
    return Candidate(id, found.name, found.zone) if found and found.role is not Role.OUTSIDER else None


def named(users: list[Json], text: str) -> list[Candidate]:
    """Those with just that name come first."""
    wanted = text.casefold()
    people = [user for user in users if not (user.get("deleted") or user.get("is_bot") or user["id"] in SYSTEM_USERS)]
    found = [user for user in people if any(wanted in name.casefold() for name in _names(user))]
    found.sort(key=lambda user: wanted not in map(str.casefold, _names(user)))
    return [Candidate(user["id"], f"{_names(user)[0]} (@{user['name']})", user.get("tz")) for user in found]


def _names(user: Json) -> list[str]:
    profile = user.get("profile", {})
    return [name for name in (profile.get("real_name"), profile.get("display_name"), user["name"]) if name]
