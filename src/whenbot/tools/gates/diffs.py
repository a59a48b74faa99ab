"""What differs between two lists of lines. For a thread."""

import time
from collections.abc import Sequence
from difflib import Match, SequenceMatcher

from whenbot.cards.wording import plural
from whenbot.tools.gates.digests import mark

SECONDS = 0.2  # of the processor, after which what is still unmatched counts as replaced
_WIDTH = 300
_LEAD = 80  # characters before the place where a long line differs


class _Hurried(SequenceMatcher[str]):
    """difflib's time can grow with the cube of the length."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._deadline = time.thread_time() + SECONDS
        super().__init__(None, old, new)

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if time.thread_time() > self._deadline:
            return Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)


def diff(old: Sequence[str], new: Sequence[str], old_is_marks: bool = False) -> list[str]:
    """Each change follows the line before it, which often says what it is about."""
    compared = [mark(line) for line in new] if old_is_marks else new
    head = _shared(old, compared)
    tail = _shared(old[head:][::-1], compared[head:][::-1])
    matcher = _Hurried(old[head : len(old) - tail], compared[head : len(new) - tail])
    lines: list[str] = []
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        if kind == "equal":
            continue
        gone, come = old[head + old_start : head + old_end], new[head + start : head + end]
        if head + start:
            lines.append(f"  {_part(new[head + start - 1], '')}")
        if old_is_marks and gone:
            gone = [f"({plural(len(gone), 'line')})"]
        lines += _signed("-", gone, come) + _signed("+", come, gone)
    return lines


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    unlike = (position for position, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unlike, min(len(old), len(new)))


def _signed(sign: str, lines: Sequence[str], others: Sequence[str]) -> list[str]:
    return [f"{sign} {_part(line, others[at] if at < len(others) else '')}" for at, line in enumerate(lines)]


def _part(line: str, other: str) -> str:
    if len(line) <= _WIDTH:
        return line
    start = max(_shared(line, other) - _LEAD, 0)
    return f"{'…' * bool(start)}{line[start : start + _WIDTH]}{'…' * (start + _WIDTH < len(line))}"
