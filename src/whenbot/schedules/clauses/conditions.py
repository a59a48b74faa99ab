"""What a JSON value is compared with: "is below 100"."""

import re
from typing import Literal

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.quoting import QUOTATION, masked, shown, spaced, without_marks
from whenbot.schedules.clauses.steps import read_value
from whenbot.store.options import Condition

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "contains"]

_IS = r"(?:is|are|goes|go|gets|becomes|drops|falls|dips|sinks|rises|climbs|jumps)"
_LESS = r"(?:below|under|(?:less|lower|fewer|smaller|cheaper) than)"
_MORE = r"(?:above|over|past|(?:more|greater|higher|bigger|larger) than)"
# In the order in which they are tried.
_WORDINGS: dict[Operator, str] = {
    "<=": rf"(?:{_IS} )?(?:<=|≤|at most|(?:no|not) {_MORE}|at or {_LESS}|{_LESS} or equal to)|(?:drops|falls) to",
    ">=": rf"(?:{_IS} )?(?:>=|≥|at least|(?:no|not) {_LESS}|at or {_MORE}|{_MORE} or equal to)|(?:rises|climbs) to",
    "<": rf"(?:{_IS} )?(?:<|{_LESS})",
    ">": rf"(?:{_IS} )?(?:>|{_MORE})|exceeds|passes",
    "!=": r"!==?|≠|(?:is not|isn'?t|is no longer)(?: equal to)?|(?:does not|doesn'?t) equal|stops being"
    r"|is anything (?:but|other than)|differs from",
    "contains": r"contains|includes|mentions",
    "=": r"={1,3}|is equal to|is exactly|equals|becomes|turns|says|(?:changes|switches|goes|flips) to|is",
}
_OPERATORS = {name: spaced(rf" ?(?:{words})(?:(?<!\w)|(?![\w'])) ?") for name, words in _WORDINGS.items()}
_REACHES = spaced(r" (?:reaches|hits) ")
_NUMBER = spaced(
    r"(?P<minus>-)?[$€£]?(?P<digits>(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9}|0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?"
    r"(?:e[+-]?[0-9]{1,3})?|\.[0-9]{1,99})(?: ?%| (?:percent|dollars|euros|pounds|usd)\b)?(?!\w|[-.,:/][0-9])"
    r"(?: or (?:(?P<more>more|above|over|higher)|(?P<less>less|below|under|lower|fewer))\b)?"
)
_OTHER = re.compile(rf"(?P<quotation>{QUOTATION})|[\[{{]|[^\s,;()\"`]*[^\s,;()\"`.:!?]")
# Taken as text, each would make a gate that never wakes.
_NO_VALUE = spaced(
    r"(?:an?|the|in|at|on|to|not|between|within|every|empty|blank|missing|gone|set|present|too|still|back)$"
)


def condition_at(text: str, at: int) -> tuple[Condition, int] | None:
    if match := _REACHES.match(text, at):
        if _NUMBER.match(text, match.end()):
            raise BadInput(
                f"A number can be reached from either side, so for {shown(match[0])} say at least or at most."
            )
        return _compared("=", text, match.end())
    for operator, words in _OPERATORS.items():
        if match := words.match(text, at):
            return _compared(operator, text, match.end())
    return None


def _compared(operator: Operator, text: str, at: int) -> tuple[Condition, int] | None:
    value: JsonValue
    if number := _NUMBER.match(text, at):
        bound: Operator | None = ">=" if number["more"] else "<=" if number["less"] else None
        if bound and operator not in ("=", bound):
            return None
        digits = number["digits"].replace(",", "")
        value = read_value(f"{number['minus'] or ''}{'0' * digits.startswith('.')}{digits}")
        return Condition(operator=bound or operator, value=value), number.end()
    if not (match := _OTHER.match(text, at)):
        return None
    written, end = match[0], match.end()
    if written in "[{":
        end = at + len(masked(text[at:]).partition("]" if written == "[" else "}")[0]) + 1
        if isinstance(value := read_value(text[at:end]), str):
            raise BadInput(f"{shown(text[at:end])} is not JSON. Put text in quotes.")
    elif match["quotation"]:
        value = read_value(written[1:-1]) if written[0] == "`" else without_marks(written)
    elif written.lower() in ("true", "false", "null"):
        value = read_value(written.lower())
    elif operator in ("<", "<=", ">", ">="):
        raise BadInput(f"{shown(written)} is not a number. Write it in full, like 1,500 or 0.5.")
    elif _NO_VALUE.match(written):
        raise BadInput(f"I can't compare a value with {shown(text[at:])}. Put the exact text in quotes.")
    else:
        value = written
    return Condition(operator=operator, value=value), end
