"""People's acts in the Discord stand-in, and what they see.

`owner` and `admin` have Mention Everyone. As on Discord, the bot cannot DM `outsider`, or anyone who has been removed.
`ideas` is a forum. A post there is seen in `ideas`, in a thread that has the post's own id.
"""

import time

from aiohttp import web

from tests.stages.discord import commands, messages, modals
from tests.stages.discord.files import Files
from tests.stages.discord.gateway import CONTENT, DIRECT_MESSAGES, GUILD_MESSAGES, GUILDS, MEMBERS, Gateway
from tests.stages.discord.interactions import CLICK, COMMAND, SUBMISSION, TYPING, Interaction
from tests.stages.discord.rest import Rest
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
        self.gateway, self.rest, self.files = Gateway(self), Rest(self), Files(self.world)
        self.middlewares = []  # aiohttp's, if added before the start
        self._shown = {}  # by message id
        self._replies = []  # those that no act has yet taken as its answer, each with the message it replies to
        self._last_event = None

    async def __aenter__(self):
        app = web.Application(middlewares=self.middlewares, client_max_size=25 << 20)
        app.add_routes([web.get("/gateway", self.gateway.serve), *self.rest.routes()])
        app.router.add_get("/attachments/{id}", self.files.serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        host = self.files.host = await self.listen()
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

    def tag(self, name):
        return f"<#{self.ids[name]}>" if name == "ideas" else super().tag(name)

    async def command(self, person, text, channel="eng", files=None):
        """`channel` may also be "@member", for that person's DM with the bot. None if the bot says nothing."""
        command, data = self._invoking(commands.SLASH)
        if len(text) > 6000 or len(files or ()) > 1:
            raise ValueError("Discord takes at most 6,000 characters, or one file, in an option")
        data["options"] = [_filled(command, commands.STRING, text)] if text else []
        for attachment in self.files.attach(files):
            data["options"].append(_filled(command, commands.ATTACHMENT, attachment["id"]))
            data["resolved"] = {"attachments": {attachment["id"]: attachment}}
        return await self._interact(person, self._place(channel), {"type": COMMAND, "data": data})

    async def suggestions(self, person, text, channel="eng"):
        command, data = self._invoking(commands.SLASH)
        assert commands.option(command, commands.STRING).get("autocomplete"), "the command asks for no suggestions"
        data["options"] = [_filled(command, commands.STRING, text) | {"focused": True}]
        return await self._interact(person, self._place(channel), {"type": TYPING, "data": data})

    async def shortcut(self, person, channel, text):
        place, (_, data) = self._place(channel), self._invoking(commands.ON_MESSAGE)
        assert data["name"] == "Remind me about this"
        author = "whenbot" if place["type"] == DM else "member" if person == "other" else "other"
        message = self.world.add_message(place, self.ids[author], text)
        data |= {"target_id": message["id"], "resolved": {"messages": {message["id"]: message}}}
        return await self._interact(person, place, {"type": COMMAND, "data": data})

    async def submit(self, person, form, values=None, button=None):
        _, opened_by = form.native
        assert button is None, "a modal has no buttons"
        assert person == opened_by.person, f"{person} cannot see that form"
        fields = {"type": SUBMISSION, "data": modals.filled(self.world, form, values or {})}
        if "message" in opened_by.payload:
            fields["message"] = opened_by.payload["message"]
        return await self._interact(person, opened_by.payload["channel"], fields)

    async def mention(self, person, text, channel="eng", thread="", answered=True, files=None):
        content = f"{self.tag('whenbot')} {text}"
        return await self.write(person, content, channel, thread, answered, attachments=self.files.attach(files))

    async def dm(self, person, text, answered=True, files=None):
        return await self.write(person, text, f"@{person}", answered=answered, attachments=self.files.attach(files))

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
        click = {"type": CLICK, "message": message, "data": {"component_type": 2, "custom_id": seen.buttons[label]}}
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

    def show(self, message, body, to=None, begins_thread=False):
        """Applies what the bot sent to a message of its own, new or old. `to` is whose interaction it answers."""
        is_post = begins_thread or messages.is_post(body)
        message.update({key: body[key] or [] for key in ("embeds", "components") if key in body})
        if "attachments" in body:
            old = {each["id"]: each for each in message["attachments"]}
            message["attachments"] = [old.get(str(each["id"]), each) for each in body["attachments"] or ()]
        message["embeds"] = [embed | {"type": "rich"} for embed in message["embeds"]]
        message["content"] = (body.get("content", message["content"]) or "").strip()
        message["flags"] = body.get("flags", message["flags"])
        if seen := self._shown.get(message["id"]):
            seen.updates += 1
            seen.pinged |= messages.pinged(self.world, self.world.channels[message["channel_id"]], body)
        else:
            seen = self._shown[message["id"]] = self._first_sight(message, body, to, is_post)
            self.seen.append(seen)
        # A post stays one when it is edited, unless a click has put a card in its place.
        still_a_post = bool(seen.body and message["content"])
        seen.text, seen.body = messages.read(message, is_post or still_a_post, self.files.contents)
        seen.files = {each["filename"]: self.files.contents[each["id"]] for each in message["attachments"]}
        seen.buttons = {b["label"]: b["custom_id"] for row in message["components"] for b in row["components"]}
        return seen

    def erase(self, message):
        del self.world.messages[message["id"]]
        if seen := self._shown.get(message["id"]):
            seen.deleted = True

    def _invoking(self, kind):
        (command,) = [each for each in self.rest.commands if each["type"] == kind]
        return command, {key: command[key] for key in ("id", "name", "type")}

    def _first_sight(self, message, body, to, is_post):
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
        if to is None and not is_post:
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

    async def _interact(self, person, channel, fields, answered=True):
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


def _filled(command, kind, value):
    return {"type": kind, "name": commands.option(command, kind)["name"], "value": value}
