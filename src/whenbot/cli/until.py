"""Reads the option `--until`."""

import re
from datetime import datetime

from whenbot.cli.setup import Offline
from whenbot.schedules.proposals import unclear
from whenbot.timing import Question, Viewpoint, find_zone, read_until

_HAS_ITS_OPENING = re.compile(r"\s*(?:until|till?|through|thru|for)\s", re.IGNORECASE)


def end_of_pause(offline: Offline, words: str) -> datetime | None:
    if not words:
        return None
    phrase = words if _HAS_ITS_OPENING.match(words) else f"until {words}"
    if isinstance(end := read_until(phrase, Viewpoint(offline.now, find_zone(offline.settings.timezone))), Question):
        raise unclear(end)
    return end
