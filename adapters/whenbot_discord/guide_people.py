"""Finds the person who is to be an owner, among the members of the bot's servers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import discord
from discord.http import HTTPClient, Route

from whenbot.platforms.guide import Candidate
from whenbot_discord.directory import snowflake

Json = Mapping[str, Any]

_SERVERS = 200  # one page, and more than a self-hosted bot is in
_MATCHES = 25
_LONGEST_QUERY = 100  # that Discord takes


async def servers(http: HTTPClient) -> Sequence[Json]:
    return await http.get_guilds(_SERVERS, with_counts=False)


async def creator(http: HTTPClient) -> Candidate | None:
    application: Json = await http.application_info()
    # The `owner` of a team's application is a placeholder, and no person.
    team = application.get("team")
    return await person(http, team["owner_user_id"] if team else application["owner"]["id"])


async def person(http: HTTPClient, id: str) -> Candidate | None:
    for server in await servers(http) if snowflake(id) else ():
        with suppress(discord.NotFound):
            return _candidate(await http.get_member(server["id"], id))
    return None


async def named(http: HTTPClient, text: str) -> list[Candidate]:
    members: list[Json] = []
    for server in await servers(http):
        # discord.py searches only through the gateway.
        route = Route("GET", "/guilds/{guild_id}/members/search", guild_id=server["id"])
        with suppress(discord.Forbidden):
            members += await http.request(route, params={"query": text[:_LONGEST_QUERY], "limit": _MATCHES})
    members.sort(key=lambda member: member["user"]["username"] != text.lower())
    return list({one.id: one for one in map(_candidate, members) if one}.values())


def _candidate(member: Json) -> Candidate | None:
    user = member["user"]
    name = member.get("nick") or user.get("global_name") or user["username"]
    return None if user.get("bot") else Candidate(str(user["id"]), f"{name} (@{user['username']})")
