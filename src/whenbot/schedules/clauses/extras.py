"""A schedule's description, its heads-up, the line above its results, and whether a post replaces the last."""

import re

from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.platforms.posts import ABOVE_LIMIT
from whenbot.schedules import limits
from whenbot.schedules.clauses.quoting import is_quoted, masked, quoted, spaced, unquoted
from whenbot.schedules.clauses.values import NOTHING, plain, read_switch
from whenbot.schedules.late import read_length, write_length
from whenbot.timing import CARDINALS

_SHORTEST_HEADS_UP, _LONGEST_HEADS_UP = 60, 30 * 86_400

_SPELLED = "|".join(sorted(CARDINALS, key=len, reverse=True))
_NUMBER = (
    rf"(?:[0-9]{{1,9}}(?:\.[0-9]{{1,9}})?(?: |-|)|(?:(?:{_SPELLED})(?:(?: |-)(?:{_SPELLED}))?(?: and a half)?"
    r"|(?:a )?half(?: an?)?|(?:a )?quarter(?: of)?(?: an)?|a couple(?: of)?|an?|the)(?: |-))"
)
_TERM = rf"{_NUMBER}(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|months?|[smhdw])(?![a-z])"
LENGTH = rf"{_TERM}(?:(?: and | |){_TERM}){{0,3}}(?: and a half)?"
HEADS_UP = r"heads?(?: |-|)up"
LENGTH_FIRST = rf"{LENGTH}(?:['’]s?)? {HEADS_UP}"
BEFORE = r"(?:before(?:hand| (?:it|each(?: one| post| time)?))?|ahead(?: of time)?|earlier|early|prior|in advance)"
EARLIER_POST = r"(?:(?:the|its|my) )?(?:previous|last|old|earlier|prior)(?: (?:post|message|one|result)s?)?"

_WITH_A_LENGTH = (
    rf"(?:(?:with|add) )?(?:an? (?={HEADS_UP}))?(?:{HEADS_UP}:? )?(?:(?:of|to) )?(?:an? (?={LENGTH_FIRST}))?"
    rf"(?P<length>{LENGTH})(?:(?:['’]s?)? {HEADS_UP})?(?: {BEFORE})?"
)
_EARLIER_POST = spaced(rf"(?:{EARLIER_POST}(?: (?:each|every) time)?)?:? ?")
_WITH_IT_ABOVE = spaced(r'with (?P<line>"_*") above(?: (?:it|them|(?:each|every|the) (?:post|result)s?))?')
_OWN_WORDS = spaced(
    r"(?:^|[;,\n]) ?(?:and )?(?:(?:(?:set|change) (?:the |its )?)?(?:above|description)(?: to| is|:)? ?"
    r'|with (?="_*" above\b))(?P<words>"_*")'
)


def read_heads_up(written: str) -> int:
    """In seconds. Nothing, or `none`, is 0."""
    words = plain(written).rstrip(".")
    if not words or words in NOTHING or re.fullmatch(rf"0|no {HEADS_UP}", words):
        return 0
    match = spaced(_WITH_A_LENGTH).fullmatch(words)
    if match and spaced(rf"{_TERM} and {_TERM}").search(words):
        raise BadInput("A schedule has one heads-up. Give one length of time, like 90 minutes.")
    seconds = match and read_length(match["length"].replace("the ", "a "))
    if not seconds or not _SHORTEST_HEADS_UP <= seconds <= _LONGEST_HEADS_UP:
        raise BadInput("A heads-up comes from 1 minute to 30 days before. Say how long, like 10 minutes.")
    return seconds


def read_description(written: str) -> str:
    if not is_quoted(written) and '"' in written:
        raise BadInput("Put all of the description in one pair of quotes.")
    return _own_words(written, "A description", limits.DESCRIPTION)


def read_above(written: str) -> str:
    if around := _WITH_IT_ABOVE.fullmatch(masked(written)):
        written = written[around.start("line") : around.end("line")]
    if not (is_quoted(written) or plain(written) in NOTHING or re.fullmatch(r"(?:<@_*> ?)+", masked(written))):
        raise BadInput("Put the line in quotes.")
    line = _own_words(written, "The line above", ABOVE_LIMIT)
    if line and line.splitlines() != [line]:
        raise BadInput("It has to be one line.")
    return line


def read_replaces(written: str) -> bool:
    if written.lower().startswith("keep"):
        if not _EARLIER_POST.fullmatch(plain(written).partition(" ")[2]):
            raise BadInput("It can only be on or off.")
        return False
    return read_switch(_EARLIER_POST.sub("", written, count=1), False)


def _own_words(written: str, what: str, limit: int) -> str:
    if not written:
        raise BadInput("It gives no words.")
    words = "" if plain(written) in NOTHING else unquoted(written)
    if len(words) > limit:
        raise BadInput(f"{what} can have {limit} characters, and that has {len(words):,}.")
    if UNSENDABLE.search(words):
        raise BadInput("It has a character that cannot be sent.")
    return words if words.strip() else ""


def with_own_words_kept(clauses: str) -> str:
    """Cleaning would take the label off a link, and straighten an apostrophe, in words that are shown as typed."""
    pieces, done = [], 0
    for match in _OWN_WORDS.finditer(masked(clauses)):
        start, end = match.span("words")
        inside = clauses[start + 1 : end - 1]
        pieces += [clauses[done:start], quoted(inside if clauses[start] in "'‘’" else unquoted(f'"{inside}"'))]
        done = end
    return "".join(pieces) + clauses[done:]


def write_extras(description: str, heads_up: int | None, above: str, replaces: bool) -> list[str]:
    """A clause for each that is set."""
    clauses = (
        description and f"description {quoted(description)}",
        heads_up and f"heads-up {write_length(heads_up)}",
        above and f"above {quoted(above)}",
        replaces and "replace previous",
    )
    return [clause for clause in clauses if isinstance(clause, str) and clause]
