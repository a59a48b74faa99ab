"""Turns Slack's payloads into Whenbot's events."""

import re
from dataclasses import dataclass

from whenbot.platforms.events import Click, Event, RightsChanged, Typed, Via
from whenbot.platforms.posts import Address
from whenbot_slack.api import Json
from whenbot_slack.directory import is_dm
from whenbot_slack.installation import Installation
from whenbot_slack.markup import decode
from whenbot_slack.messages import thread_of
from whenbot_slack.names import Names

PLATFORM = "slack"

_CHANNEL_GONE = {"channel_archive", "channel_deleted", "channel_left", "group_archive", "group_deleted", "group_left"}
# Every other subtype is an edit, a deletion or a note from Slack itself.
_WRITTEN = {None, "bot_message", "file_share", "me_message", "thread_broadcast"}
_STANDING = ("deleted", "is_admin", "is_owner", "is_restricted", "is_ultra_restricted", "team_id", "enterprise_user")


@dataclass(frozen=True)
class Arrival:
    """An event, with what is needed to answer it."""

    event: Event
    response_url: str = ""
    in_dm: bool = False  # their DM with the bot


class Inbound:
    def __init__(self, installation: Installation, names: Names) -> None:
        self._installation = installation
        self._names = names
        self._standings: dict[str, list[object]] = {}

    def command(self, body: Json) -> Arrival:
        typed = Typed(
            id=body["trigger_id"],
            platform=PLATFORM,
            workspace=self._installation.workspace,
            person=body["user_id"],
            channel=body["channel_id"],
            text=decode(body.get("text", "")).strip(),
            via=Via.COMMAND,
        )
        return Arrival(typed, body["response_url"])

    def click(self, body: Json) -> Arrival | None:
        action, container = body["actions"][0], body.get("container", {})
        channel = container.get("channel_id")
        if not channel or "value" not in action:
            return None
        ephemeral = container.get("is_ephemeral", False)
        # A command's ephemeral card can also sit in a DM between two people, where the bot cannot post.
        in_dm = is_dm(channel) and not ephemeral
        click = Click(
            id=f"{channel}:{body['user']['id']}:{action['action_ts']}",
            platform=PLATFORM,
            workspace=self._installation.workspace,
            person=body["user"]["id"],
            channel=channel,
            thread=container.get("thread_ts") or thread_of(body.get("message", {})),
            action=action["value"],
            in_public=not (ephemeral or in_dm),
        )
        return Arrival(click, body.get("response_url", ""), in_dm=in_dm)

    def event(self, event: Json) -> Arrival | None:
        match event["type"]:
            case "app_mention" if not is_dm(event["channel"]):
                return self._message(event, Via.MENTION)
            case "message" if event.get("channel_type") == "im":
                return self._message(event, Via.DM)
            case "member_left_channel":
                person = "" if event["user"] == self._installation.user else event["user"]
                return self._rights_changed(person, event["channel"])
            case "user_change":
                return self._user_change(event["user"])
            case kind if kind in _CHANNEL_GONE:
                return self._rights_changed("", event["channel"])
        return None

    def _message(self, event: Json, via: Via) -> Arrival | None:
        person = event.get("user") or event.get("bot_id")
        if not person or event.get("subtype") not in _WRITTEN or "edited" in event or self._installation.wrote(event):
            return None
        thread, in_dm = thread_of(event), via is Via.DM
        typed = Typed(
            # Not the event_id: one message can come as two events, and has been seen with two values of ts.
            id=f"{event['channel']}:{person}:{event.get('client_msg_id') or event['ts']}",
            platform=PLATFORM,
            workspace=self._installation.workspace,
            person=person,
            channel=event["channel"],
            thread=thread,
            by_bot=bool(event.get("bot_id")) or person == "USLACKBOT",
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
        )
        return Arrival(typed, in_dm=in_dm)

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
