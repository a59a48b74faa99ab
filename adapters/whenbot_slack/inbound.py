"""Turns Slack's payloads into Whenbot's events."""

import re

from whenbot.platforms.events import Click, HomeOpened, RightsChanged, Shortcut, Submit, Typed, Upload, Via
from whenbot.platforms.posts import Address
from whenbot_slack.api import Json
from whenbot_slack.arrivals import Arrival, Modal, Origin
from whenbot_slack.contents import mrkdwn_of
from whenbot_slack.directory import SYSTEM_USERS, is_dm
from whenbot_slack.installation import Installation
from whenbot_slack.markup import decode
from whenbot_slack.messages import thread_of
from whenbot_slack.names import Names

PLATFORM = "slack"

_CHANNEL_GONE = {"channel_archive", "channel_deleted", "channel_left", "group_archive", "group_deleted", "group_left"}
# Every other subtype is an edit, a deletion or a note from Slack itself.
_WRITTEN = {None, "bot_message", "file_share", "me_message", "thread_broadcast"}
_STANDING = ("deleted", "is_admin", "is_owner", "is_restricted", "is_ultra_restricted", "team_id", "enterprise_user")


class Inbound:
    def __init__(self, installation: Installation, names: Names) -> None:
        self._installation = installation
        self._names = names
        self._standings: dict[str, list[object]] = {}

    def command(self, body: Json) -> Arrival:
        origin = Origin(body["channel_id"], response_url=body["response_url"])
        text = decode(body.get("text", "")).strip()
        typed = Typed(**self._act(body["trigger_id"], body["user_id"], origin), text=text, via=Via.COMMAND)
        return Arrival(typed, origin, body["trigger_id"])

    def click(self, body: Json) -> Arrival | None:
        action, container, view = body["actions"][0], body.get("container", {}), body.get("view") or {}
        channel, person = container.get("channel_id"), body["user"]["id"]
        if "value" not in action or not (channel or view):
            return None
        modal = Modal.of(view) if view.get("type") == "modal" else None
        origin, in_public = modal.origin if modal else Origin(), False
        if not view:
            ephemeral = container.get("is_ephemeral", False)
            # A command's ephemeral card can also sit in a DM between two people, where the bot cannot post.
            in_dm = is_dm(channel) and not ephemeral
            thread = container.get("thread_ts") or thread_of(body.get("message", {}))
            origin, in_public = Origin(channel, thread, body.get("response_url", ""), in_dm), not (ephemeral or in_dm)
        id = f"{view.get('id', channel)}:{person}:{action['action_ts']}"
        if modal and modal.entered:
            return Arrival(self._submit(id, body, modal, action["value"]), origin, modal=modal)
        click = Click(**self._act(id, person, origin), action=action["value"], in_public=in_public)
        return Arrival(click, origin, body.get("trigger_id", ""), modal)

    def submission(self, body: Json, modal: Modal) -> Arrival:
        # The view's id and hash stay the same from one submission to the next, if errors were all that came of it.
        return Arrival(self._submit(body["trigger_id"], body, modal), modal.origin, body["trigger_id"], modal)

    def shortcut(self, body: Json) -> Arrival:
        message = body["message"]
        origin = Origin(body["channel"]["id"], thread_of(message), body.get("response_url", ""))
        shortcut = Shortcut(
            **self._act(body["trigger_id"], body["user"]["id"], origin),
            text=decode(message.get("text") or mrkdwn_of(message)).strip(),
            link=self._installation.link(origin.channel, message["ts"], origin.thread),
        )
        return Arrival(shortcut, origin, body["trigger_id"])

    def event(self, event: Json) -> Arrival | None:
        match event["type"]:
            case "app_mention" if not is_dm(event["channel"]):
                return self._message(event, Via.MENTION)
            case "message" if event.get("channel_type") == "im":
                return self._message(event, Via.DM)
            case "app_home_opened" if event.get("tab") == "home":
                return Arrival(HomeOpened(**self._act(f"{event['user']}:{event['event_ts']}", event["user"], Origin())))
            case "member_left_channel":
                person = "" if event["user"] == self._installation.user else event["user"]
                return self._rights_changed(person, event["channel"])
            case "user_change":
                return self._user_change(event["user"])
            case kind if kind in _CHANNEL_GONE:
                return self._rights_changed("", event["channel"])
        return None

    def _act(self, id: str, person: str, origin: Origin) -> Json:
        """What every `Interaction` has."""
        where = {"workspace": self._installation.workspace, "channel": origin.channel, "thread": origin.thread}
        return {"id": id, "platform": PLATFORM, "person": person, **where}

    def _submit(self, id: str, body: Json, modal: Modal, button: str = "") -> Submit:
        act = self._act(id, body["user"]["id"], modal.origin)
        values = {key: entered.value for key, entered in modal.entered.items()}
        return Submit(**act, form=body["view"]["callback_id"], values=values, button=button)

    def _message(self, event: Json, via: Via) -> Arrival | None:
        person = event.get("user") or event.get("bot_id")
        if not person or event.get("subtype") not in _WRITTEN or "edited" in event or self._installation.wrote(event):
            return None
        thread, in_dm = thread_of(event), via is Via.DM
        origin = Origin(event["channel"], thread, in_dm=in_dm)
        # Not the event_id: one message can come as two events, and has been seen with two values of ts.
        id = f"{event['channel']}:{person}:{event.get('client_msg_id') or event['ts']}"
        typed = Typed(
            **self._act(id, person, origin),
            by_bot=bool(event.get("bot_id")) or person in SYSTEM_USERS,
            text=decode(self._unaddressed(event.get("text", ""), via)).strip(),
            via=via,
            message=event["ts"],
            link=self._installation.link(event["channel"], event["ts"], thread),
            replies_to=(thread,) if thread else (),
            answer_at=(
                Address(person, is_person=True, thread=thread)
                if in_dm
                else Address(event["channel"], thread=thread or event["ts"])
            ),
            files=tuple(map(_upload, event.get("files") or ())),
        )
        return Arrival(typed, origin)

    def _unaddressed(self, text: str, via: Via) -> str:
        """A DM needs no mention, so there one that does not come first is part of the request."""
        start = r"^\s*" if via is Via.DM else ""
        return re.sub(rf"{start}<@{self._installation.user}(?:\|[^>]*)?>[:,]?[ \xa0]?", "", text, count=1)

    def _user_change(self, user: Json) -> Arrival | None:
        """Slack sends this for every new status and photo too, and does not say what changed."""
        self._names.learn(user)
        standing = [user.get(field) for field in _STANDING]
        if self._standings.get(user["id"]) == standing:
            return None
        self._standings[user["id"]] = standing
        return self._rights_changed(user["id"], "")

    def _rights_changed(self, person: str, channel: str) -> Arrival:
        workspace = self._installation.workspace
        return Arrival(RightsChanged(platform=PLATFORM, workspace=workspace, person=person, channel=channel))


def _upload(file: Json) -> Upload:
    """One that Slack withholds has no URL. It is kept, so that fetching it can say so."""
    url = file.get("url_private_download") or file.get("url_private") or ""
    return Upload(file.get("name") or file.get("title") or "file", file.get("size") or 0, url)
