"""Tries each of the two tokens, and recognises what people paste by mistake."""

import re

from whenbot.config.errors import SettingError
from whenbot.platforms.guide import Token
from whenbot.platforms.posts import Fault
from whenbot_slack.api import Api
from whenbot_slack.faults import Refusal
from whenbot_slack.tokens import APP_TOKEN, BOT_TOKEN, TokenKind

BOT = Token(
    BOT_TOKEN.setting,
    "Bot token",
    "On the app's OAuth & Permissions page, choose Install to Workspace, then Allow. "
    f"Copy the Bot User OAuth Token, which starts with {BOT_TOKEN.prefix}",
)
APP = Token(
    APP_TOKEN.setting,
    "App-level token",
    "On the app's Basic Information page, under App-Level Tokens, choose Generate Token and Scopes. Give it any "
    f"name and the scope connections:write. Copy the token, which starts with {APP_TOKEN.prefix}",
)

_MISTAKES = {
    f"{BOT_TOKEN.prefix}.*": "the bot token, so the two may be swapped",
    f"{APP_TOKEN.prefix}.*": "the app-level token, so the two may be swapped",
    "xoxp-.*": "a person's token",
    "xoxe[.-].*": "a configuration token, or one that expires",
    "[0-9a-f]{32}": "the signing secret or the client secret",
}
# Slack does not document that an app-level token holds its app's id, so one of another form passes.
_APP_ID = re.compile(r"xapp-\d+-(A[A-Z0-9]+)-")


async def try_bot_token(api: Api, value: str) -> str:
    _check_form(BOT_TOKEN, value)
    try:
        answer = await api.call("auth.test")
    except Refusal as error:
        raise error if error.fault is Fault.RETRY else BOT_TOKEN.refused(error.code) from None
    if answer.get("is_enterprise_install"):
        raise SettingError(f"{BOT.setting} is for a whole organisation. Install the app in one workspace instead.")
    return f"It is for {answer.get('team') or answer.get('url') or answer['team_id']}."


async def try_app_token(api: Api, value: str) -> str:
    _check_form(APP_TOKEN, value)
    try:
        # The URL that this gives is never opened, so a running bot keeps all of its events.
        await api.call("apps.connections.open", params={"token": value})
    except Refusal as error:
        raise error if error.fault is Fault.RETRY else APP_TOKEN.refused(error.code) from None
    if (own := _APP_ID.match(value)) and (bots := await _app_of_bot(api)) and bots != own[1]:
        raise SettingError(
            f"{APP.setting} is from the app {own[1]}, and {BOT.setting} from {bots}. "
            f"Make the app-level token at https://api.slack.com/apps/{bots}, under Basic Information."
        )
    return "It may use Socket Mode."


def _check_form(kind: TokenKind, value: str) -> None:
    if not value.startswith(kind.prefix):
        for pattern, what in _MISTAKES.items():
            if re.fullmatch(pattern, value):
                raise SettingError(f"{kind.setting} must start with {kind.prefix}. This looks like {what}. {kind.fix}")
    kind.check(value)


async def _app_of_bot(api: Api) -> str | None:
    try:
        bot = (await api.call("auth.test")).get("bot_id", "")
        app: str | None = (await api.look_up("bots.info", bot=bot))["bot"].get("app_id")
    except Refusal:
        return None  # the bot token has a check of its own
    return app
