"""The rate limits of single routes, each counted for each channel, and the headers that tell of them."""

import time

from tests.stages.discord.world import Refusal


class Limits:
    def __init__(self):
        # Requests and seconds. Discord limits every route; the others are left open so that tests do not wait.
        self.rules = {
            ("POST", "/channels/{channel_id}/threads"): (50, 300),
            ("POST", "/channels/{channel_id}/messages/{message_id}/threads"): (50, 300),
        }
        self.refused = 0
        self._windows = {}

    def count(self, route, channel, headers):
        if route not in self.rules:
            return
        (most, seconds), now = self.rules[route], time.monotonic()
        used, ends = self._windows.get((route, channel), (0, now))
        if ends <= now:
            used, ends = 0, now + seconds
        self._windows[route, channel] = used + 1, ends
        headers |= {
            "X-RateLimit-Bucket": "".join(route).encode().hex(),
            "X-RateLimit-Limit": str(most),
            "X-RateLimit-Remaining": str(max(most - used - 1, 0)),
            "X-RateLimit-Reset-After": str(ends - now),
        }
        if used >= most:
            self.refused += 1
            raise Refusal(429, 0, "You are being rate limited.", retry_after=ends - now, **{"global": False})
