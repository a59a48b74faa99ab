"""`whenbot init`: the steps from nothing to a first message. Each saves its answers once they have passed a check."""

import asyncio
import os

from whenbot.cli.guides import guides, has_tokens
from whenbot.cli.telling import heading, say
from whenbot.cli.walkthrough import asking
from whenbot.cli.walkthrough.answers import Answers
from whenbot.cli.walkthrough.budget import set_budget
from whenbot.cli.walkthrough.model import set_model
from whenbot.cli.walkthrough.owners import pick_owners
from whenbot.cli.walkthrough.platform import connect, name_command
from whenbot.cli.walkthrough.running import explain_running
from whenbot.cli.walkthrough.zone import set_zone
from whenbot.platforms.guide import Candidate, Guide
from whenbot.platforms.posts import PlatformError


def walk() -> bool:
    """Whether it ended with every app in order and every owner greeted."""
    answers = Answers()
    say(f"This sets up Whenbot. Answers go in {answers.file}, which only you can read.")
    say("Enter takes the answer in [brackets]. You can stop with Ctrl-C, and go on later.")
    platforms = _choose_platforms(answers)
    name_command(answers)
    owners, in_order = {}, True
    for platform in platforms:
        heading(platform.title())
        in_order &= connect(answers, platform)
        owners[platform] = pick_owners(answers, guides(answers.settings)[platform])
    heading("Time zone")
    set_zone(answers, owners.values())
    heading("Model")
    if set_model(answers):
        set_budget(answers.settings.home)
    _keep_what_the_shell_holds(answers)
    heading("First message")
    settings = answers.settings
    for platform, owner in owners.items():
        in_order &= _greet(guides(settings)[platform], owner, settings.command)
    heading("Running it")
    explain_running(settings)
    return in_order


def _choose_platforms(answers: Answers) -> list[str]:
    found = guides(answers.settings)
    names = sorted(found, reverse=True)
    options = [*([name] for name in names), names]
    used = [name for name in names if has_tokens(found[name])]
    heading("Where will you use it?")
    labels = [" and ".join(map(str.title, option)) for option in options]
    return options[asking.choose(labels, options.index(used) if used in options else 0)]


def _keep_what_the_shell_holds(answers: Answers) -> None:
    if names := answers.only_in_shell():
        say(f"\nThese are set only in this shell, so a bot started elsewhere would lack them: {', '.join(names)}.")
        if asking.agree("Save them in .env too?"):
            answers.save({name: os.environ[name] for name in names})


def _greet(guide: Guide, owner: Candidate | None, command: str) -> bool:
    name = guide.platform.title()
    if owner is None:
        say(f"There is no owner on {name} to send it to.")
        return False
    text = (
        "Hello! I'm set up, and you are my owner. Once I'm running, try this:\n"
        f"`/{command} remind me in 1 minute to stretch`"
    )
    while True:
        try:
            asyncio.run(guide.send(owner.id, text))
        except PlatformError as error:
            say(str(error))
            if not asking.again():
                return False
        else:
            say(f"Sent a DM to {owner.name} on {name}.")
            return True
