"""Reads the option `--until`."""

from datetime import datetime

from whenbot.cli.setup import Offline
from whenbot.schedules.proposals import unclear
from whenbot.timing import Question, Viewpoint, find_zone, read_end


def end_of_pause(offline: Offline, words: str) -> datetime | None:
    if not words:
        return None
    if isinstance(end := read_end(words, Viewpoint(offline.now, find_zone(offline.settings.timezone))), Question):
        raise unclear(end)
    return end
