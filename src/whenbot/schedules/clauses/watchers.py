"""Reads a watcher: one sentence that says what to watch and whom to tell, and has no text of its own."""

from dataclasses import dataclass

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.events import Event
from whenbot.schedules.clauses.quoting import cleaned, shown, spaced
from whenbot.schedules.clauses.reading import Clauses, read_clauses
from whenbot.schedules.clauses.sentences import Sentence
from whenbot.schedules.clauses.watched import gate_of
from whenbot.store.options import Gate

_OWN_WORDS = spaced(r"[:\"']|(?:to|that|saying|about|what|why|how|which|who|with (?:an?|the)|summari[sz]e|explain)\b")
_A_STRAY = spaced(
    r"[0-9#@<(]|https?:|(?:every|each|once|in|at|on|for|by|or|but|unless|until|except|during|when|if|is|goes|has)\b"
)
_EXAMPLE = "`tell #incidents when https://example.com/status changes, every 5 minutes`"


@dataclass(frozen=True)
class Watcher:
    gate: Gate
    when: str  # as written; empty if it gives no time
    targets: tuple[str, ...]
    clauses: Clauses


def read_watcher(text: str) -> Watcher | None:
    sentence = Sentence(cleaned(text).strip())
    try:
        rest = sentence.scan()
    except BadInput:
        if sentence.is_plain:
            raise
        return None
    if not sentence.is_plain or (rest and _is_own_text(rest, sentence)):
        return None
    if rest:
        raise BadInput(
            f"I can't tell what {shown(rest)} means here. This works: {_EXAMPLE}. To send your own words, quote them."
        )
    gate = sentence.gate or (sentence.watched and gate_of(sentence.watched, Event.CHANGE))
    if not gate:
        return None
    if sentence.other_place:
        raise BadInput(
            f"That names two places, {shown(sentence.targets[0])} and {shown(sentence.other_place)}. "
            "To post to both, list them together, like “tell #ops and #eng when…”."
        )
    clauses = read_clauses("\n".join(sentence.clauses))
    if "gate" in clauses.options:
        raise BadInput(f"That gives two gates, and a schedule has one. This works: {_EXAMPLE}.")
    return Watcher(gate, " ".join(sentence.times), sentence.targets, clauses)


def _is_own_text(rest: str, sentence: Sentence) -> bool:
    """Whether the words that are left are a message or an instruction, and not a piece gone wrong."""
    before = sentence.text.removesuffix(rest).rstrip().lower()
    if _OWN_WORDS.match(rest) or before.endswith((" -", "–", "—")):
        return True
    return not _A_STRAY.match(rest) and (before.endswith((" and", " then")) or len(rest.split()) > 2)
