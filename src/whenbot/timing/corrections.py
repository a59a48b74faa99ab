"""The words around a change, as in "sorry, make it 9pm instead", and whether a text is a correction at all."""

import re
from contextlib import suppress
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.timing.frames import Frame, closing_quote, skip_gap
from whenbot.timing.grammar import parts
from whenbot.timing.grammar.parts import Found
from whenbot.timing.grammar.phrase import PHRASE_LIMIT

# In "make that one hour later" the "one" is a number.
_IT = r"(?:it|(?:that|this)(?:\s+one(?=\s+(?:to|at|for|on|in)\b))?)"
_OPENER = re.compile(
    rf"(?:(?P<moves>(?:move|shift|push)\s+{_IT})|(?P<verb>(?:make|change|reschedule|set|switch|do)\s+{_IT}"
    r"|i\s+meant?|(?:it|that)\s+should\s+(?:be|have\s+been))"
    r"|(?P<sends>(?:send|post|put)\s+(?:it|that))"
    r"|(?P<regret>actually|no|nope|nah|sorry|wh?oops|oops|correction|my\s+(?:bad|mistake)|scratch\s+that"
    r"|on\s+second\s+thoughts?|(?:wait|hang\s+on|hold\s+on)(?=[,.!…]|\s+(?:[-–—]|(?:no|actually|sorry|make|move)\b)))"
    r"|(?P<asks>(?:can|could|would|will)\s+(?:you|u|we)|(?:how|what)\s+about)"
    r"|wait|oh|ah|hm+|um+|ok|okay|please|pls|just|let['’]?s|better|rather)(?:[\s,.!:…]|[-–—](?=\s))++",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:[\s,.!?]|(?:(?P<instead>instead)|please|pls|thanks|thank\s+you|thx|sorry|actually|then)\b)*+", re.IGNORECASE
)
_THE_OLD = re.compile(r"\b(?:instead\s+of|rather\s+than|(?P<weak>not))\s+", re.IGNORECASE)
_SAY = re.compile(r"(?:to\s+)?(?:say|read)\s+(?=[\"“'‘])", re.IGNORECASE)
_MOST_OPENERS = 8
_SAYS_WHEN = (
    *(parts.Clock, parts.DayPart, parts.Stamp, parts.Shift, parts.Every, parts.CronLine, parts.Period),
    *(parts.RelativeDay, parts.Weekdays, parts.Date, parts.Feast, parts.Picks, parts.Edge),
)


class Wrapped(NamedTuple):
    change: str  # without the words around it
    cues: frozenset[str]  # the kinds of word that were there


def unwrapped(text: str) -> Wrapped:
    text, at, cues = text.strip(), 0, set()
    for _ in range(_MOST_OPENERS):
        if not (opener := _OPENER.match(text, at)):
            break
        cues.add(opener.lastgroup or "")
        # After a verb, a colon opens the new text.
        colon = opener[0].find(":") if opener["verb"] or opener["sends"] else -1
        at = opener.end() if colon < 0 else at + colon
    at = say.end() if (say := _SAY.match(text, at)) else at
    change = text[at:]
    if new := _without_the_old(change):
        return Wrapped(new, frozenset((*cues, "instead")))
    return Wrapped(change, frozenset(cues))


def is_closing(rest: str) -> bool:
    return bool(_CLOSING.fullmatch(rest))


def is_correction(text: str) -> bool:
    """Whether the text does nothing but give a new time, place or quoted text for what was just scheduled."""
    change, cues = unwrapped(text)
    frame, end = _scanned(change)
    close = closing_quote(change, end)
    if not (closing := _CLOSING.fullmatch(change, end if close is None else close + 1)):
        return False
    says_when = any(isinstance(each.part, _SAYS_WHEN) or each.text.endswith("earlier") for each in frame.found)
    if not (frame.target or close or says_when):
        return False
    if not cues.isdisjoint(("verb", "moves")) or {"sends", "regret"} <= cues:
        return True
    if "?" in closing[0] and "asks" not in cues:
        return False
    if close and (frame.found or frame.target):  # it may be a new request
        return False
    if "instead" in cues or "instead" in closing[0].lower():
        return True
    # "Sorry @sam" is an apology.
    addressed = not frame.found and change.lower().startswith(("@", "<@", "me", "us", "for"))
    return "regret" in cues and not addressed and not any(map(_is_small_talk, frame.found))


def _is_small_talk(found: Found) -> bool:
    """As in "wait, one second", "no one" and "sorry, not today"."""
    match found.part:
        case parts.Shift(bare=True) | parts.Now():
            return True
        case parts.Shift():
            return not any(map(str.isdigit, found.text)) and found.text.lower().endswith(("sec", "second", "minute"))
        case parts.Clock(bare=True):
            return found.text.isalpha()
    return False


def _scanned(change: str) -> tuple[Frame, int]:
    frame, end = Frame(change, wants_verb=False), 0
    with suppress(BadInput):  # reading the change reports it
        end = frame.scan(0)
    return frame, end


def _without_the_old(change: str) -> str | None:
    """The new half of "9pm, not 9am" or "#eng instead of #ops"."""
    if len(change) > PHRASE_LIMIT or not (link := _THE_OLD.search(change)):
        return None
    halves = (change[: link.start()].rstrip(" ,"), change[link.end() :])
    (new, new_end), (old, old_end) = map(_scanned, halves)
    if skip_gap(halves[0], new_end) < len(halves[0]) or not is_closing(halves[1][old_end:]):
        return None
    if not (new.found or new.target) or not (old.found or old.target):
        return None
    if link["weak"]:
        # In "weekdays, not Friday" the second half is an exception.
        repeats = any(isinstance(each.part, parts.Every) or getattr(each.part, "plural", False) for each in new.found)
        clocks = bool(old.found) and all(isinstance(each.part, parts.Clock) for each in (*old.found, *new.found))
        if not clocks and (repeats or bool(old.found) != bool(new.found)):
            return None
    return halves[0]
