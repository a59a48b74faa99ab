"""Which workspace the bot token belongs to, and whether it may do all that the adapter does."""

from dataclasses import dataclass

from whenbot.config.errors import SettingError
from whenbot.platforms.posts import Fault
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import Refusal, missing_scopes
from whenbot_slack.tokens import BOT_TOKEN

# The manifest also has usergroups:read, files:read and files:write, whose lack is reported only when they are needed.
SCOPES = frozenset(
    {
        "app_mentions:read",
        "channels:history",
        "channels:join",
        "channels:read",
        "chat:write",
        "commands",
        "groups:history",
        "groups:read",
        "im:history",
        "im:read",
        "im:write",
        "mpim:history",
        "mpim:read",
        "users:read",
    }
)


@dataclass
class Installation:
    """Empty until `check` has passed."""

    workspace: str = ""
    user: str = ""
    bot: str = ""
    url: str = ""

    async def check(self, api: Api) -> None:
        """Raises `SettingError` for a token that will never do, and `Refusal` where Slack could not say."""
        try:
            answer = await api.call("auth.test")
        except Refusal as error:
            if error.fault is Fault.RETRY:
                raise
            raise BOT_TOKEN.refused(error.code) from None
        # A proxy may drop the header. A missing scope then shows when it is first needed.
        granted = answer.headers.get("x-oauth-scopes")
        if granted is not None and (missing := SCOPES - {scope.strip() for scope in granted.split(",")}):
            raise SettingError(missing_scopes(", ".join(sorted(missing))))
        if answer.get("is_enterprise_install"):
            raise SettingError("SLACK_BOT_TOKEN is for a whole organisation. Install the app in one workspace instead.")
        self.workspace, self.user, self.bot = answer["team_id"], answer["user_id"], answer.get("bot_id", "")
        self.url = answer.get("url", "https://slack.com").rstrip("/")

    def wrote(self, message: Json) -> bool:
        return message.get("user") == self.user or message.get("bot_id") == self.bot

    def link(self, channel: str, ts: str, thread: str = "") -> str:
        """What chat.getPermalink would answer."""
        link = f"{self.url}/archives/{channel}/p{ts.replace('.', '')}"
        return f"{link}?thread_ts={thread}&cid={channel}" if thread else link
