"""Sets the time zone for whatever has no person's own to go by."""

import os
from collections.abc import Iterable

from whenbot.cli.telling import say
from whenbot.cli.walkthrough import asking
from whenbot.cli.walkthrough.answers import Answers
from whenbot.config.errors import BadInput
from whenbot.platforms.guide import Candidate
from whenbot.timing import find_zone

_SETTING = "WHENBOT_TIMEZONE"


def set_zone(answers: Answers, owners: Iterable[Candidate | None]) -> None:
    say("Imports, the command line and the day's budget go by this. In chat, each person has their own.")
    current = os.environ.get(_SETTING)
    # A server's own zone is often UTC, wherever its people are.
    offered = current or next((one.zone for one in owners if one and one.zone), answers.settings.timezone)
    while True:
        try:
            zone = str(find_zone(asking.ask("Time zone", offered)))
        except BadInput:
            say("I can't tell which zone that is. Name a city or a zone, like Berlin or America/New_York.")
        else:
            if zone != current:
                answers.save({_SETTING: zone})
            return
