"""Finds the places that a request names: one, or a list."""

import re
from itertools import pairwise
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.timing.grammar.vocabulary import KNOWN
from whenbot.timing.questions import shorten

_NAME = r"[^\s,:;\"“”<>#@!?()]*[^\s,:;\"“”<>#@!?().]"
_PLATFORM = "(?i:slack|discord)"
_TARGET = re.compile(
    r"(?:(?P<link>(?i:in|to|into|on|for))\s+)?"
    rf"(?:(?P<the>(?i:the|our)\s+)?(?P<before>{_PLATFORM})(?:['’]s)?\s+(?:(?i:channel|in|to)\s+)?(?=<?[#@]))?"
    r"(?:(?P<word>(?i:me|myself|us|(?:everyone\s+)?here|this\s+(?:thread|channel|chat)|the\s+channel))(?![\w'’-])"
    r"|(?P<address><[#@]!?[^\s<>|&][^\s<>|]*(?:\|[^<>\n]*)?>"
    rf"|(?:slack|discord|terminal):[#@]?{_NAME}|(?P<platform>[a-z]{{3,20}}):(?:[#@]{_NAME}|[A-Z]*[0-9][A-Z0-9/.]*(?!\S))"
    rf"|[#@]{_NAME})"
    r"|(?P<url><https://[^\s<>]+>|https://[^\s<>\"“]*[^\s<>\"“,:]))"
)
_PLATFORM_AFTER = re.compile(rf"\s+(?:(?i:on|in)\s+({_PLATFORM})(?![\w'’-]|[:.]\w|\s+<?[#@])|\(({_PLATFORM})\))")
_CHANNEL = re.compile(r"\s+channel\b", re.IGNORECASE)
_MENTION = re.compile(r"<(?P<sign>[#@])!?(?P<id>[^|>]+)(?:\|#?(?P<label>[^>]*))?>")
_SEPARATOR = re.compile(r"[\s,]*+(?P<conjunction>and(?:\s+also)?|&|\+)\s+|\s*+,\s*", re.IGNORECASE)


class Named(NamedTuple):
    place: str
    link: str  # the "in" or "to" before it
    is_url: bool
    after_comma: bool  # and after no "and"
    end: int
    platform_before: str = ""  # as in "Discord #news"
    platform_after: str = ""  # as in "#news on Discord"


def named_at(source: str, at: int) -> list[Named]:
    """The place at `at`, and those listed after it."""
    listed: list[Named] = []
    after_comma = False
    while (match := _TARGET.match(source, at)) and match["platform"] not in (*KNOWN, "saying", "that", "text"):
        place = match["address"] or match["url"] or ("me" if match["word"].lower() in ("me", "myself") else "here")
        before, after, end = (match["before"] or "").lower(), "", match.end()
        if match["the"] and (noun := _CHANNEL.match(source, end)):
            end = noun.end()
        if not before and place.startswith(("#", "@", "<#", "<@")) and (named := _PLATFORM_AFTER.match(source, end)):
            after, end = (named[1] or named[2]).lower(), named.end()
        place = _on_platform(place, before or after) if before or after else place
        listed.append(Named(place, (match["link"] or "").lower(), bool(match["url"]), after_comma, end, before, after))
        if not (separator := _SEPARATOR.match(source, end)):
            break
        at, after_comma = separator.end(), not separator["conjunction"]
    while listed and listed[-1].after_comma and _is_aside(listed[-1], listed[0]):
        listed.pop()
    _check_platforms(listed)
    return listed


def _on_platform(place: str, platform: str) -> str:
    if not (mention := _MENTION.fullmatch(place)):
        return f"{platform}:{place}"
    if _platform_of(place) == platform:
        return place
    # Slack turns "Discord #news" into a mention of its own #news, if it has one.
    if mention["sign"] == "#" and mention["label"]:
        return f"{platform}:#{mention['label']}"
    example = f"{platform}:#news" if mention["sign"] == "#" else {"slack": "slack:U0123"}.get(platform, "discord:@4567")
    raise BadInput(
        f"{shorten(place)} is not on {platform.title()}: it was picked from the list here. "
        f"Write it with no space, like `{example}`."
    )


def _platform_of(place: str) -> str:
    if mention := _MENTION.fullmatch(place):
        return "discord" if mention["id"].isdigit() else "slack"
    return place.partition(":")[0] if ":" in place else ""


def _check_platforms(listed: list[Named]) -> None:
    """In "#a and #b on Discord" the platform's name may be meant for both."""
    for one, other in pairwise(listed):
        for platform, plain in ((one.platform_before, other), (other.platform_after, one)):
            named = plain.platform_before or plain.platform_after or not plain.place.startswith(("#", "<#"))
            if platform and not named and _platform_of(plain.place) != platform:
                raise BadInput(
                    f"I can't tell whether {shorten(plain.place)} is on {platform.title()} too. "
                    "Say it for each, like “Slack #announcements and Discord #news”."
                )


def _is_aside(last: Named, first: Named) -> bool:
    """Commas also set words apart, as in "remind me, in #eng, at 5pm"."""
    return last.is_url or last.place == "here" or last.link not in ("", first.link)
