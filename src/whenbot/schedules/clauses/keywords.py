"""The words that open each clause."""

import re
from functools import cache

from whenbot.schedules.clauses.amounts import MONEY, PERIOD
from whenbot.schedules.clauses.extras import EARLIER_POST, HEADS_UP, LENGTH, LENGTH_FIRST
from whenbot.schedules.clauses.gates import WHEN, means_a_gate
from whenbot.schedules.clauses.quoting import cleaned, masked, spaced
from whenbot.schedules.clauses.values import PERSON
from whenbot.timing import CARDINALS

_DAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun|week)(?:day)?s?\b)"
_PART_OF_A_DAY = r"(?:morning|afternoon|evening|night|tonight|today|tomorrow|at night|in the|on|every)\b"
# "For each Monday" and "for each of the next 3 days" are times.
FOR_EACH = (
    r"for(?: |-|)(?:each|every)(?: (?:member|person|user|one) (?:of|in)\b"
    rf"| of\b(?! (?:the\b|these\b|[0-9]|{_DAY}))"
    rf"|(?=:? (?:{PERSON}|<#|#|(?:none|nobody|no one|off|default)\b))|(?=\s*+$))"
)
_SPELLED = "|".join(CARDINALS)
SO_MANY_ACTIONS = r"(?:at most|up to|no more than|max) \w+ actions?(?: (?:an?|per|each) run)?\b"
ACTIVE = r"(?:only )?active(?: hours(?: are)?)?"
GATE = spaced(rf"(?:gate(?: to)?(?: ?[:=])? )?{WHEN} |gate\b(?: to\b)?(?: ?[:=])? ?")
_NO_GATE = spaced(r"(?:none|off|default)?[.,]? ?(?:[;,)\n]|$)")
_KEYWORDS = {
    "gate": rf"gate|(?={WHEN} )",
    "actions": rf"(?:max )?actions(?= ?(?:[:=]|to )? ?(?:-?[0-9]|(?:default|{_SPELLED})\b))|(?={SO_MANY_ACTIONS})",
    "hours": rf"(?:only )?active hours(?: are)?|{ACTIVE}(?=:? (?:[0-9]|(?:from|between|noon|midnight|none|always)\b))",
    "agent": r"(?:(?:with|use|using) (?:the )?)?agent",
    "tools": r"(?:(?:with|use|using|only) )?tools?",
    "hosts": r"(?:allow(?:ed)? )?(?:hosts?|domains?)",
    "allow": r"allow(?:ed)?(?: tools?(?= ))?",
    "budget": r"(?:monthly )?budget(?: (?:of|is|to))?"
    rf"|(?:spend )?(?:at most|up to|no more than|max)(?= (?:{MONEY}|[0-9.,]++{PERIOD}))",
    "timeout": r"(?:time(?: |-|)out|time limit)(?: (?:after|of|is|to))?",
    # "Wait, make it 10am" is a correction.
    "wait": r"wait(?![,.!…]| (?:no|sorry|actually|make|change|move|set|reschedule|i|it)\b)(?: (?:for|up to))?",
    "hold": r"hold",
    "replies": r"repl(?:ies|y)(?: are)?|(?=(?:ignore|answer|pass|forward) replies\b)",
    "each": FOR_EACH,
    "recipients": r"(?:may|can) (?:message|dm)|recipients?",
    "name": r"named|name(?: it)?|called|call it|rename(?: it)?(?: (?:to|as))?",
    "late": rf"(?:with an? )?late limit(?: (?:of|is))?|with an?(?= {LENGTH} late limit)"
    rf"|late(?! {_PART_OF_A_DAY})(?: policy)?",
    "description": r"description(?: is)?",
    "heads_up": rf"(?:(?:with|add) )?(?:an? )?(?:{HEADS_UP}|(?={LENGTH_FIRST}))",
    "above": r"(?:line )?above|(?=with [\"“”„'‘].{0,2000}?[\"“”'’] above\b)",
    # "Replace the filter" is an errand.
    "replaces": rf"replac(?:e|es|ing)(?= {EARLIER_POST}\b|:? (?:on|off|yes|no|none|default)\b|\.? ?(?:[;,)\n]|$))"
    rf"|(?=keep(?:ing)? {EARLIER_POST}\b)",
    "test_first": r"(?:test|preview)(?: it | |_|-)first",
    "history": r"history(?: |-)only|only(?: to)? history",
    "posts": r"post(?: the)? results?",
    "saved": r"(?:use )?saved(?: prompt(?= ))?",
    "context": r"context",
    "routes": r"routes?",
}
_ANY = "|".join(f"(?P<{setting}>{words})" for setting, words in _KEYWORDS.items())
_PREFIX = r"(?:(?P<no>(?:with )?no|without|don'?t|do not|remove(?: the)?) |(?P<set>set|change) (?:the |its )?)?"


@cache
def _opening() -> re.Pattern[str]:
    return spaced(rf"{_PREFIX}(?:{_ANY})(?:(?<!\w)|(?![\w'-]))(?(set)(?: to\b)?)")


def keyword_at(text: str, at: int = 0) -> tuple[str, bool, int] | None:
    """The setting that the words at `at` name, whether a "no" comes before it, and where its value begins."""
    if not (match := _opening().match(text, at)):
        return None
    setting = next(setting for setting in _KEYWORDS if match[setting] is not None)
    # "If possible, 10am" is a time, and "gate 12" is in an airport.
    words = GATE.match(text, match.start("gate")) if setting == "gate" else None
    if words and not (_NO_GATE.match(text, words.end()) or means_a_gate(text, words.end())):
        return None
    return setting, bool(match["no"]), match.end()


def without_parentheses(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if re.fullmatch(r"\(_*\)", masked(text)) else text


def opens_with_clause(text: str) -> bool:
    return keyword_at(without_parentheses(cleaned(text))) is not None
