"""Reads the words around a request's text: its verb, its target and its time, in any order."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.timing.grammar.parts import CronLine, DayPart, Every, Found, Weekdays
from whenbot.timing.grammar.phrase import PHRASE_LIMIT, read_parts
from whenbot.timing.grammar.tokens import Cursor
from whenbot.timing.phrases import TOO_LONG
from whenbot.timing.questions import UnreadableTime, shorten
from whenbot.timing.targets import Named, named_at

_GAP = re.compile(r"(?:[\s,]|[-–—](?=\s))*")
_COURTESY = re.compile(r"(?:please|pls|plz|kindly|hey|(?:can|could|would|will) (?:you|u))\b(?![-'’])", re.IGNORECASE)
_GREETING = re.compile(r"(?:hi|ok|okay|also|oh|i(?: want| need|['’]d like| would like) you to)(?=[\s,])", re.IGNORECASE)
_VERB = re.compile(
    r"(?:(?:set|create|add|make|schedule|send(?: (?P<whom>me|us))?) (?:up )?an? (?P<noun>reminder|prompt|routine|flow)"
    r"|(?:(?:set|new|add|create) )?(?P<bare>reminder)"
    r"|(?P<verb>remind|prompt|routine|flow)"
    r"|(?P<sender>send|post|say|tell|schedule|ping|nudge|poke|notify|announce|message|dm)"
    r"(?: (?:an?|this|the following) message| (?:this|the following)(?=\s*[:\"“]|\s+(?:in|into|to|on|at|for|here"
    r"|every|each|daily|today|tonight|tomorrow|next)\b))?)(?=[\s:,\"“]|$)",
    re.IGNORECASE,
)
_SALUTATION = re.compile(
    r"(?:(?:h(?:i|iya|ey|ello)(?: there)?|good (?:morning|afternoon|evening)|thanks|thank you|ok|okay)[\s,.!]+){1,3}",
    re.IGNORECASE,
)
_AFTER_A_LIST = re.compile(
    r"[\s,]*+(?:[:\"“'‘]|[-–—]\s|(?:that|saying|with (?:the )?(?:message|text))\b|$|(?P<weak>to|about|of)\b)",
    re.IGNORECASE,
)
_FRAME_GOES_ON = re.compile(r"[:\"“'‘]|(?:to|that|saying|and)\b|$", re.IGNORECASE)
_CLOSERS = {'"': '"”', "“": '”"', "”": "”", "„": "“”", "«": "»", "'": "'’", "‘": "’'"}
# Enough for a verb, a target and a time in a few pieces, with courtesies.
_MOST_PIECES = 12


@dataclass(slots=True)
class Frame:
    source: str
    wants_verb: bool = True
    verb: str | None = None
    verb_start: int = 0
    targets: tuple[str, ...] = ()
    found: list[Found] = field(default_factory=list)
    time_last: bool = False  # the latest piece read was a time

    @property
    def target(self) -> str | None:
        return self.targets[0] if self.targets else None

    def scan_opening(self) -> int:
        """Scans from the start. "Good morning" is a greeting if a verb follows, and otherwise may be the text."""
        if salutation := _SALUTATION.match(self.source):
            probe = Frame(self.source)
            probe.scan(salutation.end())
            if probe.verb:
                return self.scan(salutation.end())
        return self.scan(0)

    def scan(self, at: int) -> int:
        """Reads pieces from `at` for as long as there are any, and returns where the next word begins."""
        for _ in range(_MOST_PIECES):
            at = skip_gap(self.source, at)
            timed = len(self.found)
            end = self._verb(at) or self._time(at) or self._target(at) or self._courtesy(at)
            if not end:
                return at
            at, self.time_last = end, len(self.found) > timed
        return skip_gap(self.source, at)

    def _courtesy(self, at: int) -> int | None:
        opening = not (self.verb or self.found or self.target)
        match = _COURTESY.match(self.source, at)
        if opening and self.wants_verb and not match:
            match = _GREETING.match(self.source, at)
        return match.end() if match else None

    def _verb(self, at: int) -> int | None:
        if self.verb or not self.wants_verb:
            return None
        # "Thursday 4pm: remind #product to…". After a colon, any other verb may be part of an instruction.
        colon = self.source.startswith(":", at) and bool(self.found) and not self.target
        match = _VERB.match(self.source, skip_gap(self.source, at + 1) if colon else at)
        if not match:
            return None
        word = (match["noun"] or match["bare"] or match["verb"] or match["sender"]).lower()
        self.verb, self.verb_start = "remind" if word == "reminder" else word, match.start()
        if match["whom"]:
            self._aim(match["whom"].lower().replace("us", "here"))
        return match.end()

    def _time(self, at: int) -> int | None:
        if self.source.startswith(("#", ":", '"', "“"), at):
            return None
        limit = min(at + PHRASE_LIMIT + 30, len(self.source))
        cursor = Cursor(self.source, at, limit)
        found = read_parts(cursor)
        if not found and (cursor.take("for") or (not self.wants_verb and cursor.take("to"))):
            found = read_parts(cursor)
        if not found:
            return None
        self.found += found
        if sum(each.end - each.start for each in self.found) > PHRASE_LIMIT:
            raise UnreadableTime(TOO_LONG)
        return found[-1].end

    def _target(self, at: int) -> int | None:
        listed = named_at(self.source, at)
        if not listed:
            return None
        first, end = listed[0], listed[-1].end
        after_verb = bool(self.verb) and not self.found and not self.target
        if first.is_url and not (after_verb or (first.link and not self.target)):
            return None
        if self.time_last and not first.link and (self.target or not self._more_frame(end)):
            return None  # "prompt daily at 9am #bugs summary": the text has begun
        if first.platform_before and self.target and not first.link:
            return None  # "remind me Slack #general is read-only at 5pm"
        if listed[-1].platform_after and not self._is_piece_or_mark(end):
            raise BadInput(
                f"I can't tell whether “{listed[-1].platform_after.title()}” is part of the place or of the text. "
                "Put the text in quotes or after a colon."
            )
        places = tuple(dict.fromkeys(each.place for each in listed))
        if len(places) > 1 and not self._is_list(listed):
            raise _two_places(*places[:2])
        self._aim(*places)
        return end

    def _is_list(self, listed: list[Named]) -> bool:
        """Whether all are targets. In "in #leads, #bugs summary" the second may begin the text."""
        if not self.wants_verb:
            return True
        if (listed[0].link or self.verb == "remind") and not any(each.after_comma for each in listed):
            return True
        if following := _AFTER_A_LIST.match(self.source, listed[-1].end):
            # "At 9am remind #eng, @sam to bring cake" reads either way.
            return not (following["weak"] and self.found and listed[-1].after_comma)
        return self._verb_or_time_follows(listed[-1].end)

    def _is_piece_or_mark(self, at: int) -> bool:
        if self._more_frame(at) or _AFTER_A_LIST.match(self.source, at) or self.source.startswith((",", "."), at):
            return True
        return self._verb_or_time_follows(at)

    def _verb_or_time_follows(self, at: int) -> bool:
        at, probe = skip_gap(self.source, at), Frame(self.source, verb=self.verb)
        return bool(probe._verb(at) or probe._time(at))

    def _more_frame(self, at: int) -> bool:
        return not self.wants_verb or bool(_FRAME_GOES_ON.match(self.source, skip_gap(self.source, at)))

    def _aim(self, *places: str) -> None:
        if not self.targets:
            self.targets = places
        elif others := [place for place in places if place not in self.targets]:
            raise _two_places(self.targets[0], others[0])


class Time(NamedTuple):
    end: int
    repeats: bool


def time_at(text: str, at: int) -> Time | None:
    """The words of a time, if one begins at `at`."""
    frame = Frame(text)
    if not (end := frame._time(at)):
        return None
    parts = [each.part for each in frame.found]
    plural = any(isinstance(part, Weekdays | DayPart) and part.plural for part in parts)
    return Time(end, plural or any(isinstance(part, Every | CronLine) for part in parts))


def _two_places(first: str, second: str) -> BadInput:
    both = f"{shorten(first)} and {shorten(second)}"
    return BadInput(
        f"That names two places, {both}, and I can't tell whether to post to both. "
        f"If so, list them together and put the text in quotes or after a colon, like “to {both}: …”."
    )


def skip_gap(text: str, at: int) -> int:
    match = _GAP.match(text, at)
    return match.end() if match else at


def closing_quote(text: str, at: int) -> int | None:
    """Where a quotation that opens at `at` closes. The last mark wins, so that inner quotes stay in the text."""
    closers = _CLOSERS.get(text[at : at + 1], "")
    end = max((text.rfind(closer, at + 1) for closer in closers), default=-1)
    return end if end > at and not (text[at] in "'‘" and text[end + 1 : end + 2].isalnum()) else None


def unquoted(text: str) -> str:
    text = text.strip()
    if closing_quote(text, 0) != len(text) - 1:
        return text
    # In `"Dune" or "Emma"` the outer marks are not a pair: the first inner one closes.
    inner = text[1:-1]
    first = min((index for mark in (text[0], text[-1]) if (index := inner.find(mark)) > 0), default=0)
    closes = first and not inner[first - 1].isspace() and inner[first + 1 : first + 2] in (" ", ",")
    return text if closes and text[0] not in "'‘" and inner.count(text[0]) > (text[0] == text[-1]) else inner
