"""Takes the settings out of a whole request, and leaves its text as it is."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.amounts import MONEY, PERIOD, read_amount
from whenbot.schedules.clauses.asides import ASIDE, WITH_TOOLS, is_marked, take_last_asides, unclear
from whenbot.schedules.clauses.gate_writing import write_gate
from whenbot.schedules.clauses.gates import WHEN, gate_at, means_a_gate, unreadable
from whenbot.schedules.clauses.keywords import ACTIVE, FOR_EACH, GATE, SO_MANY_ACTIONS, opens_with_clause
from whenbot.schedules.clauses.quoting import before_cleaning, cleaned, masked, shown
from whenbot.schedules.clauses.reading import Clauses, read_clauses
from whenbot.schedules.clauses.values import PERSON
from whenbot.timing import hours_end, read_head

_NAME = r'(?:"_*"|[^\s,:;()]++)'
_SETTING = (
    rf"(?P<parenthesis>\((?:_*+\))?)|\b(?:and )?(?P<when>{WHEN}) +|\b(?:and )?(?P<aside>{ASIDE})"
    r'|\b(?:and )?(?P<bare>(?:above|description) "_*"|with "_*" above(?: it)?|'
    rf"{SO_MANY_ACTIONS}|actions [0-9]+\b|(?P<active>{ACTIVE}) |"
    rf"{FOR_EACH} (?:{PERSON}(?:(?:,? (?:and|&) |, ?| (?=<@|@)){PERSON})*|{_NAME})"
    rf"|(?:with|using) (?:the )?agent {_NAME}"
    rf"|(?:at most|up to|no more than|budget(?: of)?) {MONEY}{PERIOD}?"
    rf"|(?P<ordinary>test(?: it)? first\b|(?:named|called) {_NAME}))"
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
    asides: list[str]  # those of `clauses` that were said in passing


def take_clauses(request: str) -> tuple[str, Clauses]:
    rest, first = _before_the_text(request)
    rest, last = take_last_asides(rest)
    clauses = read_clauses("\n".join(first + last))
    if "budget" in clauses.options or not (ending := _last_words(rest)):
        return (rest, clauses) if first or last else (request, clauses)
    rest, more = take_last_asides(ending[0])
    clauses = read_clauses("\n".join(first + more + last))
    return rest, replace(clauses, options={**clauses.options, "budget": ending[1]})


def _before_the_text(request: str) -> tuple[str, list[str]]:
    taken = _take(request.strip(), bare=True)
    if not taken.clauses:
        return request, []
    head = read_head(taken.rest)
    if head.kind not in WITH_TOOLS:
        return _before_a_message(request)
    if not head.closed and (unread := taken.rest[head.end :]):
        if not taken.ordinary or ": " in masked(unread):
            raise BadInput(
                f"I can't tell whether {shown(unread.partition(': ')[0])} is part of the time, a setting or the "
                f"instruction. Put a colon before the instruction, and quotes around a longer name: {_EXAMPLE}"
            )
        return request, []
    return taken.rest, taken.clauses


def _before_a_message(request: str) -> tuple[str, list[str]]:
    taken = _take(request.strip(), bare=False)
    head = read_head(taken.rest)
    unread = taken.rest[head.end :].strip(".!? ")
    closed = bool(taken.clauses) and head.closed and head.end >= taken.position
    if not head.quotation_end and not all(map(is_marked, taken.asides)):
        # "Heads up 10 minutes to go" is a text.
        if closed and unread.startswith(":"):
            raise unclear(taken.asides[-1])
        closed = False
    if closed:
        return taken.rest, taken.clauses
    if taken.gated and head.kind and unread:
        raise BadInput(
            f"I can't tell whether {shown(unread)} is part of the gate or of the text. Put the text in quotes, "
            'like: remind #ops every minute if https://example.com is down "The site is down".'
        )
    if marked := next(filter(is_marked, taken.asides), None):
        raise unclear(marked)
    return request, []


@cache
def _a_setting() -> re.Pattern[str]:
    return re.compile(_SETTING, re.IGNORECASE)


def _take(request: str, bare: bool) -> _Taken:
    """Each setting that has only a verb, times, targets and other settings before it."""
    head, done, at, ordinary, gated = "", 0, 0, True, False
    clauses: list[str] = []
    asides: list[str] = []
    mask = masked(request)
    for _ in range(_MOST_PIECES):
        if not (match := _a_setting().search(mask, at)):
            break
        at = match.end()
        if not _is_setting(request, match, bare):
            continue
        before = _joined(head, request[done : match.start()])
        so_far = read_head(before)
        if so_far.end < len(before) or so_far.closed:
            break
        if match["parenthesis"] == "(":
            if so_far.kind not in WITH_TOOLS:
                break
            raise BadInput(
                f"A bracket or quote in {shown(request[match.start() :])} is not closed. This works: {_EXAMPLE}"
            )
        if not (found := _clause(request, match)):
            break
        clause, at = found
        clauses.append(clause)
        head, done = before.rstrip().rstrip(","), at
        asides += [clause] if match["aside"] else []
        ordinary = ordinary and bool(match["ordinary"] or (match["aside"] and not is_marked(clause)))
        gated = gated or bool(match["when"])
    return _Taken(_joined(head, request[done:]) if clauses else request, clauses, len(head), ordinary, gated, asides)


def _is_setting(request: str, match: re.Match[str], bare: bool) -> bool:
    if match["aside"]:
        return True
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
    if match["aside"]:
        return match["aside"], match.end()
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


def _last_words(request: str) -> tuple[str, float] | None:
    """A prompt may end with its budget. Gives the request without it, and the amount."""
    request = request.strip()
    ending = _LAST_WORDS.search(request, max(len(request) - 100, 0))
    if not ending or read_head(request).kind not in WITH_TOOLS:
        return None
    try:
        return request[: ending.start()].rstrip(), read_amount(ending["amount"])
    except BadInput as fault:
        raise BadInput(
            f"I can't use {shown(ending['clause'])}. {fault} If it is part of the instruction, put that in quotes."
        ) from None
