"""Judges an application's settings, and the permissions that its servers gave it."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlencode

import discord

from whenbot.platforms.guide import Finding, Verdict, manifest
from whenbot_discord.gateway import SPARE_IDENTIFIES
from whenbot_discord.guide_people import Json
from whenbot_discord.reading import has_content_intent


def findings(application: Json, servers: Sequence[Json], sessions: Json) -> Iterator[Finding]:
    portal = f"https://discord.com/developers/applications/{application['id']}"
    yield from _servers(application, servers, portal)
    yield from _intents(discord.ApplicationFlags._from_value(application.get("flags", 0)), portal)
    if application.get("interactions_endpoint_url"):
        text = (
            f"Commands and clicks go to a web address, and not to the bot. Clear Interactions Endpoint URL at {portal}"
        )
        yield Finding(Verdict.PROBLEM, "Discord commands", text)
    if sessions["remaining"] < SPARE_IDENTIFIES:
        text = (
            f"Only {sessions['remaining']} are left for today, so the bot waits {sessions['reset_after'] // 60_000} "
            "minutes before it connects. Look in its log for what keeps restarting it."
        )
        yield Finding(Verdict.PROBLEM, "Discord log-ins", text)


def _servers(application: Json, servers: Sequence[Json], portal: str) -> Iterator[Finding]:
    subject, install = "Discord servers", manifest("discord")
    asked = install["install_params"]
    query = {"client_id": application["id"], "scope": " ".join(asked["scopes"]), "permissions": asked["permissions"]}
    invite = f"https://discord.com/oauth2/authorize?{urlencode(query)}"
    if not servers:
        text = "The bot is in no server yet. "
        if application.get("bot_require_code_grant"):
            text += f"First switch off Requires OAuth2 Code Grant at {portal}/bot\n"
        text += f"Open this link, and choose a server that you manage. It asks for only what the bot uses.\n{invite}"
        yield Finding(Verdict.PROBLEM, subject, text)
    complete = []
    for server in servers:
        held = discord.Permissions(int(server["permissions"]))
        missing = [name for name in install["permission_names"] if not getattr(held, name.lower())]
        if missing and not held.administrator:
            names = ", ".join(name.replace("_", " ").title() for name in missing)
            text = f"In {server['name']} the bot lacks {names}, unless a channel allows it. To grant that, open"
            yield Finding(Verdict.WARNING, subject, f"{text}\n{invite}&guild_id={server['id']}")
        else:
            complete.append(server["name"])
    if complete:
        yield Finding(Verdict.FINE, subject, f"It has its permissions in {', '.join(complete)}.")


def _intents(flags: discord.ApplicationFlags, portal: str) -> Iterator[Finding]:
    subject = "Discord intents"
    if has_content_intent(flags):
        yield Finding(Verdict.FINE, subject, "Message Content is on.")
    else:
        text = "Message Content is off, so prompts cannot read channels. Switch it on, and restart a running bot:"
        yield Finding(Verdict.WARNING, subject, f"{text}\n{portal}/bot")
    if flags.gateway_guild_members or flags.gateway_guild_members_limited:
        yield Finding(Verdict.FINE, subject, "Server Members is on.")
    else:
        text = "Server Members is off. It is needed only to list who has a role, and is on the application's Bot page."
        yield Finding(Verdict.FINE, subject, text)
