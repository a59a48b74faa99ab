"""Findings as Markdown, in which what was fetched stays text."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from whenbot.cards.wording import plural
from whenbot.tools.gates.verdicts import FINDINGS, Sighting

_LINE = 400  # characters on how things stand
_COUNT = 60  # characters kept free for a fence and for "And 3 more items."
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*\[\]<>~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# Both platforms make links and mentions of such words, however they are escaped, unless they are code.
_LIVE = re.compile(r"://|\w\.[^\W\d]{2}|@\w|<[@#!]|<\w+:")
_NOT_IN_URL = re.compile(r"[\x00-\x20\x7f-\xa0\s<>\[\]`*|\\\"]")


def report(news: Sequence[Sighting]) -> str:
    sections: list[str] = []
    room = FINDINGS
    for position, sighting in enumerate(news):
        waiting = len(news) - position
        if sections and len(sighting.summary) + _COUNT > room:
            sections.append(f"And news from {waiting:,} more.")
            break
        sections.append(_section(sighting, room // waiting))
        room -= len(sections[-1]) + 2
    return "\n\n".join(sections)


def one_line(sightings: Sequence[Sighting]) -> str:
    return _clipped(" ".join(one.summary for one in sightings), _LINE)


def literal(text: str, limit: int = 300) -> str:
    """To stand inside a line, not at its start."""
    words = _CONTROL.sub(" ", _clipped(text, limit)).split()
    return " ".join(f"`{word.replace('`', 'ˋ')}`" if _LIVE.search(word) else _escaped(word) for word in words)


def address(url: str) -> str:
    """Bare, so that it shows where it leads."""
    return _escaped(_NOT_IN_URL.sub(lambda found: quote(found[0], safe=""), url))


def fenced(lines: Sequence[str], language: str) -> str:
    inside = "\n".join(_CONTROL.sub(" ", line) for line in lines).replace("```", "ˋˋˋ")
    return f"```{language}\n{inside}\n```"


def _clipped(text: str, limit: int) -> str:
    text = " ".join(text[: limit * 4].split())
    return text if len(text) <= limit else f"{text[: limit - 1].rstrip()}…"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _section(sighting: Sighting, room: int) -> str:
    room -= len(sighting.summary) + _COUNT
    shown: list[str] = []
    for line in sighting.details:
        room -= len(line) + 1
        if room < 0:
            break
        shown.append(line)
    parts = [sighting.summary]
    if shown:
        parts.append(fenced(shown, "diff") if sighting.is_diff else "\n".join(shown))
    if left := len(sighting.details) - len(shown):
        parts.append(f"And {plural(left, f'more {sighting.noun}')}.")
    return "\n\n".join(parts)
