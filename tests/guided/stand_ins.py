"""The stand-ins, with the endpoints that only `init` and `doctor` use."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from aiohttp import web

from tests.stages.discord import DiscordStage
from tests.stages.discord.rest import Rest
from tests.stages.slack import SlackStage


class Clock:
    def __init__(self):
        self.ahead = timedelta()

    @web.middleware
    async def dated(self, request, handler):
        response = await handler(request)
        response.headers["Date"] = format_datetime(datetime.now(UTC) + self.ahead, usegmt=True)
        return response


class Slack(SlackStage):
    def __init__(self):
        super().__init__()
        self.clock = Clock()
        self.server.middlewares.append(self.clock.dated)
        self.methods.bots_info = lambda args: {"bot": {"id": args["bot"], "app_id": "A0STAGE"}}


class Discord(DiscordStage):
    def __init__(self):
        super().__init__()
        self.clock = Clock()
        self.middlewares.append(self.clock.dated)
        self.invited = True
        self.application = {}
        self.rest = _Rest(self)


class _Rest(Rest):
    def routes(self):
        table = {"/users/@me/guilds": self._own_servers, "/guilds/{guild_id}/members/search": self._search_members}
        own = [web.get(f"/api/v10{path}", self._handler(path, answer)) for path, answer in table.items()]
        return own + super().routes()

    def _application(self, **_):
        return super()._application() | self._stage.application

    def _own_servers(self, **_):
        world, held = self._world, 0
        for role in (world.id, *world.members[world.bot]["roles"]):
            held |= int(world.roles[role]["permissions"])
        return [{"id": world.id, "name": "Stage", "permissions": str(held)}] * self._stage.invited

    def _search_members(self, query, **_):
        found = [one for one in self._world.members.values() if one["user"]["username"].startswith(query["query"])]
        return found[: int(query.get("limit", 1))]
