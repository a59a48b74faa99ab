"""Reads a whole request: what kind, when, where and what."""

import re
from dataclasses import dataclass
from typing import Literal

from whenbot.config.errors import BadInput
from whenbot.timing import zones
from whenbot.timing.frames import Frame, closing_quote, skip_gap, unquoted
from whenbot.timing.grammar.parts import Clock, Except, Months, Zone
from whenbot.timing.grammar.tokens import Cursor, Kind
from whenbot.timing.grammar.vocabulary import ADVERBS, TIME_WORDS
from whenbot.timing.phrases import not_understood
from whenbot.timing.questions import Ambiguous, Choice, NotUnderstood, Question, UnreadableTime, Viewpoint, shorten
from whenbot.timing.resolver.reading import refuse_faults
from whenbot.timing.resolver.resolve import other_readings, resolve
from whenbot.timing.rules import Rule
from whenbot.timing.splits import Split, split
from whenbot.timing.suggestions import with_nearest

ScheduleKind = Literal["message", "prompt", "routine", "flow"]

_KINDS: dict[str | None, ScheduleKind] = {"remind": "message", "prompt": "prompt", "routine": "routine", "flow": "flow"}
_NUDGES = ("ping", "nudge", "poke")
_DASHES = (" -", "–", "—")
_NOT_TO = re.compile(r"(?:not|never) to\s", re.IGNORECASE)
_EXAMPLE = "Try “remind me tomorrow at 9am to call home”."
# A colon that opens an emoji code belongs to the text.
_JOINER = re.compile(
    r"(?:(?P<word>to|that|saying|about|of|with (?:the )?(?:message|text))(?::|(?=[\s\"“]|$))"
    r"|(?<=\S):|:(?![\w+-]+:))\s*",
    re.IGNORECASE,
)
# A word or two and then a joining word, as in "tomorrow lunchtime to call home". "Go to the gym" is plainly text.
_BEFORE_JOINER = re.compile(
    r"(?!(?:go|get|head|talk|speak|reply|respond|write|listen|take|walk|check|remember|need|time|back)\s)"
    r"(?:[^\s\"“:]+\s+){0,2}?[^\s\"“:]+(?=\s+(?:to|that|saying)\s|\s+[\"“]|:\s)",
    re.IGNORECASE,
)
_UNKNOWN_ZONE = re.compile(r"(?:[A-Z][\w-]* ){1,3}time\b|[A-Z]{2,3}T(?=[:,]|\s+(?:to|that|saying|[\"“]))")


@dataclass(frozen=True, slots=True)
class Request:
    kind: ScheduleKind | None  # None if the person must be asked; `text` is then the whole instruction
    rule: Rule
    target: str | None
    text: str
    # Read the same text again with one of these answers in `Viewpoint.answers` for another likely reading.
    instead: tuple[Choice, ...] = ()
    also: tuple[str, ...] = ()  # the targets after the first


@dataclass(frozen=True, slots=True)
class Head:
    """The verb, time and targets that open a request."""

    kind: ScheduleKind | None  # as far as the verb says
    end: int  # where the next word begins
    closed: bool  # a colon, quote, dash or joining word shows that the text begins there
    has_verb: bool
    quotation_end: int | None = None  # just past the closing mark, if the text opens with a quotation
    timed: bool = False


def read_head(text: str) -> Head:
    frame = Frame(text)
    end = frame.scan_opening()
    joiner = _JOINER.match(text, end)
    close = closing_quote(text, joiner.end() if joiner else end)
    marked = joiner or close or text[:end].rstrip().endswith(_DASHES)
    return Head(_KINDS.get(frame.verb), end, bool(marked), bool(frame.verb), close and close + 1, bool(frame.found))


def read_request(text: str, viewpoint: Viewpoint) -> Request | Question:
    try:
        return _read(text.strip(), viewpoint)
    except Ambiguous as ambiguous:
        return ambiguous.question


def _read(source: str, viewpoint: Viewpoint) -> Request:
    frame = Frame(source)
    start = frame.scan_opening()
    joiner = _JOINER.match(source, start) if start else None
    joined = (joiner["word"] or ":").lower() if joiner else ""
    if joiner:
        start = joiner.end()
    dashed = bool(frame.found and frame.verb) and source[:start].rstrip().endswith(_DASHES)
    exact = joined not in ("", "to", "about", "of")
    closed = exact and bool(frame.found)
    text = _quotation(frame, start, closed and not _frame_goes_on(frame, start, joined))
    quoted, end = text is not None, len(source)
    if text is None:
        cut = Split(frame.found, end)
        if not (joiner or (dashed and not _opens_like_a_time(source, start))) and not _NOT_TO.match(source, start):
            _check_opening(frame, start)
        if not closed:
            cut = split(source, start, frame.found, viewpoint, statement=exact)
            frame.found, end = list(cut.found), cut.end
        text = unquoted(cut.text(source, start))

    kind = "message" if frame.verb in _NUDGES and joined == "to" else _KINDS.get(frame.verb)
    if not kind and ((quoted and joined != "to") or (exact and (frame.verb or joined != ":"))):
        kind = "message"
    if not frame.found:
        raise NotUnderstood(f"I can't find a time in that. {_EXAMPLE}")
    if not text.strip():
        raise BadInput(f"That says when, but not what. {_EXAMPLE}")
    if not kind and frame.verb:
        text = _instruction(frame, end)
    try:
        rule = resolve(frame.found, viewpoint)
    except UnreadableTime as refusal:
        raise with_nearest(
            refusal, " ".join(source[each.start : each.end] for each in frame.found), viewpoint
        ) from None
    return Request(kind, rule, frame.target, text, other_readings(frame.found, viewpoint, rule), frame.targets[1:])


def _frame_goes_on(frame: Frame, start: int, joined: str) -> bool:
    """After a joining word all is text, but in `saying "Hi" in #eng except Fridays` the quotes show its end."""
    source, close = frame.source, closing_quote(frame.source, start)
    if close is None or joined == "that" or not frame.verb:
        return False
    after = Frame(source, wants_verb=False)
    try:
        if source[after.scan(close + 1) :].strip(".!? "):
            return False
    except BadInput:
        return False
    limited = any(isinstance(each.part, Except) for each in after.found)
    if joined != ":":
        return limited or bool(after.target and not frame.target)
    if limited:
        raise BadInput(
            f"I can't tell whether “{shorten(source[close + 1 :].lstrip(', '))}” is part of the text. "
            "If it is, put the whole text in quotes. If not, leave out the colon."
        )
    return False


def _quotation(frame: Frame, start: int, closed: bool) -> str | None:
    """The quoted text at `start`, once any time and target after it are in the frame."""
    source = frame.source
    close = closing_quote(source, start)
    if close is None:
        return None
    if close == len(source) - 1:
        text = unquoted(source[start:])
        return text if len(text) < len(source) - start else None
    if closed:
        return None
    after = Frame(source, False, frame.verb, frame.verb_start, frame.targets, list(frame.found))
    end = after.scan(close + 1)
    if source[end:].strip(".!? "):
        # `"Dune" is on tonight` is one text, but in `"Hi" at 9ish or so` the time went wrong.
        went_wrong = len(after.found) > len(frame.found) or _opens_like_a_time(source, end)
        if frame.verb and (went_wrong or frame.verb not in _KINDS):
            raise not_understood(source[end:])
        return None
    frame.targets, frame.found = after.targets, after.found
    return source[start + 1 : close]


def _opens_like_a_time(source: str, start: int) -> bool:
    token = Cursor(source, start, min(start + 40, len(source))).token
    return token.word in TIME_WORDS or token.kind in (Kind.DIGITS, Kind.ORDINAL) or token.glued


def _check_opening(frame: Frame, start: int) -> None:
    """With no joining word or quote to mark the text, refuses what looks like the rest of a time or a target."""
    source = frame.source
    if start == len(source):
        return
    stray = _BEFORE_JOINER.match(source, start, start + 80)
    if frame.verb == "remind" and not frame.target and not frame.found and not _opens_like_a_time(source, start):
        name = shorten(source[start : start + 80].split()[0])
        raise NotUnderstood(f"I don't know who “{name}” is. Use me, here, a #channel or an @name. {_EXAMPLE}")
    if not frame.found and frame.verb not in _KINDS:
        return
    refuse_faults(frame.found)  # a fault among the parts is the better explanation
    glued = bool(frame.found) and frame.found[-1].end == start and source[start] != "."
    if frame.time_last and (zone := _UNKNOWN_ZONE.match(source, start, start + 80)):
        raise UnreadableTime(zones.unknown_zone(zone[0].removesuffix(" time")))
    if glued or _opens_like_a_time(source, start):
        raise not_understood(stray[0] if stray else source[start : start + 80])
    doubtful = _may_be_text(frame)
    if stray and frame.verb in _KINDS and (frame.verb == "remind" or source.startswith(":", stray.end())):
        doubtful = stray[0]
    if doubtful:
        raise NotUnderstood(
            f"I can't tell whether “{shorten(doubtful)}” is part of the time or of the text. "
            'Put the text in quotes, like: remind me tomorrow at 9am "call home".'
        )


def _may_be_text(frame: Frame) -> str | None:
    """The last words of the time, if the text could begin with them: "at 5pm Paris trip", "Friday weekly report"."""
    if not frame.time_last or len(frame.found) == 1 or frame.found[-1].links:
        return None
    last = frame.found[-1]
    match last.part:
        case Zone(bare=True) | Clock(bare=True) | Months():
            return last.text
    return last.text if frame.verb == "remind" and last.text.lower() in ADVERBS else None


def _instruction(frame: Frame, end: int) -> str:
    """Everything from the verb on, without the time."""
    pieces, at = [], frame.verb_start
    for each in frame.found:
        if at <= each.start < end:
            pieces.append(frame.source[at : each.start].strip())
            at = skip_gap(frame.source, each.end)
    return " ".join(piece for piece in (*pieces, frame.source[at:end].strip()) if piece)
