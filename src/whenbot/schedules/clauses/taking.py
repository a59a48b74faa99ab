"""Takes the settings out of a whole request, and leaves its text as it is."""

import re
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.amounts import MONEY, PERIOD, read_amount
from whenbot.schedules.clauses.keywords import FOR_EACH, PERSON, opens_with_clause
from whenbot.schedules.clauses.quoting import masked, shown
from whenbot.schedules.clauses.reading import Clauses, read_clauses
from whenbot.timing import read_head

_WITH_AN_AGENT = ("prompt", "routine")
_NAME = r'(?:"_*"|[^\s,:;()]++)'
_SETTING = re.compile(
    r"(?P<parenthesis>\((?:_*+\))?)|\b(?:and )?(?P<bare>"
    rf"{FOR_EACH} (?:{PERSON}(?:(?:,? (?:and|&) |, ?| (?=<@|@)){PERSON})*|{_NAME})"
    rf"|(?:with|using) (?:the )?agent {_NAME}"
    rf"|(?:at most|up to|no more than|budget(?: of)?) {MONEY}{PERIOD}?"
    rf"|(?P<ordinary>test(?: it)? first\b|(?:named|called) {_NAME}))",
    re.IGNORECASE,
)
_LAST_WORDS = re.compile(
    rf"(?:,|(?<=[.!?])\s|\n)\s*(?P<clause>at most (?P<amount>{MONEY}{PERIOD}))[.!]?$", re.IGNORECASE
)
_MOST_PIECES = 20
_EXAMPLE = '`prompt Fridays at 3pm in #leads (agent analyst; name "Weekly digest"): summarise #bugs`'


class _Taken(NamedTuple):
    rest: str
    clauses: list[str]
    position: int  # in `rest`, of the last that was taken
    ordinary: bool  # an instruction could begin with the same words: "test first thing…"


def take_clauses(request: str) -> tuple[str, Clauses]:
    taken = _take(request.strip(), bare=True)
    ending = _LAST_WORDS.search(request.rstrip()[-100:])
    if not taken.clauses and not ending:
        return request, Clauses()
    if read_head(taken.rest).kind not in _WITH_AN_AGENT:
        taken = _take(request.strip(), bare=False)
        head = read_head(taken.rest)
        if taken.clauses and head.closed and head.end >= taken.position:
            return taken.rest, read_clauses("\n".join(taken.clauses))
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
    head, done, ordinary = "", 0, True
    clauses: list[str] = []
    for match in islice(_SETTING.finditer(masked(request)), _MOST_PIECES):
        clause = request[match.start("bare") : match.end()] if match["bare"] else request[match.start() + 1 :]
        if not (bare if match["bare"] else opens_with_clause(clause[:200])):
            continue
        before = _joined(head, request[done : match.start()])
        so_far = read_head(before)
        if so_far.end < len(before) or so_far.closed:
            break
        if match["parenthesis"] == "(":
            if so_far.kind not in _WITH_AN_AGENT:
                break
            raise BadInput(f"A bracket or quote in {shown('(' + clause)} is not closed. This works: {_EXAMPLE}")
        clauses.append(clause if match["bare"] else request[match.start() + 1 : match.end() - 1])
        head, done, ordinary = before.rstrip().rstrip(","), match.end(), ordinary and bool(match["ordinary"])
    return _Taken(_joined(head, request[done:]) if clauses else request, clauses, len(head), ordinary)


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
