"""The words for what a gate waits for: a change, an outage, something new."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from whenbot.schedules.clauses.quoting import spaced


class Event(Enum):
    CHANGE = auto()
    OUTAGE = auto()
    NEWS = auto()  # in a feed or a channel
    MESSAGE = auto()  # only in a channel


def _each(change: str, outage: str, news: str, message: str) -> dict[Event, re.Pattern[str]]:
    # Messages come first, as "posts a message" begins like news.
    wordings = {Event.MESSAGE: message, Event.NEWS: news, Event.OUTAGE: outage, Event.CHANGE: change}
    return {event: spaced(rf"(?:{words})(?![\w'-])") for event, words in wordings.items()}


_IS = r"(?: (?:ever )?(?:is|are|goes|go|went|gets|get|becomes|has gone|has been|have been)|'s|'re)"
_HAS = r" (?:has|have|gets|get|receives|publishes|publish|posts|post|adds|releases|puts out)"
_THERE = r"there(?: is| are|'s|s)"
_SOME = r"(?:(?:an?|any|some) )?"
_SOMEONE = r"(?:some(?:one|body)|any(?:one|body)|people|they)"
_APPEARS = r"(?:appears?|arrives?|lands?|drops?|shows? up|comes? (?:in|out)|(?:is|are|gets?) (?:posted|published|out))"
_ITEM = r"(?:(?:blog |news )?(?:item|post|article)s?|(?:release|episode|video|version)s?|(?:entr|stor)(?:y|ies))"
_NEWS = rf"(?:{_SOME}new (?:{_ITEM}|content|stuff)|(?:some|any)thing new|an? {_ITEM})"
_MESSAGES = rf"(?:{_SOME}(?:new )?(?:messages?|activity))"
_CHANGES = rf"(?:{_SOME}(?:change|update)s?)"
_DOWN = r"(?:down|offline|unreachable|unavailable|not (?:up|responding|reachable))"
_UP = r"(?:back(?: up| online)?|up|online|reachable)(?: again)?"
_STATE = (
    rf"(?:{_IS} (?:{_DOWN}|{_UP})| comes? {_UP}| recovers?| stops? responding"
    r"| (?:isn'?t|aren'?t) (?:up|responding|reachable)| (?:doesn'?t|does not) respond)"
)

# "… changes"
AFTER = _each(
    change=rf"(?: (?:has|have|ever))? (?:change[sd]?|update[sd]?)|{_IS} (?:changed|updated|modified|edited|different)"
    rf"|{_HAS} {_CHANGES}",
    outage=rf"{_STATE}(?:(?:,? (?:or|and)(?: again)?(?: (?:when|if))?(?: it| they)?)(?:{_STATE}| {_DOWN}| {_UP}))?",
    news=rf"{_HAS} {_NEWS}| (?:publishes|publish|posts)(?: something| anything)?",
    message=rf"{_HAS} {_MESSAGES}",
)
# "someone posts in …"
BEFORE = _each(
    change=rf"(?:some|any)thing (?:has )?change[sd]|{_THERE} {_CHANGES}",
    outage=rf"{_THERE} (?:an outage|(?:any )?downtime)",
    news=rf"{_THERE} {_NEWS}|{_NEWS}(?: {_APPEARS})?|(?:some|any)thing (?:is new|{_APPEARS})"
    rf"|{_SOMEONE} (?:posts?|publish(?:es)?)(?: {_NEWS}| something| anything)?",
    message=rf"{_THERE} {_MESSAGES}|{_MESSAGES}(?: {_APPEARS})?"
    rf"|{_SOMEONE} (?:(?:posts?|sends?) {_MESSAGES}|(?:writes?|says?)(?: something| anything)|writes?|messages)",
)
# "watch … for downtime"
NOUNS = _each(
    change=_CHANGES,
    outage=rf"{_SOME}(?:down ?time|up ?time|outages?|availability)",
    news=rf"{_NEWS}|{_ITEM}",
    message=_MESSAGES,
)


def event_at(wordings: Mapping[Event, re.Pattern[str]], text: str, at: int) -> tuple[Event, int] | None:
    return next(((event, match.end()) for event, words in wordings.items() if (match := words.match(text, at))), None)
