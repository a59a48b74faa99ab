"""Guesses where each part of a recorded argument came from: the date, an earlier result, or the owner."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from pydantic import JsonValue

from whenbot.schedules.flows.leaves import Leaf

_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%B %-d, %Y", "%-d %B %Y", "%b %-d, %Y", "%-d %b %Y", "%d.%m.%Y")
_DAYS = (0, -1, 1, -2, -3, -7, 7, -14, -30)
_COMMON = re.compile(
    r"true|false|null|none|yes|all|any|the|and|new|open|closed|asc|desc|json|auto|main|api|latest|default"
    r"|v\d|(19|20)\d\d|\d0+|\d\.0",
    re.IGNORECASE,
)
_IDENTIFYING = re.compile(r"(id|number|name|login|slug|key|tag|code|sha|title)$", re.IGNORECASE)
_URL = re.compile(r"(?P<origin>https?://[^/?#\s]+)(?P<path>[^?#\s]*)(?P<query>\?[^#\s]*)?(#\S*)?")
_REPO = re.compile(r"https://(?:api\.github\.com/repos|(?:www\.)?github\.com|codeberg\.org)/([\w.-]+/[\w.-]+)")
_TOKEN = re.compile(r"[^\s<>()\[\]\"'`]*[^\s<>()\[\]\"'`.,;:!?]")


@dataclass(frozen=True)
class Origin:
    start: int
    end: int
    expression: str = ""  # empty for a value that the owner may want to change
    name: str = ""  # for that value
    value: JsonValue = None
    leaf: Leaf | None = None


def mentions(text: str, value: object) -> bool:
    return next(spans(text.lower(), str(value).lower().lstrip("#@")), None) is not None


def spans(text: str, part: str) -> Iterator[tuple[int, int]]:
    """Where it stands as a whole, and is not a piece of a longer word or number."""
    at = text.find(part) if part else -1
    while at >= 0:
        end = at + len(part)
        before, after = text[max(at - 2, 0) : at], text[end : end + 2]
        if not re.search(r"([^\W_]|\d\.)\Z", before) and not re.match(r"[^\W_]|\.\d", after):
            yield at, end
        at = text.find(part, end)


def is_distinctive(value: JsonValue) -> bool:
    return len(text := str(value).strip()) > 2 and not _COMMON.fullmatch(text) and any(map(str.isalnum, text))


def is_url(text: str) -> bool:
    return bool(_URL.fullmatch(text))


def dates(text: str, ran_at: datetime, instruction: str) -> Iterator[Origin]:
    """A date that the owner wrote out is that date, even if it was the day of the run."""
    for days in _DAYS:
        for format in _DATES:
            written = (ran_at + timedelta(days=days)).strftime(format)
            moved = f" | add_days: {days}" if days else ""
            if written in text and written not in instruction:
                for found in re.finditer(rf"(?<!\d){re.escape(written)}(?!\d)", text):
                    yield Origin(*found.span(), f"slot{moved} | date: '{format}'")


def whole(key: str, value: JsonValue, leaves: Sequence[Leaf]) -> Leaf | None:
    same = [leaf for leaf in leaves if type(leaf.value) is type(value) and leaf.value == value]
    if not is_distinctive(value):
        # 42 could be anything, unless both sides call it an id.
        is_id = type(value) is int and value > 9 and _IDENTIFYING.search(key)
        same = [leaf for leaf in same if is_id and _IDENTIFYING.search(leaf.key)]
    return min(same, key=lambda leaf: leaf.key != key, default=None)


def results(text: str, leaves: Sequence[Leaf]) -> Iterator[Origin]:
    url = _URL.fullmatch(text)
    for leaf in leaves:
        written = str(leaf.value)
        if len(written) > len(text) or not is_distinctive(leaf.value):
            continue
        if written.isalpha() and not _IDENTIFYING.search(leaf.key) and len(written) < 12:
            continue  # a plain word, such as "issues", is there by chance
        forms = [written, quote(written, safe="/:,@", errors="replace"), quote_plus(written, errors="replace")]
        for form in dict.fromkeys(forms if url else forms[:1]):
            for start, end in spans(text, form):
                # The host stays written out, since only a host that the flow names may be fetched.
                if not url or start > url.end("origin") or (start == 0 and end > url.end("origin") + 1):
                    yield Origin(start, end, leaf.path, leaf=leaf)


def labelled_words(text: str, leaves: Sequence[Leaf]) -> Iterator[Origin]:
    """An id or an address that a result has among other words, after a label such as `Commit:`."""
    url = _URL.fullmatch(text)
    parts = re.compile(r"[^/?&=#]+").finditer(text, url.end("origin")) if url else ()
    for token in (*_TOKEN.finditer(text), *parts):
        word = token[0]
        if len(word) < 5 or not re.search(r"\d|://", word) or not is_distinctive(word):
            continue
        for leaf in leaves:
            if isinstance(leaf.value, str) and (span := next(spans(leaf.value, word), None)):
                label = re.split(r"[^A-Za-z :=#(\"]", leaf.value[max(span[0] - 30, 0) : span[0]])[-1].strip()
                if sum(map(str.isalpha, label)) > 1:
                    count = leaf.value.count(label)
                    source = Leaf(leaf.step, leaf.path, leaf.key, word, (1, count) if count > 1 else leaf.choice)
                    yield Origin(token.start(), token.end(), f"{leaf.path} | word_after: '{label}'", leaf=source)


def settings(text: str, instruction: str) -> Iterator[Origin]:
    """The parts of a URL that someone chose: a repository, words of the instruction, and the query's values."""
    if not (url := _URL.fullmatch(text)):
        return
    if repo := _REPO.match(text):
        yield Origin(*repo.span(1), name="repo", value=repo[1])
    words, before = _URL.sub(" ", instruction), ""
    for part in re.compile(r"([^/]+?)(?:\.(?:json|xml|rss|atom|html))?(?=/|$)").finditer(text, *url.span("path")):
        value = unquote(part[1])
        # A small word such as "releases" is in the instruction too, but it is the kind of thing and not which one.
        is_kind = value.islower() and value.isalpha() and (value.endswith("s") or not before)
        if is_distinctive(value) and mentions(words, value) and not is_kind:
            name = before.removesuffix("s") if before.isalpha() and len(before) > 2 else "name"
            yield Origin(*part.span(1), name=name, value=value)
        before = value
    for pair in re.compile(r"[?&]([^=&]+)=([^&]+)").finditer(text, *url.span("query")) if url["query"] else ():
        name = "query" if pair[1] == "q" else unquote(pair[1])
        yield Origin(*pair.span(2), name=name, value=_number_or_text(unquote_plus(pair[2])))


def _number_or_text(text: str) -> JsonValue:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and repr(float(text)) == text else text
