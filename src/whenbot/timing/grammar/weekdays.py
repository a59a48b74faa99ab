"""Days of the week."""

from whenbot.timing.days import BUSINESS_DAYS
from whenbot.timing.grammar.dates import which_one
from whenbot.timing.grammar.parts import Weekdays
from whenbot.timing.grammar.tokens import Cursor, list_separator, range_separator
from whenbot.timing.grammar.vocabulary import PLURAL_WEEKDAYS, SHORT_WEEKDAYS, WEEKDAY_SETS, WEEKDAYS

_DAY_WORDS = frozenset((*WEEKDAYS, *PLURAL_WEEKDAYS, *SHORT_WEEKDAYS, *WEEKDAY_SETS, "business", "week"))


def weekdays(cursor: Cursor) -> Weekdays | None:
    """Friday; next Friday; Mon-Fri; Tuesdays and Thursdays; weekends."""
    if cursor.words.isdisjoint(_DAY_WORDS):
        return None
    which = which_one(cursor)
    repeating = cursor.previous in ("every", "except", "not") or bool(cursor.take("all"))
    every_one = cursor.previous == "all"
    if not (first := cursor.attempt(_initials) or _weekday_range(cursor)):
        return None
    days, plural = set(first.days), first.plural
    if every_one and not first.plural:
        return None  # all Friday
    if not which and not plural and cursor.take_all("after", "next"):
        return Weekdays(first.days, "after next")
    if not which and not plural and cursor.word in ("next", "coming") and cursor.peek().word in ("", "at", ",", "to"):
        return Weekdays(first.days, cursor.step().word)  # Friday next
    # "Monday or Friday" leaves the choice open, but "every Monday or Friday" is both.
    while not which and (more := cursor.continued(lambda c: _weekday_separator(c, repeating), _weekday_range)):
        days.update(more.days)
        plural = True
    return Weekdays(tuple(sorted(days)), which, plural)


def _weekday_separator(cursor: Cursor, repeating: bool) -> bool:
    if list_separator(cursor) | bool(repeating and cursor.take("or", "nor")):
        cursor.take("on", "every")
    return True


def _initials(cursor: Cursor) -> Weekdays | None:
    """Mo-Fr; M/W/F; Tu & Th."""

    def initial(cursor: Cursor) -> int | None:
        return SHORT_WEEKDAYS.get(cursor.step().word)

    if cursor.word not in SHORT_WEEKDAYS:
        return None
    days = [SHORT_WEEKDAYS[cursor.step().word]]
    dashed = cursor.word == "-"
    while (day := cursor.continued(lambda c: c.take("-") if dashed else list_separator(c), initial)) is not None:
        days.append(day)
    if len(days) < 2:
        return None
    return Weekdays(_days_from(*days) if dashed and len(days) == 2 else tuple(days), plural=True)


def _days_from(first: int, last: int) -> tuple[int, ...]:
    return tuple((first + ahead) % 7 for ahead in range((last - first) % 7 + 1))


def _weekday_range(cursor: Cursor) -> Weekdays | None:
    if cursor.take("business", "week"):
        cursor.take_glued("-")
        word = cursor.take("day", "days")
        return Weekdays(BUSINESS_DAYS, plural=True) if word and cursor.word not in ("after", "before") else None
    if name := cursor.take_from(WEEKDAY_SETS):
        if name == "weekend":
            cursor.take("day", "days")
        return Weekdays(WEEKDAY_SETS[name], plural=name != "weekend")
    lead = cursor.take("from", "between")
    plural = cursor.word in PLURAL_WEEKDAYS
    if (first := weekday(cursor)) is None:
        return None
    # "Every Monday until Friday" is bounded; "from Monday until Friday" and "Monday to Friday" are ranges.
    separator = (lambda c: c.take("and")) if lead == "between" else range_separator
    last = cursor.continued(separator, weekday) if lead or cursor.word != "until" else None
    if last is None:
        return None if lead else Weekdays((first,), plural=plural)
    days = list(_days_from(first, last))
    cursor.take("inclusive")
    if cursor.word == "-" and cursor.peek().word in WEEKDAYS:  # Mon-Wed-Fri is a list
        days = [first, last]
        while (another := cursor.continued(range_separator, weekday)) is not None:
            days.append(another)
    return Weekdays(tuple(days), plural=True)


def weekday(cursor: Cursor) -> int | None:
    word = cursor.step().word
    if len(word) <= 5:
        cursor.take_glued(".")
    return WEEKDAYS.get(word, PLURAL_WEEKDAYS.get(word))
