"""Reads a gate: "when https://example.com changes". All but `read_gate` take text that has been cleaned."""

import re

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.conditions import condition_at
from whenbot.schedules.clauses.events import AFTER, BEFORE, Event, event_at
from whenbot.schedules.clauses.quoting import QUOTATION, cleaned, shown, spaced, without_marks
from whenbot.schedules.clauses.steps import step_at
from whenbot.schedules.clauses.subjects import is_url, subjects_at, url_at
from whenbot.schedules.clauses.watched import Watched, gate_of, mention_at, watched_at
from whenbot.store.options import Gate, Watch

WHEN = r"(?:but )?(?:only )?(?:when(?:ever)?|if|as soon as|(?:any|every|each) ?time)(?: and only if)?"
LINK = spaced(r" (?:in|on|at|to|from|of|for) ")
WORDINGS = (
    'These work: `when URL changes`, `when ".price" on URL changes`, `when URL is down`, '
    "`when data.price at URL is below 100`, `when URL has new items`, `when #support has new messages`, "
    "`when tool git_log repo_path=/srv/app changes` and `when script disk_space percent=90`."
)
_WHEN = spaced(rf"{WHEN} ")
_STEP = spaced(
    r"(?:(?:the )?(?:result|output) (?:of|from) (?:the )?)?(?:(?P<tool>tool)|script) "
    rf"(?P<name>{QUOTATION}|\w(?:[\w.-]*\w)?)(?:'s (?:result|output))?"
)
_SAYS_SO = spaced(r" (?:says (?:so|to wake)|fires|wakes|triggers)\b")
_SOMETHING_ELSE = spaced(r"(?: (?:result|output))? (?:returns|gives) (?:some|any)thing (?:new|else|different)\b")
_FOR_A_WHILE = spaced(
    r" (?:for (?:(?:more than|over|at least) )?\S+ ?(?:s|sec|second|m|min|minute)s?|\S+ times|twice)\b"
)
_COMPARES = spaced(r" (?:contains|includes|mentions|says|(?:is|goes|drops|falls|rises) (?:below|under|above|over))\b")
_THERE = spaced(r" (?:there|(?:in|on|to) (?:it|them|there))\b")
_PROSE = spaced(r" (?:to|that|is|was)\b")  # "if script fails to run"
_A_WORD = spaced(r"(?!(?:to|that|saying|i|we|you)\b)[^\s:;]{1,100} ")
_MOST_WORDS = 6


def read_gate(text: str) -> Gate:
    text = cleaned(text).strip()
    opening = _WHEN.match(text)
    if not (found := gate_at(text, opening.end() if opening else 0)):
        raise unreadable(text)
    if rest := text[found[1] :].strip(" .,!"):
        raise BadInput(f"I can't fit {shown(rest)} into a gate. {WORDINGS}")
    return found[0]


def unreadable(words: str) -> BadInput:
    bare = "://" not in words and re.search(r"\w[.:]\w", words)
    scheme = " Begin an address with https://." if bare else ""
    return BadInput(f"I can't tell what to watch for in {shown(words)}.{scheme} {WORDINGS}")


def gate_at(text: str, at: int, earlier: Watched | None = None) -> tuple[Gate, int] | None:
    """The gate whose words, after the "when", begin at `at`; and where they end. "It" is what was named earlier."""
    found = _step_gate(text, at) or _subject_first(text, at, earlier) or _event_first(text, at, earlier)
    if not found:
        return None
    # The time grammar would take these for how long the schedule lasts.
    if found[0].watch in (Watch.UP, Watch.JSON) and (lasting := _FOR_A_WHILE.match(text, found[1])):
        raise BadInput(f"A gate wakes at the first check that finds it so. Leave out {shown(lasting[0])}.")
    try:
        return Gate.model_validate_json(found[0].model_dump_json()), found[1]
    except ValueError:
        raise BadInput("That gate is nested too deeply, or holds a character that cannot be stored.") from None


def means_a_gate(text: str, at: int) -> bool:
    """Whether the words after a "when" are plainly meant as a gate, be they readable or not."""
    if step := _STEP.match(text, at):
        return not (step["name"].isalpha() and _PROSE.match(text, step.end()))
    if (before := event_at(BEFORE, text, at)) and (link := LINK.match(text, before[1])):
        return bool(watched_at(text, link.end()))
    if found := watched_at(text, at):
        return is_url(found[0].subjects[0]) or bool(event_at(AFTER, text, found[1]))
    for _ in range(_MOST_WORDS):
        if not (word := _A_WORD.match(text, at)):
            return False
        if url_at(text, at := word.end()):
            return bool(event_at(AFTER, text, subjects_at(text, at)[1]))
    return False


def _step_gate(text: str, at: int) -> tuple[Gate, int] | None:
    if not (match := _STEP.match(text, at)):
        return None
    step, end = step_at(without_marks(match["name"]), text, match.end())
    if not match["tool"]:
        says = _SAYS_SO.match(text, end)
        return Gate(watch=Watch.SCRIPT, step=step), says.end() if says else end
    changes = _SOMETHING_ELSE.match(text, end) or AFTER[Event.CHANGE].match(text, end)
    return (Gate(watch=Watch.TOOL, step=step), changes.end()) if changes else None


def _subject_first(text: str, at: int, earlier: Watched | None) -> tuple[Gate, int] | None:
    found = watched_at(text, at)
    if not found and earlier and not event_at(BEFORE, text, at):
        found = mention_at(text, at, earlier)
    if not found:
        return None
    watched, end = found
    event = event_at(AFTER, text, end)
    compares = watched.part or watched.watch
    # Of a value, "changes to 5" is a condition, and so is "is down" where a path plainly names one.
    if event and compares and text[event[1] : event[1] + 4].lower() == " to ":
        event = event if watched.watch is Watch.PAGE or not condition_at(text, end) else None
    elif event and event[0] is Event.OUTAGE and watched.is_a_value:
        event = None
    awaited = event or (condition_at(text, end) if compares or _COMPARES.match(text, end) else None)
    return (gate_of(watched, awaited[0]), awaited[1]) if awaited else None


def _event_first(text: str, at: int, earlier: Watched | None) -> tuple[Gate, int] | None:
    if not (event := event_at(BEFORE, text, at)):
        return None
    if (link := LINK.match(text, event[1])) and (found := watched_at(text, link.end())):
        return gate_of(found[0], event[0]), found[1]
    there = _THERE.match(text, event[1])
    return (gate_of(earlier, event[0]), there.end() if there else event[1]) if earlier else None
