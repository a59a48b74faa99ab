"""Tells Slack's limit on a whole workspace from its limit on one channel, since a 429 does not say which it is."""

import time

_RECENT = 3.0  # seconds; a channel's own limit is about a post a second


class Crowding:
    def __init__(self) -> None:
        self._posted: dict[str, float] = {}
        self._refused = ("", 0.0)  # the last channel that was refused for no fault of its own, and until when

    def posted(self, channel: str) -> None:
        self._posted[channel] = time.monotonic()

    def is_everywhere(self, channel: str, retry_after: float) -> bool:
        """It takes two such channels, since another process may have been posting in one."""
        now = time.monotonic()
        if now - self._posted.get(channel, -_RECENT) < _RECENT:
            return False
        (other, until), self._refused = self._refused, (channel, now + retry_after)
        return other != channel and now < until
