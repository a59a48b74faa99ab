"""Quotes and brackets, and what phones and Slack do to typed text."""

import json
import re

_STRAIGHT = r'"(?:[^"\\]|\\.)*+"'
# Phones curl a quote either way, depending on the character before it.
_CURLY = r'["“”„](?:[^"“”„\\]|\\.)*+["“”]'
_SINGLE = r"(?<![^\s=])['‘’](?:[^'‘’\n]|(?<=\w)['’](?=\w))*+['’](?!\w)"
QUOTATION = rf"(?:{_STRAIGHT}|'[^'\n]*+'(?!\w)|`[^`\n]++`)"  # in text that has been cleaned
_PIECE = re.compile(
    rf"(?P<quotation>{_STRAIGHT}|{_CURLY}|{_SINGLE})|(?P<mention><[@#][^<>\n]++>)|\\[\\\"“”„]|[(){{}}\[\]]", re.DOTALL
)
_OPENERS = {")": "(", "}": "{", "]": "["}
_LINK = re.compile(r"<(?P<url>(?:https?://|mailto:|tel:)(?P<bare>[^\s<>|]++))(?:\|(?P<label>[^<>\n]*+))?>")
_APOSTROPHES = str.maketrans("‘’", "''")
_ESCAPED_ON_WRITING = re.compile(r"[“”„‘’`]|<(?=https?:|mailto:|tel:)|\{(?=\{(?! result \}\}))")


def spaced(pattern: str) -> re.Pattern[str]:
    """In any case. The longest take milliseconds each, so their modules compile them on first use and not on import."""
    return re.compile(any_spaces(pattern), re.IGNORECASE)


def any_spaces(pattern: str) -> str:
    """With any run of spaces for each space."""
    return pattern.replace(" ", r"(?:[^\S\n]++)")


def masked(text: str) -> str:
    """The text at the same length, with `_` for all that is inside quotes, brackets and mentions."""
    spans: list[tuple[int, str]] = []
    opened: list[int] = []
    ends: dict[int, int] = {}
    for piece in _PIECE.finditer(text):
        start, mark = piece.start(), piece[0]
        if piece.lastgroup:
            spans.append((start, '""' if piece["quotation"] else mark[:2] + ">"))
            ends[start] = piece.end()
        elif mark in "({[":
            opened.append(start)
        elif opened and text[opened[-1]] == _OPENERS.get(mark):
            spans.append((opened[-1], text[opened[-1]] + mark))
            ends[opened.pop()] = piece.end()
    pieces, done = [], 0
    for start, marks in sorted(spans):
        if start >= done:
            pieces += [text[done:start], marks[:-1].ljust(ends[start] - start - 1, "_"), marks[-1]]
            done = ends[start]
    return "".join(pieces) + text[done:]


def cleaned(text: str) -> str:
    """As it was typed, before Slack wrapped its links and a phone curled its quotes."""
    return _PIECE.sub(_straightened, _LINK.sub(_unwrapped, text).translate(_APOSTROPHES))


def before_cleaning(text: str, position: int) -> int:
    """Where a position in `cleaned(text)` is in the text."""
    for link in _LINK.finditer(text):
        if link.start() >= position:
            break
        position += len(link[0]) - len(_unwrapped(link))
    return position


def _unwrapped(link: re.Match[str]) -> str:
    return link["bare"] if link["label"] == link["bare"] else link["url"]


def _straightened(piece: re.Match[str]) -> str:
    return f'"{piece[0][1:-1]}"' if piece["quotation"] and piece[0][0] != "'" else piece[0]


def is_quoted(text: str) -> bool:
    return bool(re.fullmatch(r'"_*"', masked(text)))


def unquoted(text: str) -> str:
    if not is_quoted(text):
        return text
    if text[0] == "'":
        return text[1:-1]
    try:
        return str(json.loads(text, strict=False))
    except ValueError:  # a backslash that is no escape, as in a pattern
        return text[1:-1].replace('\\"', '"')


def without_marks(text: str) -> str:
    """Without its quotes or backticks."""
    return text[1:-1] if text[0] in "`'" else unquoted(text)


def quoted(text: str) -> str:
    """As a JSON string that cleaning leaves alone."""
    return _ESCAPED_ON_WRITING.sub(lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(text, ensure_ascii=False))


def shown(text: str) -> str:
    """For a refusal."""
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"
