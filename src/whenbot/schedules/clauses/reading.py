"""Reads a text that is nothing but clauses."""

import difflib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from whenbot.config.errors import BadInput
from whenbot.schedules import late
from whenbot.schedules.clauses import extras, values
from whenbot.schedules.clauses.amounts import read_amount
from whenbot.schedules.clauses.gates import gate_at, read_gate
from whenbot.schedules.clauses.keywords import GATE, keyword_at, without_parentheses
from whenbot.schedules.clauses.quoting import cleaned, masked, shown, spaced, unquoted
from whenbot.schedules.clauses.steps import read_context, read_route
from whenbot.schedules.clauses.values import EVERYTHING, NOTHING, plain
from whenbot.store.options import Gate, Options
from whenbot.timing import read_hours

_MOST_STEPS = 10
_MOST_CLAUSES = 50
_MOST_ACTIONS = 20
_STEPS = {"context": read_context, "routes": read_route}
_COMMA = re.compile(r",\s*+(?:and\s++)?", re.IGNORECASE)
_A_GATE = re.compile(rf"(?:^|[;,\n])[^\S\n]*+(?:{GATE.pattern})", re.IGNORECASE)
_AROUND_A_COUNT = re.compile(r"^(?:at most|up to|no more than|max|to) | actions?\b| (?:an?|per|each) run$")
_FOR_APPROVAL = re.compile(r"(?:(?:the |each )?results? ?)?(?: ?for (?:an |my )?(?:approval|review))?")
_EARLIER_POST = spaced(extras.EARLIER_POST)
_HISTORY = re.compile(r"(?:to )?history(?: only)?")


@dataclass(frozen=True)
class Clauses:
    """None means not mentioned."""

    options: Mapping[str, object] = field(default_factory=dict)  # for `Options.model_copy(update=…)`
    name: str | None = None  # "" removes it
    late: str | None = None  # the policy as written
    recipients: tuple[str, ...] | None = None  # places as written
    each: tuple[str, ...] | None = None  # people and groups as written
    test_first: bool = False
    description: str | None = None  # "" removes it
    heads_up: int | None = None  # seconds before each slot; 0 removes it
    above: str | None = None  # a fixed line over each result; "" removes it
    replaces: bool | None = None  # each post removes the one before

    def __bool__(self) -> bool:
        return self != Clauses()


def _tools(written: str) -> tuple[str, ...] | None:
    return None if plain(written) in EVERYTHING | {"default"} else values.read_tools(written)


def _budget(written: str) -> float | None:
    return None if plain(written) in NOTHING else read_amount(written)


def _timeout(written: str) -> int:
    return Options().timeout if plain(written) in NOTHING else values.read_seconds(written, 1, 6 * 3_600)


def _wait(written: str) -> int:
    words = _FOR_APPROVAL.sub("", plain(written)).removeprefix("approval").strip()
    return Options().wait if words in NOTHING else values.read_seconds(words, 60, 7 * 86_400)


def _late(written: str) -> str:
    policy = re.sub(r"(?i)\slate\s+limit$", "", written)
    late.read_policy(policy)
    return policy


def _saved(written: str) -> str:
    if not written:
        raise BadInput("It names no saved prompt.")
    return "" if plain(written) in NOTHING else unquoted(written)


def _gate(written: str) -> Gate | None:
    return None if plain(written) in NOTHING else read_gate(written)


def _actions(written: str) -> int:
    words = _AROUND_A_COUNT.sub("", plain(written))
    return Options().actions if words == "default" else values.read_count(words, _MOST_ACTIONS)


def _hours(written: str) -> tuple[int, int] | None:
    return None if plain(written) in NOTHING | {"always", "all day", "any"} else read_hours(written)


def _heads_up(written: str) -> int:
    if not written:
        raise BadInput("It doesn't say how long before.")
    return extras.read_heads_up(written)


_SETTINGS: dict[str, tuple[Callable[[str], object], str]] = {
    "agent": (lambda written: values.read_defined(written, "agent"), "agent analyst"),
    "tools": (_tools, "tools fetch, read_channel"),
    "allow": (values.read_tools, "allow send_message"),
    "hosts": (values.read_hosts, "hosts example.com, *.python.org"),
    "budget": (_budget, "budget $5"),
    "timeout": (_timeout, "timeout 10 minutes"),
    "wait": (_wait, "wait 4 hours"),
    "hold": (lambda written: values.read_switch(_FOR_APPROVAL.sub("", plain(written)), False), "hold for approval"),
    "replies": (values.read_replies, "replies answered"),
    "each": (values.read_people, "for each of @sam and @jo"),
    "recipients": (values.read_places, "may message @sam, #eng"),
    "name": (values.read_name, 'name "Weekly digest"'),
    "late": (_late, "late 2 hours"),
    "test_first": (lambda written: values.read_switch(written, False), "test first"),
    "history": (lambda written: not values.read_switch(written, False), "history only"),
    "posts": (lambda written: values.read_switch(written, True), "post results"),
    "saved": (_saved, "saved digest"),
    "context": (read_context, "context memory open questions"),
    "routes": (read_route, "route push phone"),
    "gate": (_gate, "when https://example.com changes"),
    "actions": (_actions, "actions 3"),
    "hours": (_hours, "active hours 9am to 6pm"),
    "description": (extras.read_description, 'description "What changed this week"'),
    "heads_up": (_heads_up, "heads-up 1 hour"),
    "above": (extras.read_above, 'above "New digest"'),
    "replaces": (extras.read_replaces, "replace previous"),
}


def read_clauses(text: str) -> Clauses:
    found: dict[str, Any] = {}
    for count, clause in enumerate(_clauses(cleaned(extras.with_own_words_kept(without_parentheses(text))))):
        if count == _MOST_CLAUSES:
            raise BadInput(f"That is more than {_MOST_CLAUSES} settings. Give each once.")
        setting, written = _parts(clause)
        try:
            _add(found, setting, written)
        except BadInput as fault:
            if setting == "gate" and "`" in str(fault):  # it shows wordings of its own
                raise
            raise BadInput(f"I can't use {shown(clause)}. {fault} This works: `{_SETTINGS[setting][1]}`.") from None
    options = {setting: found.pop(setting) for setting in list(found) if setting in Options.model_fields}
    return Clauses(options, **found)


def _clauses(text: str) -> Iterator[str]:
    mask = _with_gates_whole(text, masked(text))
    for line in re.finditer(r"[^;\s][^;\n]*", mask):
        start, words = line.start(), line[0]
        # People also put commas between clauses. A step's own words may have any, so it takes the rest.
        for comma in _COMMA.finditer(words):
            if keyword_at(words, comma.end()) or GATE.match(words, comma.end()):
                opening = keyword_at(words, start - line.start())
                if opening and opening[0] in _STEPS:
                    break
                yield text[start : line.start() + comma.start()].strip()
                start = line.start() + comma.end()
        yield text[start : line.end()].strip()


def _with_gates_whole(text: str, mask: str) -> str:
    """A gate's addresses and selectors may hold commas and semicolons."""
    for opening in islice(_A_GATE.finditer(mask), 2):
        with suppress(BadInput):  # reading the clause reports it
            if found := gate_at(text, opening.end()):
                mask = mask[: opening.end()].ljust(found[1], "_") + mask[found[1] :]
    return mask


def _parts(clause: str) -> tuple[str, str]:
    if not (keyword := keyword_at(clause)):
        if opening := GATE.match(clause):
            return "gate", clause[opening.end() :]
        examples = {example.split()[0]: example for _, example in _SETTINGS.values()}
        near = difflib.get_close_matches(plain(clause[:30]).partition(" ")[0], examples, 1)
        example = examples[near[0]] if near else "agent analyst; budget $5; timeout 10 minutes"
        raise BadInput(f"{shown(clause)} is not a setting that I know. This works: `{example}`.")
    setting, negated, start = keyword
    written = re.sub(r"^(?:=|:(?!:))", "", clause[start:].strip()).strip()
    short = written.rstrip(".,").strip()
    if negated:
        if _FOR_APPROVAL.sub("", plain(short)) and not (setting == "replaces" and _EARLIER_POST.fullmatch(short)):
            raise BadInput(f"I can't use {shown(clause)}. Say what it should be, like `{_SETTINGS[setting][1]}`.")
        return setting, "off"
    if setting == "routes" and _HISTORY.fullmatch(plain(short)):
        return "history", ""
    return setting, written if setting in _STEPS and plain(short) not in NOTHING else short


def _add(found: dict[str, Any], setting: str, written: str) -> None:
    read = _SETTINGS[setting][0]
    if setting in _STEPS:
        found[setting] = found.get(setting, ()) + (() if plain(written) in NOTHING else (read(written),))
        if len(found[setting]) > _MOST_STEPS:
            raise BadInput(f"A schedule can have {_MOST_STEPS} of these.")
        return
    value = read(written)
    if found.setdefault("posts" if setting == "history" else setting, value) != value:
        raise BadInput("An earlier clause sets the same thing differently, so keep only one.")
