"""The Web API methods, each named as Slack names it with `_` for the dot."""

import base64
import json

from tests.stages.slack.limits import check_message, check_update, kept_metadata
from tests.stages.slack.workspace import BOT_ID, MANIFEST, TEAM, Refused

_KINDS = {"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}


class Methods:
    def __init__(self, workspace, files, views, show, show_update, show_deletion):
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.scopes_used = set()
        # Slack may give fewer than were asked for. These are small so that every caller has to page.
        self.page_size = 3
        self.history_page_size = 200
        self.in_history = lambda ts: True  # a fresh post may not show at once
        self._workspace = workspace
        self._show = show
        self._show_update = show_update
        self._show_deletion = show_deletion
        self._files = files
        self._cursors = set()
        self.views_open, self.views_update = views.views_open, views.views_update
        self.views_publish = views.views_publish

    def auth_test(self, args):
        return {"url": "https://stage.slack.com/", "team_id": TEAM, "user_id": self._workspace.bot, "bot_id": BOT_ID}

    def users_info(self, args):
        self._need("users:read")
        return {"user": self._user(args.get("user"))}

    def users_list(self, args):
        self._need("users:read")
        users = [user for user in self._workspace.users.values() if user["team_id"] == TEAM]
        return self._page("members", users, args, self.history_page_size)

    def usergroups_users_list(self, args):
        self._need("usergroups:read")
        if args.get("usergroup") not in self._workspace.groups:
            raise Refused("no_such_subteam")
        people = self._workspace.groups[args["usergroup"]]
        return {"users": [person for person in people if not self._user(person)["deleted"]]}

    def conversations_info(self, args):
        return {"channel": self._info(self._conversation(args, "read"))}

    def conversations_list(self, args):
        kinds = [_KINDS[name] for name in args.get("types", "public_channel").split(",")]
        for kind in kinds:
            self._need(f"{kind}:read")
        listed = [
            self._info(conversation)
            for conversation in self._workspace.conversations.values()
            if conversation.kind in kinds
            and self._visible(conversation)
            and not (_is_true(args.get("exclude_archived")) and conversation.flags.get("is_archived"))
        ]
        return self._page("channels", listed, args, self.page_size)

    def conversations_members(self, args):
        return self._page("members", self._conversation(args, "read").members, args, self.page_size)

    def conversations_join(self, args):
        self._need("channels:join")
        conversation = self._conversation(args)
        if conversation.kind != "channels":
            raise Refused("method_not_supported_for_channel_type")
        if conversation.flags.get("is_archived"):
            raise Refused("is_archived")
        if self._workspace.bot not in conversation.members:
            conversation.members.append(self._workspace.bot)
        return {"channel": self._info(conversation)}

    def conversations_open(self, args):
        self._need("im:write")
        user = self._user(args.get("users"))
        if user["deleted"] or user["is_bot"]:
            raise Refused("user_disabled" if user["deleted"] else "cannot_dm_bot")
        if user["name"] == "closed":
            raise Refused("user_not_visible")
        return {"channel": {"id": self._workspace.dm(user["id"]).id}}

    def conversations_history(self, args):
        conversation = self._joined(args, "history")
        top = [
            message
            for message in conversation.messages
            if "thread_ts" not in message or message.get("subtype") == "thread_broadcast"
        ]
        return self._messages(conversation, _since(top, args)[::-1], args)

    def conversations_replies(self, args):
        conversation = self._joined(args, "history")
        parent = conversation.message(args.get("ts"))
        if parent is None:
            raise Refused("thread_not_found")
        return self._messages(conversation, [parent, *_since(conversation.replies(parent["ts"]), args)], args)

    def chat_postMessage(self, args):
        conversation = self._postable(args)
        message = {"type": "message", "user": self._workspace.bot, "bot_id": BOT_ID, "ts": self._workspace.stamp()}
        message |= {key: args[key] for key in ("text", "blocks") if key in args}
        if metadata := kept_metadata(args.get("metadata")):
            message["metadata"] = metadata
        # With a thread that does not exist, Slack posts to the channel.
        if "thread_ts" in args and (parent := conversation.message(args["thread_ts"])):
            message["thread_ts"] = parent.get("thread_ts", parent["ts"])
        conversation.messages.append(message)
        self._show(conversation, args, message)
        return {"channel": conversation.id, "ts": message["ts"], "message": message}

    def chat_update(self, args):
        self._need("chat:write")
        conversation = self._conversation(args)
        message = conversation.message(args.get("ts"))
        if message is None:
            raise Refused("message_not_found")
        if message.get("bot_id") != BOT_ID:
            raise Refused("cant_update_message")
        check_update(message, args)
        message.update(text=args.get("text", ""), blocks=args.get("blocks", []))
        self._show_update(message, args)
        return {"channel": conversation.id, "ts": message["ts"], "text": message["text"], "message": message}

    def chat_delete(self, args):
        self._need("chat:write")
        conversation = self._conversation(args)
        message = conversation.message(args.get("ts"))
        if message is None or message.get("subtype") == "tombstone":
            raise Refused("message_not_found")
        if message.get("user") != self._workspace.bot:
            raise Refused("cant_delete_message")
        conversation.messages.remove(message)
        if conversation.replies(message["ts"]):
            conversation.messages.append({"type": "message", "subtype": "tombstone", "ts": message["ts"], "text": ""})
        self._show_deletion(message)
        return {"channel": conversation.id, "ts": message["ts"]}

    def files_getUploadURLExternal(self, args):
        self._need("files:write")
        if not args.get("filename") or int(args.get("length", 0)) < 1:
            raise Refused("invalid_arguments")
        file = self._files.reserve(args["filename"], int(args["length"]), self._workspace.bot)
        return {"file_id": file.id, "upload_url": f"{self._files.url}/upload/{file.id}"}

    def files_completeUploadExternal(self, args):
        self._need("files:write")
        listed = json.loads(args["files"])
        files = [self._files.held.get(one["id"]) for one in listed]
        if not all(file and file.content is not None and not file.complete for file in files):
            raise Refused("file_not_found")
        if not 0 < len(files) <= 10:
            raise Refused("invalid_arguments")
        payload = {"text": "", "blocks": json.loads(args.get("blocks", "[]"))}
        place = {"channel": args.get("channel_id")} | {key: args[key] for key in ("thread_ts",) if key in args}
        conversation = self._postable(place | payload | {"text": "files"})
        # Its message has no metadata, and the answer does not say which message it is.
        message = {"type": "message", "user": self._workspace.bot, "ts": self._workspace.stamp(), **payload}
        if "thread_ts" in args and conversation.message(args["thread_ts"]):
            message["thread_ts"] = args["thread_ts"]
        for file, one in zip(files, listed, strict=True):
            file.complete, file.title = True, one.get("title", file.name)
            file.shares[conversation.id] = [{"ts": message["ts"]}]
        message["files"] = [self._files.describe(file) for file in files]
        conversation.messages.append(message)
        self._show(conversation, payload, message)
        return {"files": [{"id": file.id, "title": file.title} for file in files]}

    def files_info(self, args):
        self._need("files:read")
        file = self._file(args)
        return {"file": self._files.describe(file) | {"shares": {"public": file.shares}}}

    def files_delete(self, args):
        """The message that showed the file stays."""
        self._need("files:write")
        if self._file(args).user != self._workspace.bot:
            raise Refused("cant_delete_file")
        del self._files.held[args["file"]]
        return {}

    def chat_postEphemeral(self, args):
        conversation = self._postable(args)
        if args.get("user") not in conversation.members:
            raise Refused("user_not_in_channel")
        return {"message_ts": self.ephemeral(conversation, args, args["user"])}

    def ephemeral(self, conversation, payload, person):
        message = {"ts": self._workspace.stamp()}
        if thread := payload.get("thread_ts"):
            message["thread_ts"] = thread
        # In a thread that has no replies yet, it is accepted and never shown.
        if not thread or conversation.replies(thread):
            self._show(conversation, payload, message, only_for=person)
        return message["ts"]

    def _postable(self, args):
        self._need("chat:write")
        conversation = self._joined(args)
        if conversation.flags.get("is_archived"):
            raise Refused("is_archived")
        if conversation.flags.get("is_read_only"):
            raise Refused("restricted_action_read_only_channel")
        if conversation.kind == "im" and self._workspace.users[conversation.members[0]]["deleted"]:
            raise Refused("user_disabled")
        if conversation.flags.get("is_non_threadable") and "thread_ts" in args:
            raise Refused("restricted_action_non_threadable_channel")
        check_message(args)
        return conversation

    def _need(self, scope):
        if scope not in self.scopes:
            raise Refused("missing_scope", needed=scope, provided=",".join(sorted(self.scopes)))
        self.scopes_used.add(scope)

    def _user(self, person):
        if person not in self._workspace.users:
            raise Refused("user_not_found")
        return self._workspace.users[person]

    def _file(self, args):
        file = self._files.held.get(args.get("file"))
        if file is None or not file.complete:
            raise Refused("file_not_found")
        return file

    def _visible(self, conversation):
        return conversation.kind == "channels" or self._workspace.bot in conversation.members

    def _conversation(self, args, scope=None):
        conversation = self._workspace.conversations.get(args.get("channel"))
        if conversation is None or not self._visible(conversation):
            raise Refused("channel_not_found")
        if scope:
            self._need(f"{conversation.kind}:{scope}")
        return conversation

    def _joined(self, args, scope=None):
        conversation = self._conversation(args, scope)
        if self._workspace.bot not in conversation.members:
            raise Refused("not_in_channel")
        return conversation

    def _info(self, conversation):
        if conversation.kind == "im":
            return {"id": conversation.id, "is_im": True, "user": conversation.members[0]}
        return {
            "id": conversation.id,
            "name": conversation.name,
            "is_private": conversation.kind != "channels",
            "is_mpim": conversation.kind == "mpim",
            "is_member": self._workspace.bot in conversation.members,
            **dict.fromkeys(["is_im", "is_archived", "is_general"], False),
            **conversation.flags,
        }

    def _messages(self, conversation, messages, args):
        messages = [message for message in messages if self.in_history(message["ts"])]
        page = self._page("messages", messages, args, self.history_page_size)
        threads = {}
        for message in conversation.messages:
            threads.setdefault(message.get("thread_ts"), []).append(message["ts"])
        page["messages"] = [dict(message) for message in page["messages"]]
        for message in page["messages"]:
            if replies := threads.get(message["ts"]):
                message.update(thread_ts=message["ts"], reply_count=len(replies), latest_reply=max(replies, key=float))
            if "metadata" in message and not _is_true(args.get("include_all_metadata")):
                message["metadata"] = {"event_type": message["metadata"]["event_type"]}
        return page | {"has_more": bool(page["response_metadata"]["next_cursor"])}

    def _page(self, field, items, args, most):
        limit = int(args.get("limit", 100))
        if not 0 < limit < 1000:
            raise Refused("invalid_limit")
        start = 0
        if cursor := args.get("cursor"):
            if (field, args.get("channel"), cursor) not in self._cursors:
                raise Refused("invalid_cursor")
            start = int(base64.b64decode(cursor).removeprefix(b"next:"))
        end = start + min(limit, most)
        cursor = base64.b64encode(b"next:%d" % end).decode() if end < len(items) else ""
        self._cursors.add((field, args.get("channel"), cursor))
        return {field: items[start:end], "response_metadata": {"next_cursor": cursor}}


def _is_true(value):
    return value in (True, "true", "1")


def _since(messages, args):
    oldest = float(args.get("oldest", 0))
    if oldest < 0:
        raise Refused("invalid_ts_oldest")
    return sorted((message for message in messages if float(message["ts"]) > oldest), key=lambda m: float(m["ts"]))
