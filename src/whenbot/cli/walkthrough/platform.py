"""Creates a platform's app, takes its tokens, and waits until it is installed."""

import asyncio
import os

from whenbot.cli.checks.platforms import check_token
from whenbot.cli.checks.verdicts import limited
from whenbot.cli.guides import guides, has_tokens
from whenbot.cli.telling import say, show
from whenbot.cli.walkthrough import asking
from whenbot.cli.walkthrough.answers import Answers
from whenbot.config.errors import SettingError
from whenbot.platforms.guide import Token, Verdict


def name_command(answers: Answers) -> None:
    before = answers.settings
    say("\nThe slash command can have any name that no other app has. Slack keeps its own, like /remind.")
    while True:
        try:
            with answers.trying({"WHENBOT_COMMAND": asking.ask("Slash command", f"/{before.command}")}) as settings:
                break
        except SettingError as error:
            say(str(error))
    if settings.command != before.command or "WHENBOT_COMMAND" in answers.mistaken:
        answers.save({"WHENBOT_COMMAND": settings.command})
    if settings.command != before.command and before.slack_bot_token:
        say(f"Rename it to /{settings.command} on the Slack app's Slash Commands page too.")


def connect(answers: Answers, platform: str) -> bool:
    """Whether the app ends up with no problem."""
    guide = guides(answers.settings)[platform]
    if not has_tokens(guide) or not asking.agree("Use the app that is already set up?"):
        say(guide.first_step())
    for token in guide.tokens:
        _take_token(answers, platform, token)
    guide = guides(answers.settings)[platform]
    while True:
        findings = asyncio.run(limited(f"{platform.title()} app", guide.check()))
        to_do = [finding for finding in findings if finding.verdict is Verdict.PROBLEM]
        for finding in to_do or findings:
            show(finding, "to do" if to_do else "")
        if not to_do or not asking.again():
            return not to_do


def _take_token(answers: Answers, platform: str, token: Token) -> None:
    saved = value = os.environ.get(token.setting, "")
    say(f"\n{token.directions}")
    if_empty = "keep the one that is set" if saved else ""
    while True:
        value = asking.ask_secret(token.name, value, if_empty)
        with answers.trying({token.setting: value}) as settings:
            (finding,) = asyncio.run(check_token(guides(settings)[platform], token))
        show(finding)
        if finding.verdict is Verdict.FINE:
            return answers.save({token.setting: value} if value != saved else {})
        if saved and value != saved:
            value = saved
        else:
            if_empty = "try the same again"
