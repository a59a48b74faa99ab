"""The REST routes that the bot uses. Any other is a 404."""

import asyncio
import json
import time

from aiohttp import web

from tests.stages.discord import commands, files, messages
from tests.stages.discord.gateway import GUILDS
from tests.stages.discord.interactions import Responses
from tests.stages.discord.limits import Limits
from tests.stages.discord.messages import EPHEMERAL
from tests.stages.discord.world import (
    CATEGORY,
    DM,
    FORUM,
    MEDIA,
    PUBLIC_THREAD,
    REQUIRE_TAG,
    TEXT,
    May,
    Refusal,
    demand,
    now,
)

_FAILURES = {
    "429": Refusal(429, 0, "You are being rate limited.", retry_after=0.1, **{"global": False}),
    "500": Refusal(500, 0, "500: Internal Server Error"),
}


class Rest:
    def __init__(self, stage):
        self._stage, self._world = stage, stage.world
        self.requests = []  # (method, the route as the OpenAPI spec writes it, body)
        self.commands = []
        self.command_refusals = []  # for the next registrations
        self.interactions = {}  # by token
        self.failures = []  # for the next posts: a name that `fail_posts` takes, "silence", or a Refusal
        self.nonces = {}
        self.nonce_window = 60
        self.in_history = lambda id: True  # a fresh post may not show at once
        self.down = False
        self.identifies_left = 1000
        self.limits = Limits()

    def routes(self):
        table = [
            ("GET", "/users/@me", lambda **_: self._world.users[self._world.bot]),
            ("GET", "/users/{user_id}", self._user),
            ("POST", "/users/@me/channels", lambda body, **_: self._world.dm(self._user(body["recipient_id"])["id"])),
            ("GET", "/oauth2/applications/@me", self._application),
            ("GET", "/gateway/bot", self._gateway),
            ("PUT", "/applications/{application_id}/commands", self._register),
            ("GET", "/guilds/{guild_id}/members", self._members),
            ("GET", "/guilds/{guild_id}/members/{user_id}", self._member),
            ("GET", "/guilds/{guild_id}/threads/active", lambda **_: _listing(self._world.threads(archived=False))),
            ("GET", "/channels/{channel_id}", self._channel),
            ("PATCH", "/channels/{channel_id}", self._archive),
            ("DELETE", "/channels/{channel_id}", self._delete_thread),
            ("POST", "/channels/{channel_id}/threads", self._start_in_forum),
            ("GET", "/channels/{channel_id}/messages", self._history),
            ("POST", "/channels/{channel_id}/messages", self._create),
            ("PATCH", "/channels/{channel_id}/messages/{message_id}", self._edit),
            ("GET", "/channels/{channel_id}/messages/{message_id}", self._fetch),
            ("DELETE", "/channels/{channel_id}/messages/{message_id}", self._delete),
            ("POST", "/channels/{channel_id}/messages/{message_id}/threads", self._start_thread),
            ("GET", "/channels/{channel_id}/threads/archived/public", self._archived),
            ("GET", "/channels/{channel_id}/thread-members/{user_id}", self._thread_member),
            *Responses(self._stage, self.interactions).routes(),
        ]
        return [web.route(method, f"/api/v10{path}", self._handler(path, answer)) for method, path, answer in table]

    def _handler(self, path, answer):
        async def handle(request):
            body, uploads = await files.body_of(request)
            self.requests.append((request.method, path, body))
            failure = None
            # discord.py needs this exact content type, and takes a 429 without Via for a ban.
            headers = {"Content-Type": "application/json", "Via": "1.1 google"}
            try:
                if self.down:
                    raise Refusal(503, 0, "503: Service Unavailable")
                if "token}" not in path and request.headers.get("Authorization") != f"Bot {self._stage.token}":
                    raise Refusal(401, 0, "401: Unauthorized")
                self.limits.count((request.method, path), request.match_info.get("channel_id"), headers)
                if answer == self._start_in_forum:
                    body = body | {"message": self._stage.files.with_uploads(body["message"], uploads)}
                elif isinstance(body, dict):
                    body = self._stage.files.with_uploads(body, uploads)
                is_post = answer == self._start_in_forum or (answer == self._create and messages.is_post(body))
                if is_post and self.failures:
                    failure = self.failures.pop(0)
                    if isinstance(refusal := _FAILURES.get(failure, failure), Refusal):
                        raise refusal
                status, result = 200, answer(**request.match_info, body=body, query=request.query)
            except Refusal as refusal:
                status, result = refusal.status, refusal.body
            self._stage.changed()
            if failure == "silence":
                await asyncio.Event().wait()
            if failure == "lost":
                request.transport.close()
            if result is None:
                return web.Response(status=204)
            return web.Response(status=status, body=json.dumps(result).encode(), headers=headers)

        return handle

    def _user(self, user_id, **_):
        return self._world.users.get(str(user_id)) or _refuse(404, 10013, "Unknown User")

    def _application(self, **_):
        return {
            "id": self._world.bot,
            "name": "whenbot",
            "description": "",
            "icon": None,
            "verify_key": "",
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": self._user(self._world.ids["owner"]),
            "flags": self._stage.content_intent << 19 | self._stage.members_intent << 15,
        }

    def _gateway(self, **_):
        limit = {"total": 1000, "remaining": self.identifies_left, "reset_after": 3_600_000, "max_concurrency": 1}
        return {"url": self._stage.env["DISCORD_GATEWAY_URL"], "shards": 1, "session_start_limit": limit}

    def _register(self, body, **_):
        if self.command_refusals:
            raise self.command_refusals.pop(0)
        for command in body:
            commands.check(command)
        self.commands = [command | {"id": self._world.snowflake()} for command in body]
        return self.commands

    def _members(self, query, **_):
        if not self._stage.members_intent:
            raise Refusal(403, 50001, "Missing Access")
        if not 1 <= (limit := int(query.get("limit", 1))) <= 1000:
            raise Refusal(400, 50035, "Invalid Form Body")
        later = sorted((id for id in self._world.members if int(id) > int(query.get("after", 0))), key=int)
        return [self._world.members[id] for id in later[:limit]]

    def _member(self, user_id, **_):
        return self._world.members.get(self._user(user_id)["id"]) or _refuse(404, 10007, "Unknown Member")

    def _channel(self, channel_id, **_):
        channel = self._world.channel(channel_id)
        return channel if self._may(channel) else _refuse(403, 50001, "Missing Access")

    def _may(self, channel):
        return self._world.may(self._world.bot, channel)

    def _archived(self, channel_id, **_):
        if May.READ_HISTORY not in self._may(self._channel(channel_id)):
            raise Refusal(403, 50001, "Missing Access")
        threads = self._world.threads(archived=True)
        threads = [t for t in threads if t["parent_id"] == channel_id and t["type"] == PUBLIC_THREAD]
        return _listing(sorted(threads, key=lambda t: t["thread_metadata"]["archive_timestamp"], reverse=True))

    def _thread_member(self, channel_id, user_id, **_):
        if user_id not in self._world.thread_members[self._channel(channel_id)["id"]]:
            raise Refusal(404, 10007, "Unknown Member")
        return {"id": channel_id, "user_id": user_id, "join_timestamp": now().isoformat(), "flags": 0}

    def _history(self, channel_id, query, **_):
        channel, limit = self._channel(channel_id), int(query.get("limit", 50))
        if not 1 <= limit <= 100:
            raise Refusal(400, 50035, "Invalid Form Body")
        if May.READ_HISTORY not in self._may(channel):
            return []
        after, before = int(query.get("after", 0)), int(query.get("before", 2**63))
        found = [m for m in self._world.messages.values() if m["channel_id"] == channel_id and self.in_history(m["id"])]
        found = [m for m in found if after < int(m["id"]) < before and not m["flags"] & EPHEMERAL]
        found.sort(key=lambda message: int(message["id"]))
        page = found[:limit] if "after" in query else found[-limit:]
        return [self._world.as_the_bot_gets(message, self._stage.content_intent) for message in reversed(page)]

    def _create(self, channel_id, body, **_):
        channel = self._channel(channel_id)
        self._check_place(channel, body)
        messages.check(body)
        nonce = body.get("nonce")
        at, earlier = self.nonces.get(nonce, (0, None))
        if earlier and body.get("enforce_nonce") and time.monotonic() - at < self.nonce_window:
            return earlier
        if _is_archived(channel):
            self._set_archived(channel, False)
        message = self._world.add_message(channel, self._world.bot)
        self._stage.show(message, body)
        self.nonces[nonce] = time.monotonic(), message
        self._stage.announce(message)
        return message

    def _check_place(self, channel, body):
        world, held, thread = self._world, self._may(channel), channel.get("thread_metadata")
        if channel["type"] == DM and channel["recipients"][0]["id"] in world.closed_dms:
            raise Refusal(403, 50007, "Cannot send messages to this user")
        if channel["type"] == DM and channel["recipients"][0]["id"] not in world.members:
            raise Refusal(403, 50278, "Cannot send messages to this user due to having no mutual guilds")
        if channel["type"] in (CATEGORY, FORUM, MEDIA):
            raise Refusal(400, 50008, "Cannot send messages in a non-text channel")
        _require(held, May.SEND_IN_THREADS if thread else May.SEND, body)
        if thread and thread["locked"] and May.MANAGE_THREADS not in held:
            raise Refusal(403, 160005, "Thread is locked")
        if "message_reference" in body and May.READ_HISTORY not in held:
            raise Refusal(400, 160002, "Cannot reply without permission to read message history")
        if reference := body.get("message_reference"):
            original = world.messages.get(str(reference["message_id"]))
            if original["channel_id"] != channel["id"] if original else reference.get("fail_if_not_exists", True):
                raise Refusal(400, 50035, "Invalid Form Body: message_reference")

    def _start_thread(self, channel_id, message_id, body, **_):
        world, channel = self._world, self._channel(channel_id)
        if channel["type"] != TEXT:
            raise Refusal(400, 50024, "Cannot execute action on this channel type")
        if May.CREATE_PUBLIC_THREADS not in self._may(channel):
            raise Refusal(403, 50013, "Missing Permissions")
        if world.messages.get(message_id, {}).get("channel_id") != channel_id:
            raise Refusal(404, 10008, "Unknown Message")
        if message_id in world.channels:
            raise Refusal(400, 160004, "A thread has already been created for this message")
        if not 1 <= messages.length(body["name"].strip()) <= 100:
            raise Refusal(400, 50035, "Invalid Form Body")
        thread = world.channels[world.add_thread(channel_id, body["name"], id=message_id)]
        self._stage.gateway.dispatch("THREAD_CREATE", thread, GUILDS)
        return thread

    def _start_in_forum(self, channel_id, body, **_):
        world, forum, first = self._world, self._channel(channel_id), body["message"]
        if forum["type"] not in (FORUM, MEDIA):
            raise Refusal(400, 50024, "Cannot execute action on this channel type")
        held, applied = self._may(forum), body.get("applied_tags") or []
        _require(held, May.SEND, first)
        messages.check(first)
        demand(1 <= messages.length(body["name"].strip()) <= 100, "name")
        demand(not {"nonce", "message_reference"} & first.keys(), "a forum's post has no nonce, and replies to nothing")
        tags = {tag["id"]: tag for tag in forum.get("available_tags", ())}
        demand(len(applied) <= 5 and set(applied) <= tags.keys(), "applied_tags")
        if forum.get("flags", 0) & REQUIRE_TAG and not applied:
            raise Refusal(400, 40067, "A tag is required to create a forum post in this channel")
        if any(tags[tag]["moderated"] for tag in applied):
            _require(held, May.MANAGE_THREADS)
        thread = world.channels[world.add_thread(channel_id, body["name"], owner_id=world.bot, applied_tags=applied)]
        message = world.add_message(thread, world.bot, id=thread["id"])
        self._stage.show(message, first, begins_thread=True)
        self._stage.gateway.dispatch("THREAD_CREATE", thread, GUILDS)
        self._stage.announce(message)
        return thread | {"message": message}

    def _archive(self, channel_id, body, **_):
        thread = self._channel(channel_id)
        demand("thread_metadata" in thread and body.keys() == {"archived"}, "this stand-in only archives and reopens")
        if thread["thread_metadata"]["locked"] or (body["archived"] and thread["owner_id"] != self._world.bot):
            _require(self._may(thread), May.MANAGE_THREADS)
        self._set_archived(thread, body["archived"])
        return thread

    def _set_archived(self, thread, archived):
        thread["thread_metadata"] |= {"archived": archived, "archive_timestamp": now().isoformat()}
        self._stage.gateway.dispatch("THREAD_UPDATE", thread, GUILDS)

    def _delete_thread(self, channel_id, **_):
        thread = self._channel(channel_id)
        demand("thread_metadata" in thread, "this stand-in deletes only threads")
        in_forum = self._world.channels[thread["parent_id"]]["type"] in (FORUM, MEDIA)
        # Taken strictly: a reply counts even after it has been deleted.
        if not (in_forum and thread["owner_id"] == self._world.bot and thread["last_message_id"] == channel_id):
            _require(self._may(thread), May.MANAGE_THREADS)
        for message in [each for each in self._world.messages.values() if each["channel_id"] == channel_id]:
            self._stage.erase(message)
        self._stage.gateway.dispatch("THREAD_DELETE", thread, GUILDS)
        return self._world.channels.pop(channel_id)

    def _message(self, channel, message_id):
        message = self._world.messages.get(message_id)
        if message is None or message["channel_id"] != channel["id"] or message["flags"] & EPHEMERAL:
            raise Refusal(404, 10008, "Unknown Message")
        return message

    def _fetch(self, channel_id, message_id, **_):
        if May.READ_HISTORY not in self._may(channel := self._channel(channel_id)):
            raise Refusal(403, 50001, "Missing Access")
        return self._world.as_the_bot_gets(self._message(channel, message_id), self._stage.content_intent)

    def _changeable(self, channel_id, message_id):
        channel = self._channel(channel_id)
        # The documentation allows a deletion here, but people report this refusal.
        if _is_archived(channel):
            raise Refusal(400, 50083, "Thread is archived")
        message = self._message(channel, message_id)
        if message["author"]["id"] != self._world.bot:
            raise Refusal(403, 50005, "Cannot edit a message authored by another user")
        return message

    def _edit(self, channel_id, message_id, body, **_):
        message = self._changeable(channel_id, message_id)
        messages.check(message | body)
        self._stage.show(message, body)
        return message

    def _delete(self, channel_id, message_id, **_):
        self._stage.erase(self._changeable(channel_id, message_id))


def _require(held, needed, message=None):
    if message:
        needed |= (May.EMBED if message.get("embeds") else 0) | (May.ATTACH if message.get("attachments") else 0)
    if needed not in held:
        raise Refusal(403, 50013, "Missing Permissions")


def _is_archived(channel):
    return channel.get("thread_metadata", {}).get("archived", False)


def _listing(threads):
    return {"threads": threads, "members": [], "has_more": False}


def _refuse(status, code, message):
    raise Refusal(status, code, message)
