"""The Bolt app. Slack allows three seconds and an answer may take more, so all but a form is acknowledged at once."""

import logging
import re

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from whenbot_slack.answerer import Answerer
from whenbot_slack.api import Api, Json, sdk_log
from whenbot_slack.arrivals import Modal
from whenbot_slack.inbound import Inbound
from whenbot_slack.installation import Installation

log = logging.getLogger(__name__)

_ANY = re.compile("")


def bolt_app(api: Api, installation: Installation, inbound: Inbound, command: str, answerer: Answerer) -> AsyncApp:
    # With SLACK_CLIENT_ID and SLACK_CLIENT_SECRET in the environment Bolt drops its token, but it keeps this.
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(enterprise_id=None, team_id=installation.workspace, bot_user_id=installation.user)

    app = AsyncApp(
        name=sdk_log.name,  # at each event, Bolt sets the level of the logger with this name
        client=api.client,
        authorize=authorize,
        logger=sdk_log,
        request_verification_enabled=False,  # Socket Mode has no signatures
        ignoring_self_events_enabled=False,  # the bot's own leaving of a channel matters
    )

    @app.command(_ANY)
    async def on_command(ack: AsyncAck, body: Json) -> None:
        await ack()
        if body["command"] != f"/{command}":
            log.warning(
                "The Slack app's command is %s. Set WHENBOT_COMMAND to match, or help will be wrong.", body["command"]
            )
        answerer.answer(inbound.command(body))

    @app.block_action(_ANY)
    async def on_click(ack: AsyncAck, body: Json) -> None:
        await ack()
        answerer.answer(inbound.click(body))

    @app.message_shortcut(_ANY)
    async def on_shortcut(ack: AsyncAck, body: Json) -> None:
        await ack()
        answerer.answer(inbound.shortcut(body))

    @app.view(_ANY)
    async def on_submission(ack: AsyncAck, body: Json) -> None:
        modal = Modal.of(body["view"])
        await ack(**await answerer.acknowledgement(inbound.submission(body, modal), modal))

    @app.event(_ANY)
    async def on_event(event: Json) -> None:
        answerer.answer(inbound.event(event))

    return app
