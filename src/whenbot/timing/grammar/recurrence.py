"""How often and for how long: "every 3 days", "twice a day", "5 times", "for a month"."""

from fractions import Fraction

from whenbot.timing.days import Unit
from whenbot.timing.grammar.lengths import SECONDS, Term, and_a_part, length_terms, total, unit
from whenbot.timing.grammar.parts import Count, Endless, Every, Fault, Lasting, Part, Picks, Weekdays
from whenbot.timing.grammar.tokens import Cursor, Kind
from whenbot.timing.grammar.vocabulary import ADVERBS, PLURAL_WEEKDAYS, SHORT_WEEKDAYS, UNITS

_COUNTED = ("occurrences", "occurrence", "occurences", "occasions", "runs", "repeats", "repetitions", "reminders")
_SO_OFTEN = ("once", "twice", "thrice")
_TIMES = ("times", "time", "x", "×", *_COUNTED)
_OF_A_COUNT = frozenset((*_SO_OFTEN, *_TIMES))
_AT_MOST = (("a", "total", "of"), ("a", "maximum", "of"), ("at", "most"), ("up", "to"), ("max",), ("exactly",))
_PLURAL_DAYS = ("mornings", "afternoons", "evenings", "nights")


def every(cursor: Cursor) -> Part | None:
    """Every 2 hours; every other (Friday); daily; twice a day; of the month."""
    # By itself "in a month" is a wait.
    within = cursor.word == "in" and cursor.peek().word in ("the", "a") and _after_a_pick(cursor)
    if cursor.word == "of" or within:
        cursor.step()
        cursor.take("the", "a")
        name = cursor.take("month", "quarter", "year")
        named = cursor.word == "of" or (cursor.word, cursor.peek().word) == ("after", "next")
        return Every(1, Unit(name), loose=True) if name and not named else None
    cursor.take("repeat", "repeating", "repeats", "repeated", "recurring", "recurs", "regularly")
    times = cursor.attempt(_times)
    if times and cursor.peek().word == "every":
        cursor.take("in")
    if cursor.take("bimonthly", "biannually", "biannual") or (cursor.word == "bi" and _adverb_after_dash(cursor)):
        return Fault("“{}” can mean twice in the period or every other one. Try “every 2 months” or “every 6 months”.")
    if (
        cursor.peek().word == "-"
        and cursor.token.kind in (Kind.DIGITS, Kind.SPELLED)
        and cursor.peek(2).word in ADVERBS
    ):
        number = cursor.token.value  # 4-hourly
        size, step = ADVERBS[_adverb_after_dash(cursor) or ""]
        return _step(number * size, step, times)
    if (
        cursor.word == "at"
        and not cursor.words.isdisjoint(("interval", "intervals"))
        and (terms := cursor.attempt(_intervals))
    ):
        return _step_of(terms, times)
    if adverb := cursor.take_from(ADVERBS):
        return _step(*ADVERBS[adverb], times)
    if cursor.take("per") or (times and cursor.take("a", "an")):
        if times and (terms := cursor.attempt(length_terms)):
            return _step_of(terms, times)
        found = unit(cursor)
        return _step(*found, times) if found else None
    if not cursor.take("every") and cursor.word != "alternate":
        return None
    if terms := cursor.attempt(length_terms):
        return _step_of(terms, times)
    count = 2 if cursor.take("other", "alternate") else 1
    if cursor.token.kind is Kind.ORDINAL and cursor.peek().word in UNITS and cursor.peek(2).word not in ("of", "in"):
        # "Every 1st day" and "every 3rd weekday" pick from the month.
        if cursor.token.value > 1 and cursor.peek().word != "weekday":
            count = cursor.step().value
    elif cursor.peek().word in PLURAL_WEEKDAYS and cursor.token.kind in (Kind.DIGITS, Kind.SPELLED):
        count = cursor.step().value
    start = cursor.at
    found = unit(cursor)
    # These begin another part: every second Tuesday, every M-F, every week day, every month end.
    word, following = cursor.tokens[start].word, cursor.word
    other_part = (
        (word == "second" and cursor.token.kind is not Kind.END and following != "for")
        or (word in SHORT_WEEKDAYS and following in ("-", "/", ",", "and"))
        or (word, following) in (("week", "day"), ("week", "days"))
        or (following == "end" and cursor.peek().word != "of")
        or (following, cursor.peek().word) == ("-", "end")
    )
    if found and count == 1 and (part := and_a_part(cursor)):
        return _step_of([(found[0] * (1 + part), found[1])], times)
    if found and not other_part and (found[1] is not Unit.BUSINESS_DAY or count > 1):
        return _step(found[0] * count, found[1], times)
    cursor.at = start
    return Every(count, None, times) if count else _ZERO


def _after_a_pick(cursor: Cursor) -> bool:
    part = cursor.found[-1].part if cursor.found else None
    return isinstance(part, Picks) or (isinstance(part, Weekdays | Every) and cursor.peek().word == "the")


def _adverb_after_dash(cursor: Cursor) -> str | None:
    cursor.step()
    cursor.take("-")
    return cursor.take_from(ADVERBS)


def _intervals(cursor: Cursor) -> list[Term] | None:
    """At intervals of 2 hours; at 15-minute intervals."""
    cursor.take("at")
    if cursor.take_all("intervals", "of") or cursor.take_all("an", "interval", "of"):
        return length_terms(cursor)
    terms = length_terms(cursor)
    return terms if cursor.take("intervals") else None


_ZERO = Fault("“{}” would never move on. The shortest repeat is “every minute”.")


def _step(count: int, unit: Unit, times: int | None) -> Every | Fault:
    if not count:
        return _ZERO
    return Every(count * SECONDS[unit], Unit.SECOND, times) if unit in SECONDS else Every(count, unit, times)


def _step_of(terms: list[Term], times: int | None) -> Every | Fault:
    length = total(terms)
    if isinstance(length, Fault):
        return length
    if len(terms) == 1 and terms[0][0].denominator == 1:
        return _step(int(terms[0][0]), terms[0][1], times)
    amounts = {Unit.MONTH: length.months, Unit.DAY: length.days, Unit.SECOND: length.seconds}
    given = [(count, unit) for unit, count in amounts.items() if count]
    if len(given) != 1 or length.business_days:
        return Fault("I can't repeat “{}”. Use one unit, like “every 36 hours” or “every 10 days”.")
    return _step(*given[0], times)


def _times(cursor: Cursor) -> int | None:
    if word := cursor.take_from(_SO_OFTEN):
        return _SO_OFTEN.index(word) + 1
    number = cursor.number()
    return number if cursor.take_from(_TIMES) else None


def unclear_count(cursor: Cursor) -> Fault | None:
    """Once in two weeks; (daily) twice. To some these say how often, and to others how many times in all."""
    if not cursor.take_from(_SO_OFTEN):
        return None
    last = cursor.found[-1].part if cursor.found and cursor.tokens[cursor.at - 2].word not in (",", "only") else None
    after_step = isinstance(last, Every) and last.unit and last.count == 1
    if cursor.continued(lambda c: c.take("in"), length_terms) or after_step:
        return Fault("“{}” could say how often or how many times. Try “every 2 weeks” or “daily for 2 days”.")
    return None


def count(cursor: Cursor) -> Count | None:
    """4 times; for 4 occurrences; x4."""
    if cursor.take("x"):
        number = cursor.number()
        return None if number is None else Count(number)
    if cursor.peek().word == "after" and cursor.take("until", "stop", "end", "stops"):
        cursor.step()
    if cursor.words.isdisjoint(_OF_A_COUNT):
        return None
    cursor.take("for", "repeat", "repeated", "repeating", "just")
    for words in _AT_MOST:
        cursor.take_all(*words)
    if (number := _times(cursor)) is None:
        return None
    cursor.take("only", "total", "max", "altogether")
    if cursor.peek().word in ("total", "all") and cursor.take("in"):
        cursor.step()
    return Count(number)


def next_few(cursor: Cursor) -> Count | None:
    """For the next 3 (Mondays)."""
    lead = cursor.take("for")
    cursor.take("the")
    if not (cursor.take("next") or lead):
        return None
    number = cursor.number()
    return Count(number) if number and (cursor.word in PLURAL_WEEKDAYS or cursor.word in _PLURAL_DAYS) else None


def endless(cursor: Cursor) -> Endless | None:
    return Endless() if cursor.take("forever") else None


def lasting(cursor: Cursor) -> Part | None:
    """For 4 weeks; for the next month."""
    if not (cursor.take("for", "lasting") or (cursor.peek(2).word == "next" and cursor.take("over", "during"))):
        return None
    terms = None
    cursor.take("the")
    if cursor.take("next", "coming") and cursor.tokens[cursor.at - 2].word == "the" and (found := unit(cursor)):
        terms = [(Fraction(found[0]), found[1])]
    for words in (("a", "period", "of"), ("a", "duration", "of"), ("a", "total", "of")):
        cursor.take_all(*words)
    if not (terms := terms or length_terms(cursor)):
        return None
    length = total(terms)
    if not cursor.take("straight", "running"):
        cursor.take_all("in", "a", "row")
    return length if isinstance(length, Fault) else Lasting(length)
