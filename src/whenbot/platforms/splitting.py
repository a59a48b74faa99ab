"""Cuts a long text into parts that a platform accepts."""

import re

_FENCE = re.compile(r"```(?:[\w+#-]{1,20}(?=\n))?")
_CLOSE = "\n```"
# The start of a mention, an entity, or a link in either platform's form.
_TOKEN_START = re.compile(r"(?:<[^<>\n]{0,500}|&\w{0,3}|\[[^\[\]\n]{0,200}(?:\](?:\([^\s()]{0,500})?)?)\Z")


def split_text(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` UTF-16 units (100 or more), cut at a paragraph, line or word where there is one.

    A code block that is cut is closed, and opened again in the next part.
    """
    parts = []
    while units(text) > limit:
        end, resume = _cut(text, limit - len(_CLOSE))
        part, gap, text = text[:end], text[end:resume], text[resume:]
        fences = _FENCE.findall(part)
        if len(fences) % 2:
            # The cut can stand for a line break, but a space in code is part of the code.
            part, text = part + gap.strip("\n") + _CLOSE, f"{fences[-1]}\n{text}"
        parts.append(part)
    # Platforms refuse a message of white space alone.
    return [part for part in [*parts, text] if part.strip()] or [text]


def units(text: str) -> int:
    """A text's length by the stricter of the ways that platforms count: most emoji are two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _cut(text: str, room: int) -> tuple[int, int]:
    """Where the first part ends, and where the rest begins."""
    head = text[:room]
    while (excess := units(head) - room) > 0:
        head = head[: -max(1, excess // 2)]
    head = _before_token(head)
    for gap in ("\n\n", "\n", " "):
        if (at := head.rfind(gap)) > len(head) // 2:
            # A space may be inside a link's label.
            if gap == " " and (start := len(_before_token(head[:at]))) < at:
                return start, start
            return at, at + len(gap)
    end = max(len(head.rstrip("`")), len(head) - 3)
    return end, end


def _before_token(head: str) -> str:
    """Less a token that it ends in the middle of, unless that is most of it."""
    token = _TOKEN_START.search(head, len(head) // 2 + 1)
    return head[: token.start()] if token else head
