"""Writes settings as the clauses that give them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.amounts import write_amount
from whenbot.schedules.clauses.gate_writing import write_gate
from whenbot.schedules.clauses.keywords import opens_with_clause
from whenbot.schedules.clauses.quoting import quoted
from whenbot.schedules.clauses.reading import read_clauses
from whenbot.schedules.clauses.steps import write_value
from whenbot.schedules.clauses.values import CONJUNCTIONS, EVERYTHING, NOTHING
from whenbot.schedules.late import write_length
from whenbot.store.options import Options, Step
from whenbot.timing import write_hours

_BARE = re.compile(r"(?:\*\.)?\w(?:[\w.-]*\w)?|\*")
_STEP_WORDS = ("memory", "ask", "push", "history", "to")


def write_clauses(options: Options, recipients: Sequence[str], each: Sequence[str]) -> list[str]:
    default = Options()
    agent = _word(options.agent) if options.agent.islower() else quoted(options.agent)
    clauses = {
        "gate": [write_gate(options.gate)] if options.gate else [],
        "actions": [f"actions {options.actions}"],
        "hours": [f"active hours {write_hours(*options.hours)}"] if options.hours else [],
        "agent": [f"agent {agent}"],
        "saved": [f"saved {_word(options.saved)}"],
        "tools": [f"tools {_list(options.tools or ()) or 'none'}"],
        "allow": [f"allow {_list(options.allow)}"],
        "hosts": [f"hosts {_list(options.hosts)}"],
        "context": [_step("context", "context", step) for step in options.context],
        "routes": [_step("route", "routes", step) for step in options.routes],
        "posts": ["history only"],
        "hold": ["hold for approval"],
        "replies": [f"replies {options.replies}"],
        "budget": [f"budget {write_amount(options.budget or 0)} a month"],
        "timeout": [f"timeout {write_length(options.timeout)}"],
        "wait": [f"wait {write_length(options.wait)}"],
    }
    written = [
        one for name, some in clauses.items() if getattr(options, name) != getattr(default, name) for one in some
    ]
    lists = (("for each of", each), ("may message", recipients))
    return written + [f"{keyword} {', '.join(places)}" for keyword, places in lists if places]


def _word(word: str) -> str:
    reserved = word.lower() in NOTHING | EVERYTHING | CONJUNCTIONS or opens_with_clause(word)
    return word if _BARE.fullmatch(word) and not reserved else quoted(word)


def _list(words: Iterable[str]) -> str:
    return ", ".join(map(_word, words))


def _step(keyword: str, setting: str, step: Step) -> str:
    """The plainest wording that reads back as the same step, whatever clause comes next."""
    for wording in _short_wordings(step):
        with suppress(BadInput):
            if read_clauses(f"{keyword} {wording}").options == {setting: (step,)}:
                return f"{keyword} {wording}"
    tool = quoted(step.tool) if step.tool.lower() in _STEP_WORDS else _word(step.tool)
    pairs = (f"{_word(key)}={write_value(value)}" for key, value in step.arguments.items())
    return " ".join((keyword, tool, *pairs))


def _short_wordings(step: Step) -> Iterator[str]:
    def text(key: str, write: Callable[[str], str] = _words) -> str:
        return write(str(step.arguments.get(key, "")))

    match step.tool:
        case "search_memory":
            yield f"memory {text('query')}"
        case "ask_agent":
            yield f"ask {text('agent', _word)} {text('question')}"
        case "save_to_memory":
            yield "memory"
        case "push":
            yield f"push {text('to', _word)}"


def _words(text: str) -> str:
    # A lone quote or bracket could pair up with one in a later clause.
    return text if re.fullmatch(r"\w(?:[\w ,.?!#@/-]|(?<=\w)'(?=\w))*(?<! )", text) else quoted(text)
