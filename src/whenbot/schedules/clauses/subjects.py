"""Finds the addresses or channels that a gate watches, in text that has been cleaned."""

import re
from urllib.parse import urlsplit

from whenbot.schedules.clauses.quoting import QUOTATION, spaced, without_marks
from whenbot.schedules.hosts import hosts_in

MOST_SUBJECTS = 10
_PUNCTUATION = ".,;:!?…'*"
_REST = r"(?:[/?#](?:(?![,;]https?://)[^\s<>`\"“”])*+)?"
_URL = re.compile(
    rf"(?:(?P<scheme>https?://)[^\s/?#<>`\"“”,;()]++|[\w-]++(?:\.[\w-]++)++(?!@)(?::[0-9]++)?){_REST}", re.IGNORECASE
)
_QUOTATION = re.compile(QUOTATION)
_CHANNEL = re.compile(
    r"<#[^\s<>|]++(?:\|[^<>\n]*+)?>|#(?![0-9]++(?![\w-]))[^\s,:;\"“”<>#@!?()`]*[^\s,:;\"“”<>#@!?()`.]"
    r"|(?:slack|discord|terminal):#?[\w-]++"
)
_SEPARATOR = spaced(r",? (?:and|or|&) |, ?| (?=https?://|<?#)")


def subjects_at(text: str, at: int) -> tuple[tuple[str, ...], int]:
    """Those listed at `at`, all of one kind, and where they end. It stops at one too many."""
    listed: list[str] = []
    end = at
    while len(listed) <= MOST_SUBJECTS and (found := _channel_at(text, at) or url_at(text, at)):
        if listed and is_url(found[0]) != is_url(listed[0]):
            break
        listed, end = [*listed, found[0]], found[1]
        if not (separator := _SEPARATOR.match(text, end)):
            break
        at = separator.end()
    return tuple(listed), end


def is_url(subject: str) -> bool:
    return subject.lower().startswith(("http://", "https://"))


def url_at(text: str, at: int) -> tuple[str, int] | None:
    if quotation := _QUOTATION.match(text, at):
        written, end = without_marks(quotation[0]).strip(), quotation.end()
        if not (is_url(written) or _URL.fullmatch(written)):
            return None
    elif match := _URL.match(text, at):
        written = _without_punctuation(match[0])
        end = at + len(written)
    else:
        return None
    if not (is_url(written) or hosts_in(written[:300])):
        return None
    url = written if is_url(written) else f"https://{written}"
    try:
        return (url, end) if urlsplit(url).hostname and not re.search(r"\s", url) else None
    except ValueError:
        return None


def _channel_at(text: str, at: int) -> tuple[str, int] | None:
    match = _CHANNEL.match(text, at)
    return (match[0], match.end()) if match else None


def _without_punctuation(url: str) -> str:
    """A closing bracket stays if the address opened it, as Wikipedia's do."""
    end, unopened = len(url), url.count(")") - url.count("(")
    while url[end - 1] in _PUNCTUATION or (url[end - 1] == ")" and unopened > 0):
        unopened -= url[end - 1] == ")"
        end -= 1
    return url[:end]
