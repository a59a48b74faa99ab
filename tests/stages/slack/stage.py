"""What people do in the stand-in, and what they see."""

import uuid
from dataclasses import dataclass

from tests.stages.slack import forms, text
from tests.stages.slack.files import Files
from tests.stages.slack.limits import check_message
from tests.stages.slack.methods import Methods
from tests.stages.slack.server import APP_TOKEN, BOT_TOKEN, Server
from tests.stages.slack.views import Modal, Views
from tests.stages.slack.workspace import MANIFEST, TEAM, Conversation, Refused, Workspace
from tests.stages.stage import Seen, Stage

_ACK_DEADLINE = 3
_HOME = "home"
_WAITING = "whenbot_waiting"  # the callback_id of a modal that is no answer yet


@dataclass
class _Place:
    conversation: Conversation
    message: dict
    payload: dict


class SlackStage(Stage):
    """Beyond `Stage`, Slack's own tests use `slack` (people and channels), `methods`, `views`, `files`, `server`.

    A home, and a card in a modal, are each a `Seen` that is not in `seen`, since neither is a message.
    """

    platform = "slack"
    workspace = TEAM

    def __init__(self):
        super().__init__()
        self.slack = Workspace()
        self.ids = self.slack.ids
        self.files = Files()
        self.views = Views(self.slack, self._show_modal, self._show_home)
        self.methods = Methods(self.slack, self.files, self.views, self._show, self._show_update, self._show_deletion)
        self.server = Server(self.methods, self.files, self.changed)
        self.command_name = MANIFEST["features"]["slash_commands"][0]["command"]
        self._places = {}  # by the id() of each Seen
        self._answers = []  # each new or updated Seen that is not a post, and each SeenForm
        self._surfaces = {}  # the Seen of each home and each card in a modal, by the view's id
        self._last = None

    async def __aenter__(self):
        await self.server.start()
        self.env = {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": f"{self.server.url}/api/",
            "WHENBOT_OWNERS": f"slack:{self.ids['owner']}",
            # The SDK uses these even for loopback, and ignores NO_PROXY.
            **dict.fromkeys(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"], ""),
        }
        return self

    async def __aexit__(self, *_):
        await self.server.stop()

    def tag(self, name):
        return f"<#{self.ids[name]}>" if self.ids[name].startswith("C") else super().tag(name)

    def payload(self, seen):
        """What the bot last sent for that message."""
        return self._places[id(seen)].payload

    @property
    def is_connected(self):
        return bool(self.server.sockets)

    async def command(self, person, text, channel="eng", answered=True, files=None):
        assert not files, "Slack's commands take no files"
        user = self.slack.user(person)
        assert user["team_id"] == TEAM and not user["is_bot"], f"Slack does not let {person} run a command"
        conversation = self.slack.channel(channel)
        payload = {
            "command": self.command_name,
            "text": self._typed(text, command=True),
            "team_id": TEAM,
            "user_id": user["id"],
            "channel_id": conversation.id,
            "trigger_id": self.views.trigger(user["id"], conversation.name),
            "response_url": self.server.hook(lambda reply: self._responded(reply, conversation, user["id"], None)),
        }
        return await self._act("slash_commands", payload, answered)

    async def mention(self, person, text, channel="eng", thread="", answered=True, files=None):
        conversation = self.slack.channel(channel)
        message = self._write(person, conversation, f"{self.tag('whenbot')} {text}", thread, files=files)
        if self.slack.bot not in conversation.members:
            assert not answered, f"Slack does not tell the bot of a mention in #{channel}"
            return None
        return await self.event({**message, "type": "app_mention", "channel": conversation.id}, answered)

    async def dm(self, person, text, answered=True, files=None, thread=""):
        conversation = self.slack.dm(self.ids[person])
        message = self._write(person, conversation, text, thread, files=files)
        return await self.event({**message, "channel": conversation.id, "channel_type": "im"}, answered)

    async def reply(self, person, seen, text):
        assert seen.only_for is None, "an ephemeral message has no thread"
        if seen.where.startswith("@"):
            assert seen.where == f"@{person}", f"{person} cannot see that message"
            await self.dm(person, text, answered=False, thread=seen.thread or seen.id)
        else:
            await self.mention(person, text, seen.where, seen.thread or seen.id, answered=False)
        return self._last[1]["event"]["ts"]

    async def click(self, person, seen, label, answered=True):
        place, user = self._places[id(seen)], self.slack.user(person)
        assert seen.only_for in (None, person), f"{person} cannot see that message"
        assert not seen.deleted, "that message is gone"
        if not isinstance(place, _Place):
            return await self._press(person, place, seen.buttons[label], answered)
        container = {"type": "message", "message_ts": place.message["ts"], "channel_id": place.conversation.id}
        if seen.thread:
            container["thread_ts"] = seen.thread
        payload = self._interaction("block_actions", person, seen.where) | {
            "channel": {"id": place.conversation.id},
            "container": container | {"is_ephemeral": seen.only_for is not None},
            "response_url": self.server.hook(
                lambda reply: self._responded(reply, place.conversation, user["id"], seen)
            ),
            "actions": [{**seen.buttons[label], "block_id": "b1", "action_ts": self.slack.stamp()}],
        }
        # Slack does not send back an ephemeral message's content.
        if seen.only_for is None:
            payload["message"] = place.message
        return await self._act("interactive", payload, answered)

    def fill(self, form, values):
        """Types into an open form without sending it, and gives the form as it is now."""
        assert form.native.is_open and form.native.inputs, "that form is no longer open"
        forms.fill(form.native, values)
        return forms.seen_form(form.native)

    async def submit(self, person, form, values=None, button=None, answered=True):
        modal, form = form.native, self.fill(form, values or {})
        assert modal.person == self.ids[person], f"{person} cannot see that form"
        if button:
            modal.sent = True
            return await self._press(person, modal, form.buttons[button], answered)
        modal.errors = forms.unfilled(modal)
        if modal.errors:
            return forms.seen_form(modal)
        modal.sent, refusals = True, []

        def acknowledged(answer):
            try:
                self.views.acknowledged(modal, answer)
            except Refused as refused:
                refusals.append(refused.answer["error"])

        payload = self._interaction("view_submission", person, modal.where) | {"view": modal.payload()}
        before = len(self._answers)
        await self._act("interactive", payload, answered=False, on_ack=acknowledged)
        assert not refusals, f"Slack refused the acknowledgement: {refusals[0]}"
        return await self._answer(before) if answered else None

    async def shortcut(self, person, channel, text, thread="", answered=True):
        (shortcut,) = MANIFEST["features"]["shortcuts"]
        assert (shortcut["type"], shortcut["name"]) == ("message", "Remind me about this")
        conversation = self.slack.channel(channel)
        message = self._write("member" if person == "owner" else "owner", conversation, text, thread)
        payload = self._interaction("message_action", person, conversation.name) | {
            "callback_id": shortcut["callback_id"],
            "channel": {"id": conversation.id},
            "message": message,
            "message_ts": message["ts"],
            "response_url": self.server.hook(
                lambda reply: self._responded(reply, conversation, self.ids[person], None)
            ),
        }
        return await self._act("interactive", payload, answered)

    async def home(self, person, tab="home", answered=True):
        assert MANIFEST["features"]["app_home"]["home_tab_enabled"]
        user = self.ids[person]
        event = {"user": user, "channel": self.slack.dm(user).id, "tab": tab, "event_ts": self.slack.stamp()}
        before = len(self._answers)
        await self.event({"type": "app_home_opened", **event})
        if not answered:
            return None
        return await self.until(
            lambda: next((one for one in self._answers[before:] if one is self._surfaces.get(f"VHOME{user}")), None)
        )

    async def event(self, event, answered=False):
        """Sends any event that the manifest subscribes to."""
        name = f"message.{event.get('channel_type')}" if event["type"] == "message" else event["type"]
        assert name in MANIFEST["settings"]["event_subscriptions"]["bot_events"], f"the app does not get {name}"
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{uuid.uuid4().hex}", "event": event}
        return await self._act("events_api", payload, answered)

    async def redeliver(self):
        await self._deliver(*self._last, attempt=1)

    def say(self, person, channel, text, thread="", at=None):
        message = self._write(person, self.slack.channel(channel), text, thread, at)
        return thread or message["ts"]

    async def remove(self, person, channel=None):
        user = self.slack.user(person)
        if channel is None:
            user["deleted"] = True
            for conversation in self.slack.conversations.values():
                if conversation.kind != "im" and user["id"] in conversation.members:
                    conversation.members.remove(user["id"])
            event = {"type": "user_change", "user": user}
        else:
            conversation = self.slack.channel(channel)
            conversation.members.remove(user["id"])
            if person == "whenbot":
                event = {"type": "channel_left" if conversation.kind == "channels" else "group_left"}
            elif self.slack.bot in conversation.members:
                event = {"type": "member_left_channel", "user": user["id"]}
            else:
                return
            event["channel"] = conversation.id
        if self.server.sockets:
            await self.event(event)

    def fail_posts(self, how, times=1):
        self.server.spoil("outbox", how, times)

    def delete_channel(self, channel):
        del self.slack.conversations[self.ids[channel]]

    def _typed(self, typed, command=False):
        return text.as_sent(typed, self.slack, command)

    def _write(self, person, conversation, typed, thread="", at=None, files=None):
        user = self.slack.user(person)
        message = {"type": "message", "user": user["id"], "text": self._typed(typed), "ts": self.slack.stamp(at)}
        if user["is_bot"]:
            message |= {"bot_id": f"B{user['id'][1:]}", "bot_profile": {"name": person}}
        else:
            message |= {"client_msg_id": str(uuid.uuid4()), "team": user["team_id"]}
        if thread:
            message["thread_ts"] = thread
        if files:
            attached = [self.files.attach(name, content, user["id"]) for name, content in files.items()]
            message |= {"subtype": "file_share", "files": attached}
        conversation.messages.append(message)
        return message

    def _interaction(self, kind, person, where):
        user = self.slack.user(person)
        who = {"team": {"id": TEAM}, "user": {"id": user["id"], "team_id": user["team_id"]}}
        return {"type": kind, **who, "trigger_id": self.views.trigger(user["id"], where)}

    async def _press(self, person, surface, button, answered):
        """A button in a modal or a home. It comes with no channel and no response_url."""
        in_modal = isinstance(surface, Modal)
        assert not in_modal or surface.is_open, "that modal is closed"
        view = surface.payload() if in_modal else surface
        payload = self._interaction("block_actions", person, surface.where if in_modal else _HOME) | {
            "container": {"type": "view", "view_id": view["id"]},
            "view": view,
            "actions": [{**button, "block_id": "b1", "action_ts": self.slack.stamp()}],
        }
        return await self._act("interactive", payload, answered)

    async def _act(self, kind, payload, answered, on_ack=None):
        self._last = kind, payload
        before = len(self._answers)
        await self._deliver(kind, payload, on_ack=on_ack)
        return await self._answer(before) if answered else None

    async def _answer(self, before):
        return (await self.until(lambda: self._answers[before:]))[0]

    async def _deliver(self, kind, payload, attempt=0, on_ack=None):
        await self.connected()
        envelope = await self.server.send(kind, payload, attempt, on_ack)
        await self.until(lambda: envelope in self.server.acked, _ACK_DEADLINE)

    def _responded(self, payload, conversation, person, clicked):
        check_message(payload)
        # After a click, Slack replaces the message unless it is told not to.
        if clicked is not None and payload.get("replace_original", True):
            self._places[id(clicked)].message.update(text=payload.get("text", ""), blocks=payload.get("blocks", []))
            self._answers.append(clicked)
            self._replace(clicked, payload, body="")
        elif payload.get("response_type") == "in_channel":
            self._show(conversation, payload, {"ts": self.slack.stamp()})
        else:
            self.methods.ephemeral(conversation, payload, person)

    def _show_update(self, message, payload):
        seen = next(seen for seen in self.seen if seen.id == message["ts"])
        self._replace(seen, payload, text.body(payload) if "metadata" in message else "")

    def _show_deletion(self, message):
        next(seen for seen in self.seen if seen.id == message["ts"]).deleted = True
        self.changed()

    def _show_modal(self, modal):
        if modal.inputs:
            modal.sent = False
            self._answers.append(forms.seen_form(modal))
        elif modal.view.get("callback_id") != _WAITING:
            seen = self._show_surface(modal.id, modal.where, modal.person, modal, modal.view)
            # The card that answers a form also goes where the form was opened, and that one is the answer.
            if not modal.sent:
                self._answers.append(seen)
            modal.sent = False
        self.changed()

    def _show_home(self, person, view):
        self._answers.append(self._show_surface(view["id"], _HOME, person, view, view))
        self.changed()

    def _show_surface(self, name, where, person, place, view):
        seen = self._surfaces.setdefault(name, Seen(where, "", only_for=self.slack.name_of(person), updates=-1))
        self._places[id(seen)] = place
        seen.text, seen.buttons, seen.pinged = text.shown(view), text.buttons(view), text.pinged(view, self.slack)
        seen.updates += 1
        return seen

    def _replace(self, seen, payload, body):
        self._places[id(seen)].payload = payload
        seen.text, seen.body, seen.buttons = text.shown(payload), body, text.buttons(payload)
        seen.pinged |= text.pinged(payload, self.slack)
        seen.updates += 1
        self.changed()

    def _show(self, conversation, payload, message, only_for=None):
        seen = Seen(
            where=conversation.name,
            text=text.shown(payload),
            body=text.body(payload) if "metadata" in message else "",
            thread=message.get("thread_ts", ""),
            only_for=only_for and self.slack.name_of(only_for),
            pinged=text.pinged(payload, self.slack),
            buttons=text.buttons(payload),
            id=message["ts"],
            files={file["name"]: self.files.held[file["id"]].content for file in message.get("files", ())},
        )
        self._places[id(seen)] = _Place(conversation, message, payload)
        self.seen.append(seen)
        if "metadata" not in message and not seen.files:
            self._answers.append(seen)
        self.changed()
