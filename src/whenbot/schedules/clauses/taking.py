"""Takes the settings out of a whole request, and leaves its text as it is."""

import re
from dataclasses import replace
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.amounts import MONEY, PERIOD, read_amount
from whenbot.schedules.clauses.gate_writing import write_gate
from whenbot.schedules.clauses.gates import WHEN, gate_at, means_a_gate, unreadable
from whenbot.schedules.clauses.keywords import ACTIVE, FOR_EACH, GATE, SO_MANY_ACTIONS, opens_with_clause
from whenbot.schedules.clauses.quoting import before_cleaning, cleaned, masked, shown
from whenbot.schedules.clauses.reading import Clauses, read_clauses
from whenbot.schedules.clauses.values import PERSON
from whenbot.timing import hours_end, read_head

_WITH_TOOLS = ("prompt", "routine", "flow")
_NAME = r'(?:"_*"|[^\s,:;()]++)'
_SETTING = re.compile(
    rf"(?P<parenthesis>\((?:_*+\))?)|\b(?:and )?(?P<when>{WHEN}) +|\b(?:and )?(?P<bare>"
    rf"{SO_MANY_ACTIONS}|actions [0-9]+\b|(?P<active>{ACTIVE}) |"
    rf"{FOR_EACH} (?:{PERSON}(?:(?:,? (?:and|&) |, ?| (?=<@|@)){PERSON})*|{_NAME})"
    rf"|(?:with|using) (?:the )?agent {_NAME}"
    rf"|(?:at most|up to|no more than|budget(?: of)?) {MONEY}{PERIOD}?"
    rf"|(?P<ordinary>test(?: it)? first\b|(?:named|called) {_NAME}))",
    re.IGNORECASE,
)
_LAST_WORDS = re.compile(
    rf"(?:,|(?<=[.!?])\s|\n)\s*(?P<clause>at most (?P<amount>{MONEY}{PERIOD}))[.!]?$", re.IGNORECASE
)
_A_TEXT = re.compile(r':\s|\s"_*"\W*$')
_MOST_PIECES = 20
_LOOK_AHEAD = 2_000
_EXAMPLE = '`prompt Fridays at 3pm in #leads (agent analyst; name "Weekly digest"): summarise #bugs`'


class _Taken(NamedTuple):
    rest: str
    clauses: list[str]
    position: int  # in `rest`, of the last that was taken
    ordinary: bool  # an instruction could begin with the same words: "test first thing…"
    gated: bool  # a gate was among the bare words


def take_clauses(request: str) -> tuple[str, Clauses]:
    taken = _take(request.strip(), bare=True)
    ending = _LAST_WORDS.search(request.rstrip()[-100:])
    if not taken.clauses and not ending:
        return request, Clauses()
    if read_head(taken.rest).kind not in _WITH_TOOLS:
        taken = _take(request.strip(), bare=False)
        head = read_head(taken.rest)
        if taken.clauses and head.closed and head.end >= taken.position:
            return taken.rest, read_clauses("\n".join(taken.clauses))
        if taken.gated and head.kind and (unread := taken.rest[head.end :].strip(".!? ")):
            raise BadInput(
                f"I can't tell whether {shown(unread)} is part of the gate or of the text. Put the text in quotes, "
                'like: remind #ops every minute if https://example.com is down "The site is down".'
            )
        return request, Clauses()
    head = read_head(taken.rest)
    if taken.clauses and not head.closed and (unread := taken.rest[head.end :]):
        if not taken.ordinary or ": " in masked(unread):
            raise BadInput(
                f"I can't tell whether {shown(unread.partition(': ')[0])} is part of the time, a setting or the "
                f"instruction. Put a colon before the instruction, and quotes around a longer name: {_EXAMPLE}"
            )
        return _with_last_words(request.strip(), Clauses())
    return _with_last_words(taken.rest, read_clauses("\n".join(taken.clauses)))


def _take(request: str, bare: bool) -> _Taken:
    """Each setting that has only a verb, times, targets and other settings before it."""
    head, done, at, ordinary, gated = "", 0, 0, True, False
    clauses: list[str] = []
    mask = masked(request)
    for _ in range(_MOST_PIECES):
        if not (match := _SETTING.search(mask, at)):
            break
        at = match.end()
        if not _is_setting(request, match, bare):
            continue
        before = _joined(head, request[done : match.start()])
        so_far = read_head(before)
        if so_far.end < len(before) or so_far.closed:
            break
        if match["parenthesis"] == "(":
            if so_far.kind not in _WITH_TOOLS:
                break
            raise BadInput(
                f"A bracket or quote in {shown(request[match.start() :])} is not closed. This works: {_EXAMPLE}"
            )
        if not (found := _clause(request, match)):
            break
        clause, at = found
        clauses.append(clause)
        head, done = before.rstrip().rstrip(","), at
        ordinary, gated = ordinary and bool(match["ordinary"]), gated or bool(match["when"])
    return _Taken(_joined(head, request[done:]) if clauses else request, clauses, len(head), ordinary, gated)


def _is_setting(request: str, match: re.Match[str], bare: bool) -> bool:
    if match["when"]:
        return means_a_gate(cleaned(request[match.end() : match.end() + _LOOK_AHEAD]), 0)
    if match["bare"]:
        return bare and bool(not match["active"] or hours_end(request, match.end()))
    inside = request[match.start() + 1 : match.start() + _LOOK_AHEAD]
    # Left in an instruction, a gate that cannot be read would let the model run at every slot.
    return opens_with_clause(inside) or bool(bare and GATE.match(inside) and ": " in match.string[match.end() :])


def _clause(request: str, match: re.Match[str]) -> tuple[str, int] | None:
    """The setting that the match begins, and where it ends."""
    if match["parenthesis"]:
        return request[match.start() + 1 : match.end() - 1], match.end()
    if match["bare"]:
        end = (match["active"] and hours_end(request, match.end())) or match.end()
        return request[match.start("bare") : end], end
    rest = request[match.end() :]
    words = cleaned(rest)
    # With no mark where a text begins, "if example.com mentions us, say so" is itself the text.
    text = _A_TEXT.search(masked(words))
    try:
        found = gate_at(words, 0)
    except BadInput:
        if text:
            raise
        return None
    if not found and text:
        raise unreadable(f"{match['when']} {words[: text.start()]}")
    return (write_gate(found[0]), match.end() + before_cleaning(rest, found[1])) if found else None


def _joined(head: str, rest: str) -> str:
    if not head:
        return rest.lstrip(", ")
    if rest.startswith(":"):  # with no space, "at 9" and ":30 ideas" would make a time
        return head + (rest if rest[1:2].isspace() else f": {rest[1:]}")
    return head + (rest if rest[:1] in ("", " ", ",", "\n") else f" {rest}")


def _with_last_words(request: str, clauses: Clauses) -> tuple[str, Clauses]:
    """A prompt may end with its budget, unless it has one already."""
    ending = _LAST_WORDS.search(request, max(len(request) - 100, 0))
    if not ending or "budget" in clauses.options:
        return request, clauses
    try:
        budget = read_amount(ending["amount"])
    except BadInput as fault:
        raise BadInput(
            f"I can't use {shown(ending['clause'])}. {fault} If it is part of the instruction, put that in quotes."
        ) from None
    rest = request[: ending.start()].rstrip()
    return rest, replace(clauses, options={**clauses.options, "budget": budget})
