"""Parts of the day."""

from whenbot.timing.grammar.parts import DayPart
from whenbot.timing.grammar.tokens import Cursor
from whenbot.timing.grammar.vocabulary import DAY_PARTS, MEALS, RELATIVE_DAYS, WEEKDAYS

_WORDS = frozenset((*DAY_PARTS, *(f"{part}s" for part in DAY_PARTS), *MEALS, "am", "pm", "tonight", "nightly"))


def day_part(cursor: Cursor) -> DayPart | None:
    if cursor.words.isdisjoint(_WORDS):
        return None
    vague = bool(cursor.take("early", "late", "later"))
    if vague and not cursor.take_all("in", "the"):
        cursor.take("at", "-")
    after_day = cursor.previous in RELATIVE_DAYS or cursor.previous in WEEKDAYS
    if after_day and (half := cursor.take("am", "pm")):
        return DayPart("morning" if half == "am" else "afternoon")
    if meal := cursor.take_from(MEALS):
        return DayPart(MEALS[meal], vague=True)
    if cursor.take("tonight"):
        return DayPart("night", today=True, vague=vague)
    if cursor.take("nightly"):
        return DayPart("night", plural=True)
    today = bool(cursor.take("this"))
    vague = bool(cursor.take("early", "late", "later")) or vague
    word = cursor.step().word
    if word in DAY_PARTS:
        return DayPart(word, today=today, vague=vague)
    return (
        DayPart(word[:-1], plural=True, vague=vague)
        if word[:-1] in DAY_PARTS and word[-1] == "s" and not today
        else None
    )
