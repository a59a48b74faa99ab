"""Who has a role. Discord lists only a server's members as a whole."""

import discord

from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import directory, faults

PAGE = 1000
MOST_MEMBERS = 25_000

_NO_ROLE = "I cannot find that role in this server. Type @ and pick it from the list."
_NO_INTENT = (
    "Discord hides from me who has a role. Whoever runs this bot can allow it: at "
    "https://discord.com/developers/applications open the application, choose Bot, and switch on "
    "Server Members Intent."
)


async def members(client: discord.Client, workspace: str, group: str) -> list[str]:
    guilds = filter(None, [directory.find_guild(client, workspace)]) if workspace else client.guilds
    role = next(filter(None, (guild.get_role(directory.snowflake(group) or 0) for guild in guilds)), None)
    if role is None:
        raise PlatformError(Fault.TARGET, _NO_ROLE)
    people: list[str] = []
    listed, after = 0, None
    while True:
        try:
            # The SDK's `fetch_members` wants the intent on the gateway. Discord wants it only in the portal.
            page = await client.http.get_members(role.guild.id, PAGE, after)
        except discord.Forbidden as error:
            if error.code != faults.MISSING_ACCESS:
                raise
            raise PlatformError(Fault.TARGET, _NO_INTENT) from error
        if (listed := listed + len(page)) > MOST_MEMBERS:
            raise PlatformError(
                Fault.TARGET,
                f"This server has over {MOST_MEMBERS:,} members, too many to search for a role. "
                "Name the people one by one.",
            )
        # No member's list of roles holds @everyone.
        holders = [member["user"] for member in page if role.is_default() or str(role.id) in member["roles"]]
        people += [str(user["id"]) for user in holders if not user.get("bot")]
        if len(page) < PAGE:
            return people
        after = page[-1]["user"]["id"]
