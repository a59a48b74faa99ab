"""A watcher asked for in one sentence, like "tell me when https://example.com changes"."""

import re
from dataclasses import replace

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses import read_gate, read_watcher
from whenbot.schedules.proposals import Proposal
from whenbot.store.options import Gate, Watch
from whenbot.store.states import Kind
from whenbot.timing import Question, Viewpoint, read_phrase

_USUALLY = dict.fromkeys(Watch, "every 15 minutes") | {Watch.UP: "every 5 minutes", Watch.FEED: "every hour"}
_URL = re.compile(r"https?://[^\s<>|,]*[^\s<>|,.;:!?)]")
_NEWS = re.compile(r"(?i)\b(?:new|latest|unread|unseen)\b")


def watcher_in(text: str, viewpoint: Viewpoint) -> Proposal | Question | None:
    if (watcher := read_watcher(text)) is None:
        return None
    rule = read_phrase(watcher.when or _USUALLY[watcher.gate.watch], viewpoint)
    if isinstance(rule, Question):
        return rule
    clauses = replace(watcher.clauses, options={**watcher.clauses.options, "gate": watcher.gate})
    return Proposal(Kind.MESSAGE, rule, "", watcher.targets or ["me"], viewpoint.now, clauses)


def feeds_in(instruction: str) -> Gate | None:
    """A gate on the sites that an instruction asks for news of, so that its agent is given only what is unseen."""
    urls = _URL.findall(instruction) if _NEWS.search(_URL.sub("", instruction)) else []
    try:
        return read_gate(f"{', '.join(urls)} have new items") if urls else None
    except BadInput:
        return None
