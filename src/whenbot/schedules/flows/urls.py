"""Places values in a URL so that each stays within its own part of it."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from urllib.parse import quote

from whenbot.schedules.flows.names import quoted
from whenbot.schedules.flows.values import Encoded, Listed, Placed, Unusable

SCHEME = re.compile(r"https?://", re.IGNORECASE)
_IN_HOST = re.compile(r"(?:[a-z]+://)?([^/?#]*)", re.IGNORECASE)
_HOST = re.compile(r"[\w.-]+(:\d+)?")
_ENDING = re.compile(r"[\s<>()\[\]\"|*`]")  # of a URL that is written among words
_CLIMB = re.compile(r"(?<=/)(?:\.|%2e){1,2}(?![^/;])", re.IGNORECASE)
_LONGEST = 8_000


def url_of(pieces: Sequence[str]) -> str:
    """A value at the very start is the address that the rest is added to."""
    if not any(isinstance(piece, Placed) for piece in pieces):
        return "".join(pieces)
    url = own = ""  # `own` has a letter for each value
    for piece, following in zip_longest(pieces, pieces[1:], fillvalue=""):
        if isinstance(piece, Placed) and url.strip():
            url += _encoded(piece, url.lstrip(), following)
            own += "x"
        else:
            url, own = url + piece, own + piece
        if len(url) > _LONGEST or len(pieces) > _LONGEST:
            raise Unusable(f"a URL would be longer than {_LONGEST:,} characters.")
    # Encoding would not help: clients and servers read %2E%2E as two dots.
    if _climbs(url) > _climbs(own):
        raise Unusable(f"a value would put “.” or “..” in the path of {quoted(url)}.")
    return url.strip()


def with_urls(pieces: Sequence[str]) -> list[str]:
    """The pieces of a text, where each URL that has a value in it has become one value."""
    done: list[str] = []
    url: list[str] = []
    for piece in pieces:
        if isinstance(piece, Placed):
            begins = SCHEME.match(piece) and not _ENDING.search(piece)
            (url if url or begins else done).append(piece)
            continue
        if url:
            end = _ENDING.search(piece)
            cut = end.start() if end else len(piece)
            url.append(piece[:cut])
            if not end:
                continue
            done += _closed(url)
            url, piece = [], piece[cut:]
        begun = SCHEME.search(piece, len(piece) - len(_ENDING.split(piece)[-1]))
        done.append(piece[: begun.start()] if begun else piece)
        url = [piece[begun.start() :]] if begun else []
    return done + _closed(url)


def _closed(url: list[str]) -> list[str]:
    if not any(isinstance(piece, Placed) for piece in url):
        return url
    # The template's own closing marks, as in _{{ link }}_, are not part of the address.
    last = url[-1] if isinstance(url[-1], Placed) else url[-1].rstrip("_~\\.,;:!?")
    return [Placed(url_of([*url[:-1], last])), url[-1][len(last) :]]


def _encoded(value: Placed, before: str, following: str) -> str:
    text = value.replace(", ", ",") if isinstance(value, Listed) else value
    if in_host := _IN_HOST.fullmatch(before):
        host = in_host[1]
        is_open = not host or host[-1] in ".-:" or ("." not in host and following.startswith("."))
        if is_open and _HOST.fullmatch(text):
            return text
        if is_open or text[:1] not in ("", "/"):
            raise Unusable(f"{quoted(text)} cannot follow {quoted(before)}: it would change the host.")
    return text if isinstance(value, Encoded) else quote(text, safe="/:,@")


def _climbs(url: str) -> int:
    return len(_CLIMB.findall(re.split("[?#]", url.strip())[0]))
