"""Lengths of time: "an hour and a half", "2d 4h", "3 business days"."""

import re
from fractions import Fraction

from whenbot.timing.days import Unit
from whenbot.timing.grammar.parts import Fault, Length
from whenbot.timing.grammar.tokens import NUMBERS, Cursor, Kind
from whenbot.timing.grammar.vocabulary import UNITS
from whenbot.timing.wallclock import DAY, HOUR, MINUTE

SECONDS = {Unit.SECOND: 1, Unit.MINUTE: MINUTE, Unit.HOUR: HOUR}
_DAYS = {Unit.DAY: 1, Unit.WEEK: 7}
_MONTHS = {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.YEAR: 12}
_HALF = Fraction(1, 2)
_ISO_UNITS = (
    {"y": Unit.YEAR, "m": Unit.MONTH, "w": Unit.WEEK, "d": Unit.DAY},
    {"h": Unit.HOUR, "m": Unit.MINUTE, "s": Unit.SECOND},
)
_AMOUNT_WORDS = frozenset(("a", "an", "another", "couple", "half", "½", "quarter", "quarters", "."))
_PARTS = {
    **dict.fromkeys((("and", "a", "half"), ("and", "half"), ("-", "and", "-", "a", "-", "half")), _HALF),
    **dict.fromkeys((("and", "one", "half"), ("and", "1", "/", "2"), ("1", "/", "2"), ("½",)), _HALF),
    **dict.fromkeys((("and", "a", "quarter"), ("1", "/", "4"), ("¼",)), _HALF / 2),
    **dict.fromkeys((("and", "three", "quarters"), ("3", "/", "4"), ("¾",)), 3 * _HALF / 2),
}
_PART_OPENERS = frozenset(words[0] for words in _PARTS)
_NOTHING = Fraction()
_UNIT_WORDS = frozenset((*UNITS, "business"))
_ABBREVIATED = frozenset(("sec", "secs", "min", "mins", "hr", "hrs", "wk", "wks", "mo", "mos", "yr", "yrs"))
_AFTER_A_LENGTH = frozenset(("from", "later", "after", "before", "and", "to", "at", "on", "until", "between"))
_CENTURY = 36525 * DAY

Term = tuple[Fraction, Unit]


def unit(cursor: Cursor) -> tuple[int, Unit] | None:
    if cursor.take_all("business", "day") or cursor.take_all("business", "days"):
        return 1, Unit.BUSINESS_DAY
    if cursor.peek().word in UNITS:
        cursor.take("calendar", "full", "whole")
    word = cursor.take_from(UNITS)
    if word in _ABBREVIATED and (cursor.peek().word in _AFTER_A_LENGTH or cursor.peek().kind is Kind.DIGITS):
        cursor.take_glued(".")
    return UNITS[word] if word else None


def _amount(cursor: Cursor) -> Fraction | None:
    if cursor.word not in _AMOUNT_WORDS and cursor.token.kind not in NUMBERS:
        return None
    if cursor.peek().word == ":":  # a time of day, and fractions are slow
        return None
    if cursor.word == ".":
        digits = cursor.peek()
        cursor.at += 2 * (digits.kind is Kind.DIGITS and digits.glued and not cursor.token.glued)
        return Fraction(digits.value, 10 ** len(digits.word)) if cursor.previous == digits.word else None
    article = cursor.take("a", "an", "another")
    if cursor.take("couple"):
        cursor.take("of")
        return Fraction(2)
    if cursor.take("half", "½"):
        cursor.take("of")
        cursor.take("a", "an", "-")
        return _HALF
    first = cursor.token
    amount = Fraction(first.value if cursor.number() is not None else 1)
    counted = first.kind in (Kind.DIGITS, Kind.SPELLED)
    if first.kind is Kind.DIGITS and len(cursor.peek().word) == 3 and cursor.peek().glued and cursor.take_glued(","):
        thousands = cursor.number()  # 1,440
        return None if thousands is None else amount * 1000 + thousands
    if cursor.peek().word in ("quarter", "quarters"):
        cursor.take_glued("-")
    start = cursor.at
    if cursor.take("quarter", "quarters"):
        cursor.take("of")
        cursor.take("an", "-")
        if cursor.word == "hour":
            return amount / 4
        cursor.at = start
    if not counted:
        return amount if article else None
    comma = (",",) if cursor.peek().word == "5" and cursor.tokens[max(cursor.at - 2, 0)].word == "in" else ()  # in 1,5h
    if cursor.peek().kind is Kind.DIGITS and cursor.peek().glued and (mark := cursor.take_glued(".", "/", *comma)):
        digits = cursor.step()
        if mark != "/":
            return amount + Fraction(digits.value, 10 ** len(digits.word))
        cursor.take("of")
        cursor.take("an", "a")
        return amount / digits.value if amount < digits.value <= 4 else None
    return amount + and_a_part(cursor)


def and_a_part(cursor: Cursor) -> Fraction:
    if cursor.word not in _PART_OPENERS:
        return _NOTHING
    return next((size for words, size in _PARTS.items() if cursor.take_all(*words)), _NOTHING)


def _term(cursor: Cursor) -> Term | None:
    if cursor.words.isdisjoint(_UNIT_WORDS) or (amount := _amount(cursor)) is None:
        return None
    cursor.take_glued("-")
    cursor.take("more", "further", "additional")
    if not (found := unit(cursor)):
        return None
    start = cursor.at
    part = and_a_part(cursor)
    if part and (cursor.word in UNITS or cursor.word in ("a", "an", "of")):  # a day and half an hour
        cursor.at, part = start, Fraction()
    return (amount + part) * found[0], found[1]


def length_terms(cursor: Cursor) -> list[Term] | None:
    """Units must get smaller, so that in "every 2 hours, 3 days…" the second length is left for another rule."""
    if cursor.word[:1] == "p" and cursor.token.kind is Kind.STAMP:  # ISO 8601's P1DT2H
        halves = zip(cursor.step().word[1:].split("t"), _ISO_UNITS, strict=False)
        return [(Fraction(n), units[letter]) for half, units in halves for n, letter in re.findall(r"(\d+)(.)", half)]
    if cursor.previous in ("in", "+") and cursor.token.kind is Kind.DIGITS and cursor.peek().word == ":":
        return _like_a_stopwatch(cursor)
    if not (term := _term(cursor)):
        return None
    terms, sizes = [term], list(Unit)
    while True:
        start = cursor.at
        cursor.take(",")
        cursor.take("and")
        if not (term := _term(cursor)) or sizes.index(term[1]) >= sizes.index(terms[-1][1]):
            cursor.at = start
            break
        terms.append(term)
    token = cursor.token
    # In "every 2 hours 9 to 5" the number opens a range.
    ranged = token.value <= 12 and (cursor.peek(2).kind in (Kind.DIGITS, Kind.SPELLED) or cursor.peek(2).word == "noon")
    stands_alone = token.glued or (cursor.peek().word in ("", "to", "that", "from", "later") and not ranged)
    if terms[-1][1] is Unit.HOUR and token.kind in (Kind.DIGITS, Kind.SPELLED) and token.value < 60 and stands_alone:
        terms.append((Fraction(cursor.step().value), Unit.MINUTE))  # 1h30, 1 hour 30
    return terms


def _like_a_stopwatch(cursor: Cursor) -> list[Term] | None:
    """1:30:00 or "1:30 hours". A mere 1:30 might be minutes and seconds."""
    fields = [cursor.step()]
    while cursor.peek().glued and cursor.take_glued(":"):
        fields.append(cursor.step())
    in_hours = unit(cursor) == (1, Unit.HOUR) if len(fields) == 2 else len(fields) == 3
    if not in_hours or any(field.kind is not Kind.DIGITS for field in fields) or cursor.word in ("am", "pm"):
        return None
    return [(Fraction(field.value), size) for field, size in zip(fields, reversed(SECONDS), strict=False)]


def total(terms: list[Term]) -> Length | Fault:
    # Whole numbers are summed as such, which is many times faster.
    amounts = [(amount.numerator if amount.denominator == 1 else amount, unit) for amount, unit in terms]
    months, days, business_days, seconds = (
        sum([amount * sizes[unit] for amount, unit in amounts if unit in sizes])
        for sizes in (_MONTHS, _DAYS, {Unit.BUSINESS_DAY: 1}, SECONDS)
    )
    if (months * 30 + days + business_days) * DAY + seconds > _CENTURY:
        return Fault("“{}” is too far off. I can schedule up to 100 years ahead.")
    if months % 1 or business_days % 1:
        return Fault("“{}” has no exact length. Give it in days, like “45 days”.")
    return Length(int(months), int(days), int(business_days), -int(-(seconds + days % 1 * DAY) // 1))
