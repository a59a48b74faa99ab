"""Finds the places that a request names: one, or a list."""

import re
from typing import NamedTuple

from whenbot.timing.grammar.vocabulary import KNOWN

_NAME = r"[^\s,:;\"“”<>#@!?()]*[^\s,:;\"“”<>#@!?().]"
_TARGET = re.compile(
    r"(?:(?P<link>(?i:in|to|into|on|for))\s+)?"
    r"(?:(?P<word>(?i:me|myself|us|(?:everyone\s+)?here|this\s+(?:thread|channel|chat)|the\s+channel))(?![\w'’-])"
    r"|(?P<address><[#@]!?[^\s<>|&][^\s<>|]*(?:\|[^<>\n]*)?>"
    rf"|(?:slack|discord|terminal):[#@]?{_NAME}|(?P<platform>[a-z]{{3,20}}):(?:[#@]{_NAME}|[A-Z]*[0-9][A-Z0-9/.]*(?!\S))"
    rf"|[#@]{_NAME})"
    r"|(?P<url><https://[^\s<>]+>|https://[^\s<>\"“]*[^\s<>\"“,:]))"
)
_SEPARATOR = re.compile(r"[\s,]*+(?P<conjunction>and(?:\s+also)?|&|\+)\s+|\s*+,\s*", re.IGNORECASE)


class Named(NamedTuple):
    place: str
    link: str  # the "in" or "to" before it
    is_url: bool
    after_comma: bool  # and after no "and"
    end: int


def named_at(source: str, at: int) -> list[Named]:
    """The place at `at`, and those listed after it."""
    listed: list[Named] = []
    after_comma = False
    while (match := _TARGET.match(source, at)) and match["platform"] not in (*KNOWN, "saying", "that", "text"):
        place = match["address"] or match["url"] or ("me" if match["word"].lower() in ("me", "myself") else "here")
        listed.append(Named(place, (match["link"] or "").lower(), bool(match["url"]), after_comma, match.end()))
        if not (separator := _SEPARATOR.match(source, match.end())):
            break
        at, after_comma = separator.end(), not separator["conjunction"]
    while listed and listed[-1].after_comma and _is_aside(listed[-1], listed[0]):
        listed.pop()
    return listed


def _is_aside(last: Named, first: Named) -> bool:
    """Commas also set words apart, as in "remind me, in #eng, at 5pm"."""
    return last.is_url or last.place == "here" or last.link not in ("", first.link)
