"""Places values in Markdown so that each is shown as it is, and changes nothing around it."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from urllib.parse import quote

from whenbot.schedules.flows.urls import with_urls
from whenbot.schedules.flows.values import Placed

# An underscore within a word is not markup, nor is an ampersand that starts no entity.
_INLINE = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{0,32}(?:;|\Z))")
_BLOCK = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=>|#+(?:\s|$)|[-+](?:\s|$)|[-=:][-=:\s]*$)")
_MARKERS = re.compile(r"[\s>*+\-\d.)]*")
_ONE_LINE = re.compile(r"\s*(?:[>|#*+-]|\d+[.)])")
_MARK = re.compile(r"\\[^\n]|`+|~{3,}|\]\(|[\[\]()\n]")
# The Slack adapter finds this form of link in text that Markdown has unescaped already.
_LABELLED = re.compile(r"<(?=[a-zA-Z]+:)")
_REMEMBERED = 200  # characters at the start of a line


def markdown_of(pieces: Sequence[str]) -> str:
    spot, written = _Spot(), []
    pieces = [piece for piece in with_urls(pieces) if piece]
    for piece, following in zip_longest(pieces, pieces[1:], fillvalue=""):
        if isinstance(piece, Placed):
            text = spot.escaped(piece, following)
        else:
            spot.read(text := piece)
        spot.move_past(text)
        written.append(text)
    return "".join(written)


class _Spot:
    """Where the text so far has got to."""

    def __init__(self) -> None:
        self.line = self.last = self.fence = self.span = ""
        self.labels = self.addresses = 0  # the brackets of links that are open

    def read(self, text: str) -> None:
        for found in _MARK.finditer(text):
            mark = found[0]
            if self.fence:
                self.fence = "" if mark.startswith(self.fence) else self.fence
            elif mark == "\n":
                self.span, self.labels, self.addresses = "", 0, 0
            elif self.span:
                self.span = "" if mark == self.span else self.span
            elif mark.startswith(("```", "~~~")):
                self.fence = mark
            elif mark[0] == "`":
                self.span = mark
            elif self.addresses:
                self.addresses += (mark == "(") - (mark == ")")
            elif mark[0] in "[]":
                self.labels = max(0, self.labels + (1 if mark == "[" else -1))
                self.addresses = int(mark == "](")

    def move_past(self, text: str) -> None:
        _, broken, rest = text.rpartition("\n")
        self.line = (rest if broken else self.line + rest)[:_REMEMBERED]
        self.last = text[-1:] or self.last

    def escaped(self, value: str, following: str) -> str:
        if self.addresses or (self.last == "<" and following.startswith(">")):
            return quote(value.strip(), safe="/:?#@!$&+,;=%~", errors="replace")
        if self.fence:  # a backslash would show in code
            margin = self.line[:20] if not self.line.strip("> ") else ""
            return f"\n{margin}".join(re.sub(r"([`~])(?=\1|\Z)", "\\1\u200b", value).splitlines())
        lines = _LABELLED.sub("<\u200b", value).splitlines(keepends=True)
        if self.span or self.labels or _ONE_LINE.match(self.line):
            lines = [" ".join(line.splitlines()[0] for line in lines)]
        if self.span:
            return lines[0].replace("`", "ˋ")
        at_start = bool(_MARKERS.fullmatch(self.line))
        text = "".join(_line(line, at_start or index > 0) for index, line in enumerate(lines))
        if self.last == "]" and text.startswith(("(", ":")):
            text = f"\\{text}"
        return f"{text[:-1]}\\!" if text.endswith("!") and following.startswith("[") else text


def _line(line: str, at_start: bool) -> str:
    words = "".join(line.splitlines())
    text = _INLINE.sub(r"\\\g<0>", words)
    if at_start:
        bare = text.lstrip(" \t")
        indent = "\xa0" * (len(text) - len(bare)) if bare else ""  # four spaces would start a code block
        block = _BLOCK.match(bare)
        text = indent + (f"{block[0]}\\{bare[block.end() :]}" if block else bare)
    return text if words == line else f"{text}\n"
