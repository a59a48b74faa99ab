"""The settings that any request may give in passing: a heads-up, a late limit, and replacing the last post."""

import re
from functools import cache

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.extras import BEFORE, EARLIER_POST, HEADS_UP, LENGTH, LENGTH_FIRST
from whenbot.schedules.clauses.quoting import any_spaces, shown, spaced
from whenbot.timing import Head, read_head

WITH_TOOLS = ("prompt", "routine", "flow")

# A second length or a clock time after a heads-up would be taken for part of the schedule's own time.
_EARLY = rf"(?: {BEFORE})?+(?!,? (?:and )?{LENGTH}| at (?:[0-9]|noon))"
_WORDINGS = (
    rf"(?:(?P<plain>with (?:an? )?(?:{LENGTH_FIRST}|{HEADS_UP} (?:of )?(?>{LENGTH})){_EARLY}"
    rf"|(?:with an? )?late limit(?::| of)? {LENGTH}|with an? {LENGTH} late limit)"
    rf"|(?P<terse>(?:an? )?{HEADS_UP}:? (?>{LENGTH}){_EARLY}|replace {EARLIER_POST}(?: (?:each|every) time)?)"
    rf"|(?P<replacing>replacing {EARLIER_POST}(?: (?:each|every) time)?)"
    rf"|(?P<default>(?:with no|no|without(?: a)?) {HEADS_UP}|keep(?:ing)? (?:the )?previous posts)"
    rf"|(?P<vague>with (?:[\w'’-]{{1,20}} ){{0,4}}(?:{HEADS_UP}|late limit)))(?![\w'’-])"
)
# Without its groups, for use inside other patterns.
ASIDE = any_spaces(re.sub(r"\(\?P<\w+>", "(?:", _WORDINGS))
_HINT = spaced(rf"[,;(] ?(?:[\w;-]{{1,20}} ){{0,3}}(?:{HEADS_UP}|late limit)\b")
_LINK = re.compile(r"(?:[,;(]|[-–—](?=\s))?\s*(?:\band\s+)?$", re.IGNORECASE)
_BETWEEN = re.compile(r"[,;]?\s*(?:and\s+)?", re.IGNORECASE)
_COMMA = re.compile(r",\s*(?:and\s+)?$", re.IGNORECASE)
_SETTINGS_OWN_WORDS = spaced(r"heads-up .*|replace (?:previous|its \w+)(?: post)?")
_LONGEST_TAIL = 600
_MOST = 6
_EXAMPLE = '`remind #eng Fridays at 8pm "Doors open", with a heads-up an hour before`'


@cache
def an_aside() -> re.Pattern[str]:
    return spaced(rf"\b{_WORDINGS}")


def is_marked(aside: str) -> bool:
    """Whether its words could not also begin a text, as "heads up 10 minutes" and "replace the last post" could."""
    match = an_aside().fullmatch(aside)
    return bool(match and match.lastgroup in ("plain", "replacing"))


def take_last_asides(request: str) -> tuple[str, list[str]]:
    """Those that follow the text."""
    if not any(words.search(request[-_LONGEST_TAIL:]) for words in (an_aside(), _HINT)):
        return request, []
    request = request.rstrip()
    head = read_head(request)
    if end := head.quotation_end:
        # In `that "v2" replace the old one` the sentence goes on.
        said = request[head.end :].lower().startswith(("that", ":"))
        if said and (match := an_aside().match(request, end + 1)) and match[0].lower().startswith("replac"):
            raise _unread(request[end:])
        if taken := _after_a_quotation(request, end):
            return taken
        if (hint := _HINT.search(request, end)) and _is_frame(request[end : hint.start()]):
            raise _unread(request[end:])
    return _after_a_comma(request, head)


def unclear(words: str) -> BadInput:
    return BadInput(
        f"I can't tell whether {shown(words)} is a setting or part of the text. Put the text in quotes: {_EXAMPLE}."
    )


def _unread(tail: str) -> BadInput:
    return BadInput(
        f"I can't tell what {shown(tail.lstrip(', '))} asks for. This works: {_EXAMPLE}. "
        "If it is part of the text, put all of that in quotes."
    )


def _after_a_quotation(request: str, end: int) -> tuple[str, list[str]] | None:
    """Among them may be the time and the target, but no other words."""
    tail, kept = request[end:], ""
    asides: list[str] = []
    while len(asides) < _MOST and (match := an_aside().search(tail, 0, _LONGEST_TAIL)):
        link = _LINK.search(tail, max(match.start() - 20, 0), match.start())
        kept += tail[: link.start() if link else match.start()]
        asides.append(match[0])
        if not _is_frame(kept):
            return None
        tail = tail[match.end() :]
        tail = tail[1:] if tail.startswith(")") and kept.count("(") <= kept.count(")") else tail
    if not asides:
        return None
    if not _is_frame(kept + tail):
        if asides[0].lower().startswith(("with", "late")) or not tail.startswith(" "):
            raise _unread(request[end:])
        return None
    return request[:end] + (kept + tail).rstrip(".!, "), asides


def _is_frame(words: str) -> bool:
    words = words.strip().rstrip(".!, ")
    head = read_head(words)
    return head.end >= len(words) and not head.has_verb


def _after_a_comma(request: str, head: Head) -> tuple[str, list[str]]:
    matches = list(an_aside().finditer(request, max(len(request) - _LONGEST_TAIL, head.end)))
    end = len(request) - request.endswith((".", "!"))
    run: list[re.Match[str]] = []
    taken: tuple[str, list[re.Match[str]]] = request, []
    for match in reversed(matches[-_MOST:]):
        if not _BETWEEN.fullmatch(request, match.end(), end) or match.lastgroup in ("vague", "default"):
            break
        run, end = [match, *run], match.start()
        if comma := _COMMA.search(request, max(end - 20, head.end), end):
            taken = request[: comma.start()].rstrip(), run
    if run and run[-1]["plain"] and not taken[1] and not head.timed:  # "to call Jo at 5pm with a heads-up…"
        raise unclear(run[-1][0])
    for match in taken[1]:
        # An errand may well end "…, replacing the old post".
        if not (match["plain"] or head.kind in WITH_TOOLS or _SETTINGS_OWN_WORDS.fullmatch(match[0])):
            raise unclear(match[0])
    return taken[0], [match[0] for match in taken[1]]
