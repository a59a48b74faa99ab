"""The dashboard and the API beside a test's bot, with no socket between."""

import re

import httpx2

from whenbot.schedules.actors import OPERATOR, identify
from whenbot.web.app import create_app
from whenbot.web.site import Site

ORIGIN = "http://127.0.0.1:8340"


class Web:
    """Its people are the stage's, and "operator"."""

    def __init__(self, bot):
        self._bot = bot
        settings = bot.settings.model_copy(update={"web": ORIGIN.removeprefix("http://")})
        self.site = Site(bot.database, settings, bot.adapters, bot.operations, lambda: bot.now)
        self.app = create_app(self.site)

    def stranger(self, **headers):
        return httpx2.AsyncClient(transport=httpx2.ASGITransport(self.app), base_url=ORIGIN, headers=headers)

    async def actor(self, name):
        bot, stage = self._bot, self._bot.stage
        if name == "operator":
            return OPERATOR
        return await identify(bot.adapter, bot.database, bot.settings, stage.workspace, stage.ids[name])

    async def browser(self, name):
        client = self.stranger()
        await client.post(await self.site.passes.link(await self.actor(name), self._bot.now))
        return client

    async def program(self, name):
        token = await self.site.passes.new_token(await self.actor(name), "test", self._bot.now)
        return self.stranger(Authorization=f"Bearer {token}")


def csrf_in(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]
