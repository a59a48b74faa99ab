"""A watcher asked for in one sentence, like "tell me when https://example.com changes"."""

from dataclasses import replace

from whenbot.schedules.clauses import read_watcher
from whenbot.schedules.proposals import Proposal
from whenbot.store.options import Watch
from whenbot.store.records import Kind
from whenbot.timing import Question, Viewpoint, read_phrase

_USUALLY = dict.fromkeys(Watch, "every 15 minutes") | {Watch.UP: "every 5 minutes", Watch.FEED: "every hour"}


def watcher_in(text: str, viewpoint: Viewpoint) -> Proposal | Question | None:
    if (watcher := read_watcher(text)) is None:
        return None
    rule = read_phrase(watcher.when or _USUALLY[watcher.gate.watch], viewpoint)
    if isinstance(rule, Question):
        return rule
    clauses = replace(watcher.clauses, options={**watcher.clauses.options, "gate": watcher.gate})
    return Proposal(Kind.MESSAGE, rule, "", watcher.targets or ["me"], viewpoint.now, clauses)
