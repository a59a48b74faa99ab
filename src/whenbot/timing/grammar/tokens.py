"""Cuts text into words, numbers and marks, and steps through them."""

import re
from collections.abc import Callable, Container
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from whenbot.timing.grammar.idioms import IDIOMS
from whenbot.timing.grammar.parts import Found
from whenbot.timing.grammar.vocabulary import CARDINALS, MONTHS, ORDINALS, RELATIVE_DAYS, SYNONYMS, WEEKDAYS

T = TypeVar("T")


class Kind(Enum):
    WORD = auto()
    DIGITS = auto()
    SPELLED = auto()  # a number in words
    ORDINAL = auto()
    STAMP = auto()
    ZONE = auto()  # an IANA name, by its shape
    MARK = auto()
    END = auto()


NUMBERS = (Kind.DIGITS, Kind.SPELLED)


class Token(NamedTuple):
    kind: Kind
    word: str  # in lower case and in its usual spelling
    value: int
    start: int
    end: int
    glued: bool  # no space comes before it


_AREAS = (
    "africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|etc|us|canada|brazil|chile|mexico"
)
_TOKEN = re.compile(
    r"(?=\S)(?:(?P<STAMP><t:-?[0-9]+(?::[a-z])?>"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}(?:t[0-9]{2}(?::[0-9]{2}){0,2}|\ [0-9]{2}:[0-9]{2}(?::[0-9]{2}|(?=[z+])))"
    r"(?:\.[0-9]+)?(?:z\b|[+-][0-9]{2}(?::?[0-9]{2})?)?(?![0-9:]|\s*[ap]\.?m\b)"
    r"|\bp(?=t?[0-9])(?:[0-9]+[ymwd])*(?:t(?:[0-9]+[hms])+)?(?<=[ymwdhs])\b"
    r"|[0-9]{8}t[0-9]{4}(?:[0-9]{2})?(?:z\b|[+-][0-9]{4})?)"
    r"|(?P<ORDINAL>[0-9]+(?:st|nd|rd|th)(?![a-z])|[0-9]+\ (?:st|nd|rd|th)(?=\ of\b))"
    r"|(?P<DIGITS>(?!2(?:mor|mrw|nig|nit|day\b))[0-9]+)"
    rf"|(?P<ZONE>(?:{_AREAS})(?:/[a-z][a-z_]*(?:-[a-z_]+)*)+(?:(?<=gmt)[+-]?[0-9]+)?)"
    r"|(?P<WORD>[ap]\.\ ?m\b\.?|(?<=[0-9\ ])[ap]\ m\b|(?<=[0-9])[ap]m(?=(?:[a-z]{1,3}t|utc|ish)\b)"
    r"|2?[^\W\d_]+(?:['’][a-z]+|\(s\)|(?<=[ykrh]s)['’](?=\ time))?)"
    r"|(?P<MARK>\S))",
    re.IGNORECASE,
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_OF_NUMBERS = frozenset((*_SCALES, *CARDINALS, *ORDINALS))
_KINDS = {kind.name: kind for kind in Kind}
_IDIOMS_FROM: dict[str, list[tuple[list[str], list[str]]]] = {}
for _idiom in sorted(IDIOMS, key=len, reverse=True):
    _IDIOMS_FROM.setdefault(_idiom.split()[0], []).append((_idiom.split(), IDIOMS[_idiom].split()))


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    previous_end = -1
    for match in _TOKEN.finditer(text, start, end):
        kind, word, value = _KINDS[match.lastgroup or ""], match[0].lower(), 0
        if kind is Kind.DIGITS:
            value = int(word)
        elif kind is Kind.ORDINAL:
            value = int(word[:-2])
        elif kind is not Kind.STAMP:
            word = f"{word[0]}m" if word[1:2] in (".", " ") else word.replace("’", "'").replace("(s)", "s")
            word = SYNONYMS.get(word, word)
            if word in CARDINALS:
                kind, value = Kind.SPELLED, CARDINALS[word]
            elif word in ORDINALS:
                kind, value = Kind.ORDINAL, ORDINALS[word]
        begins, ends = match.span()
        token = Token(kind, word, value, begins, ends, begins == previous_end)
        if word in _OF_NUMBERS:
            _add(tokens, token)
        else:
            tokens.append(token)
        previous_end = ends
    tokens.append(Token(Kind.END, "", 0, end, end, False))
    return _without_idioms(tokens)


def _without_idioms(tokens: list[Token]) -> list[Token]:
    """Each word that stands for an idiom spans the whole of it."""
    plain: list[Token] = []
    at = 0
    while at < len(tokens):
        first = tokens[at]
        for idiom, words in _IDIOMS_FROM.get(first.word, ()):
            if end := _idiom_end(tokens, at, idiom):
                for index, word in enumerate(words):
                    kind, value = (Kind.DIGITS, int(word)) if word.isdigit() else (Kind.WORD, 0)
                    plain.append(Token(kind, word, value, first.start, tokens[end - 1].end, first.glued and not index))
                at = end
                break
        else:
            plain.append(first)
            at += 1
    return plain


def _idiom_end(tokens: list[Token], at: int, idiom: list[str]) -> int | None:
    for word in idiom:
        at += tokens[at].word == "-" and tokens[at].glued
        if tokens[at].word != word:
            return None
        at += 1
    return at


def _add(tokens: list[Token], token: Token) -> None:
    """Appends the token, or folds it into the number that it continues: "twenty-five", "two thousand and one"."""
    scale = _SCALES.get(token.word)
    if tokens and (scale or (token.kind in (Kind.SPELLED, Kind.ORDINAL) and token.word.isalpha())):
        back = 2 if tokens[-1].word in ("-", "and") and len(tokens) > 1 else 1
        before = tokens[-back]
        if before.kind is Kind.SPELLED or (scale and before.word == "a"):
            value = None
            after_tens = before.value % 100 >= 20 and before.value % 10 == 0 and tokens[-1].word != "and"
            if scale:
                value = (before.value or 1) * scale if before.value < 25 else None
            elif (before.value >= 100 and before.value % 100 == 0) or (after_tens and 0 < token.value < 10):
                value = before.value + token.value
            if value:
                kind = Kind.SPELLED if scale else token.kind
                tokens[-back:] = [Token(kind, before.word + token.word, value, before.start, token.end, before.glued)]
                return
    tokens.append(token)


# People leave out the space in "tomorrow9am" and "fri5pm".
_BEFORE_DIGITS = frozenset((*WEEKDAYS, *RELATIVE_DAYS, "tonight"))


class Cursor:
    """A position among the tokens of part of a text."""

    def __init__(self, text: str, start: int = 0, end: int | None = None) -> None:
        self.text = text
        self.tokens = tokenize(text, start, len(text) if end is None else end)
        self.words = frozenset([token.word for token in self.tokens])  # so that a rule can give up early
        self._last = len(self.tokens) - 1
        self.at = 0
        self.found: list[Found] = []  # the parts read so far

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    @property
    def word(self) -> str:
        return self.tokens[self.at].word

    @property
    def previous(self) -> str:
        return self.tokens[self.at - 1].word if self.at else ""

    def peek(self, ahead: int = 1) -> Token:
        try:
            return self.tokens[self.at + ahead]
        except IndexError:
            return self.tokens[-1]

    def step(self) -> Token:
        at = self.at
        if at < self._last:
            self.at = at + 1
        return self.tokens[at]

    def take(self, *words: str) -> str | None:
        """Steps past the next word if it is one of these."""
        return self.step().word if self.tokens[self.at].word in words else None

    def take_from(self, words: Container[str]) -> str | None:
        return self.step().word if self.tokens[self.at].word in words else None

    def take_all(self, *words: str) -> bool:
        """Steps past these words if they all come next, in order."""
        if self.tokens[self.at].word == words[0] and all(
            self.peek(ahead).word == word for ahead, word in enumerate(words)
        ):
            self.at += len(words)
            return True
        return False

    def take_glued(self, *words: str) -> str | None:
        return self.take(*words) if self.tokens[self.at].glued else None

    def number(self) -> int | None:
        return self.step().value if self.tokens[self.at].kind in NUMBERS else None

    def attempt(self, rule: "Callable[[Cursor], T | None]") -> T | None:
        """Runs a rule, and goes back if it does not match."""
        start = self.at
        result = rule(self)
        if result is None:
            self.at = start
        return result

    def continued(self, separator: "Callable[[Cursor], object]", rule: "Callable[[Cursor], T | None]") -> T | None:
        """What follows a separator, as the next item of a list or the end of a range."""
        return self.attempt(lambda cursor: rule(cursor) if separator(cursor) else None)

    def since(self, index: int) -> str:
        """The text as typed, from the token at `index` to here."""
        return self.text[self.tokens[index].start : self.tokens[self.at - 1].end]

    def at_boundary(self) -> bool:
        """Whether a part may end here, and not in the middle of "5v5" or "sun-dried"."""
        token = self.token
        if token.word == "-" and (self.peek().kind is Kind.DIGITS or self.peek().word in MONTHS):
            return True
        if not token.glued or token.word in (",", "@", "(", ")", ";", '"', "“", "+", "and"):
            return True
        if token.kind is Kind.MARK:
            after = self.peek()
            return not after.glued or after.kind is Kind.MARK or (token.word == ":" and after.kind is not Kind.DIGITS)
        if self.tokens[self.at - 1].kind is Kind.MARK or self.previous in ("am", "pm"):
            return True
        return token.word in ("z", "utc", "gmt") or (token.kind is Kind.DIGITS and self.previous in _BEFORE_DIGITS)


def list_separator(cursor: Cursor) -> bool:
    comma = cursor.take(",", "/", "+")
    return bool(cursor.take("and", "n") or comma)


_RANGE_SEPARATORS = frozenset(("-", "to", "through", "until"))


def range_separator(cursor: Cursor) -> bool:
    return bool(cursor.take_from(_RANGE_SEPARATORS))


def may_hold_a_range(cursor: Cursor) -> bool:
    return "between" in cursor.words or not _RANGE_SEPARATORS.isdisjoint(cursor.words)
