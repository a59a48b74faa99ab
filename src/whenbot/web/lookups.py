"""Asks the platform who someone is at each request, but never so often that chat is left with no look-ups."""

from collections import defaultdict, deque
from datetime import datetime, timedelta

from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Person

# Slack allows 100 a minute in all. Past this many for one person, an answer is used for a few seconds.
_FRESH, _PER, _REUSED_FOR = 10, timedelta(minutes=1), timedelta(seconds=5)


class Lookups:
    def __init__(self) -> None:
        self._latest: defaultdict[tuple[str, str, str], deque[tuple[datetime, Person | None]]]
        self._latest = defaultdict(lambda: deque(maxlen=_FRESH))

    async def person(self, adapter: Adapter, workspace: str, id: str, now: datetime) -> Person | None:
        latest = self._latest[adapter.platform, workspace, id]
        if len(latest) == _FRESH and now - latest[0][0] < _PER and latest[-1][0] <= now < latest[-1][0] + _REUSED_FOR:
            return latest[-1][1]
        person = await adapter.person(workspace, id)
        latest.append((now, person))
        return person
