"""People's acts in the Discord stand-in, and what they see.

`owner` and `admin` have Mention Everyone. As on Discord, the bot cannot DM `outsider`, or anyone who has been removed.
"""

import time

from aiohttp import web

from tests.stages.discord import messages
from tests.stages.discord.gateway import CONTENT, DIRECT_MESSAGES, GUILD_MESSAGES, GUILDS, MEMBERS, Gateway
from tests.stages.discord.rest import Interaction, Rest
from tests.stages.discord.world import DM, REPLY, May, World
from tests.stages.stage import Seen, Stage


class DiscordStage(Stage):
    platform = "discord"
    token = "stage.discord.token"

    def __init__(self, content_intent=True):
        super().__init__()
        self.content_intent = content_intent
        self.members_intent = True  # in the portal; the gateway refuses it all the same, so that it is never asked for
        self.world = World()
        self.workspace, self.ids = self.world.id, self.world.ids
        self.gateway, self.rest = Gateway(self), Rest(self)
        self.middlewares = []  # aiohttp's, if added before the start
        self._shown = {}  # by message id
        self._replies = []  # those that no act has yet taken as its answer, each with the message it replies to
        self._last_event = None

    async def __aenter__(self):
        app = web.Application(middlewares=self.middlewares)
        app.add_routes([web.get("/gateway", self.gateway.serve), *self.rest.routes()])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        host = await self.listen()
        self.env = {
            "DISCORD_TOKEN": self.token,
            "DISCORD_API_URL": f"http://{host}/api/v10",
            "DISCORD_GATEWAY_URL": f"ws://{host}/gateway",
            "WHENBOT_OWNERS": f"discord:{self.ids['owner']}",
        }
        return self

    async def listen(self):
        """The host and port of one more socket on which all is served."""
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return f"127.0.0.1:{self._runner.addresses[-1][1]}"

    async def __aexit__(self, *_):
        await self.gateway.hang_up()
        await self._runner.cleanup()

    @property
    def is_connected(self):
        return bool(self.gateway.live)

    async def command(self, person, text, channel="eng"):
        """`channel` may also be "@member", for that person's DM with the bot. None if the bot says nothing."""
        (command,) = self.rest.commands
        if len(text) > 6000:
            raise ValueError("Discord takes at most 6,000 characters in an option")
        options = [{"type": 3, "name": command["options"][0]["name"], "value": text}] if text else []
        data = {"id": command["id"], "name": command["name"], "type": 1, "options": options}
        return await self._interact(person, self._place(channel), {"type": 2, "data": data}, answered=True)

    async def mention(self, person, text, channel="eng", thread="", answered=True):
        return await self.write(person, f"{self.tag('whenbot')} {text}", channel, thread, answered)

    async def dm(self, person, text, answered=True):
        return await self.write(person, text, f"@{person}", answered=answered)

    async def write(self, person, content, channel="eng", thread="", answered=True, **fields):
        """Any message, whether or not it mentions the bot."""
        earlier = {id(seen) for seen, _ in self._replies}
        message = self.world.add_message(self._place(channel, thread), self.ids[person], content, **fields)
        self._last_event = self.announce(message)
        if not answered:
            return None

        def answer():
            for at, (seen, replies_to) in enumerate(self._replies):
                if id(seen) not in earlier and (replies_to == message["id"] or seen.where == f"@{person}"):
                    return self._replies.pop(at)[0]
            return None

        return await self.until(answer)

    async def reply(self, person, seen, text, ping=True):
        world, original = self.world, self.world.messages[seen.id]
        assert not original["flags"] & messages.EPHEMERAL, "an ephemeral message cannot be replied to"
        assert not seen.private or seen.where == f"@{person}", f"{person} cannot see that message"
        await self.connected()
        message = world.add_message(world.channels[original["channel_id"]], self.ids[person], text, type=REPLY)
        message["message_reference"] = {"message_id": seen.id, "channel_id": original["channel_id"]}
        message["referenced_message"] = original
        if ping and original["author"] not in message["mentions"]:
            message["mentions"].append(original["author"])
        self._last_event = self.announce(message)
        await self.gateway.drain()
        return message["id"]

    async def click(self, person, seen, label, answered=True):
        message = self.world.messages[seen.id]
        click = {"type": 3, "message": message, "data": {"component_type": 2, "custom_id": seen.buttons[label]}}
        return await self._interact(person, self.world.channels[message["channel_id"]], click, answered)

    async def redeliver(self):
        self.gateway.dispatch(*self._last_event)

    def say(self, person, channel, text, thread="", at=None):
        message = self.world.add_message(self._place(channel, thread), self.ids[person], text, at)
        return thread or message["id"]

    async def remove(self, person, channel=None):
        if channel:
            self.overwrite(channel, person, deny=May.VIEW)
            return
        user = self.world.members.pop(self.ids[person])["user"]
        self.gateway.dispatch("GUILD_MEMBER_REMOVE", {"guild_id": self.workspace, "user": user}, MEMBERS)

    def fail_posts(self, how, times=1):
        self.rest.failures += [how] * times

    def delete_channel(self, channel):
        del self.world.channels[self.ids[channel]]

    def overwrite(self, channel, whom, allow=0, deny=0):
        """Sets a person's or role's permissions in a channel, and tells the bot."""
        self.world.overwrite(self.ids[channel], self.ids[whom], allow, deny)
        self.gateway.dispatch("CHANNEL_UPDATE", self.world.channels[self.ids[channel]], GUILDS)

    def announce(self, message):
        """Tells the bot of a new message, if it can see the channel."""
        world, channel = self.world, self.world.channels[message["channel_id"]]
        where = {} if channel["type"] == DM else {"guild_id": world.id}
        event = (
            "MESSAGE_CREATE",
            lambda session: world.as_the_bot_gets(message, session.intents & CONTENT) | where,
            GUILD_MESSAGES if where else DIRECT_MESSAGES,
        )
        if May.VIEW in world.may(world.bot, channel):
            self.gateway.dispatch(*event)
        return event

    def show(self, message, body, to=None):
        """Applies what the bot sent to a message of its own, new or old. `to` is whose interaction it answers."""
        message.update({key: body[key] or [] for key in ("embeds", "components", "attachments") if key in body})
        message["embeds"] = [embed | {"type": "rich"} for embed in message["embeds"]]
        message["content"] = (body.get("content", message["content"]) or "").strip()
        message["flags"] = body.get("flags", message["flags"])
        if seen := self._shown.get(message["id"]):
            seen.updates += 1
            seen.pinged |= messages.pinged(self.world, self.world.channels[message["channel_id"]], body)
        else:
            seen = self._shown[message["id"]] = self._first_sight(message, body, to)
            self.seen.append(seen)
        # A post stays one when it is edited, unless a click has put a card in its place.
        still_a_post = bool(seen.body and body.get("content"))
        seen.text, seen.body = messages.read(message, messages.is_post(body) or still_a_post)
        seen.buttons = {b["label"]: b["custom_id"] for row in message["components"] for b in row["components"]}
        return seen

    def _first_sight(self, message, body, to):
        channel = self.world.channels[message["channel_id"]]
        replies_to = str(body.get("message_reference", {}).get("message_id", ""))
        replies_to = replies_to if replies_to in self.world.messages else ""
        seen = Seen("", "", thread=replies_to, pinged=messages.pinged(self.world, channel, body), id=message["id"])
        if channel["type"] == DM:
            seen.where = f"@{channel['recipients'][0]['username']}"
        elif "thread_metadata" in channel:
            seen.where, seen.thread = self.world.channels[channel["parent_id"]]["name"], channel["id"]
        else:
            seen.where = channel["name"]
        if message["flags"] & messages.EPHEMERAL and channel["type"] != DM:
            seen.only_for = to
        if to is None and not messages.is_post(body):
            self._replies.append((seen, replies_to))
        return seen

    def _place(self, channel, thread=""):
        if channel.startswith("@"):
            return self.world.dm(self.ids[channel[1:]])
        is_new = thread and thread not in self.world.channels
        place = self.world.channel(thread or self.ids[channel], by_person=True)
        if is_new:
            self.gateway.dispatch("THREAD_CREATE", place, GUILDS)
        return place

    async def _interact(self, person, channel, fields, answered):
        world, id = self.world, self.world.snowflake()
        payload = fields | {"id": id, "token": f"interaction-token-{id}", "application_id": world.bot, "version": 1}
        payload |= {"channel": channel, "channel_id": channel["id"], "attachment_size_limit": 10 << 20}
        if channel["type"] == DM:
            payload["user"] = world.users[self.ids[person]]
        else:
            payload["guild_id"] = world.id
            payload["member"] = world.members.get(self.ids[person]) or world.member(self.ids[person])
        interaction = Interaction(payload, person, fields.get("message"), time.monotonic())
        self.rest.interactions[payload["token"]] = interaction
        self._last_event = ("INTERACTION_CREATE", payload)
        self.gateway.dispatch(*self._last_event)
        return (await self.until(lambda: interaction.answers))[0] if answered else None
