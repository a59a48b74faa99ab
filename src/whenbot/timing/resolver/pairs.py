"""Phrases that give different days their own times: "Mondays at 9am and Fridays at 5pm"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from whenbot.timing.days import Unit
from whenbot.timing.grammar import parts
from whenbot.timing.grammar.parts import Found
from whenbot.timing.patterns import Calendar, Hourly, Once, Several, Window
from whenbot.timing.questions import PastTime
from whenbot.timing.resolver import bounds
from whenbot.timing.resolver.dates import Role
from whenbot.timing.resolver.moments import moment
from whenbot.timing.resolver.reading import Reading
from whenbot.timing.resolver.repeats import check_usable, is_repeat, repeat
from whenbot.timing.rules import Rule
from whenbot.timing.zones import zone_name

HINT = "Give each day its time, like “every Monday at 9am and Friday at 5pm”, or make a schedule for each."
_FOR_EACH = (parts.Start, parts.End, parts.Between, parts.Except)
_FOR_ALL = (parts.Count, parts.Lasting, parts.Endless)
_DATES = (parts.Date, parts.Feast, parts.RelativeDay)
_TIMES = (parts.Clock, parts.DayPart, parts.Hours, parts.MinutesPast, parts.Stamp)


def pairs(reading: Reading) -> list[list[Found]]:
    """The parts of each pair of days and times. Empty unless there are several."""
    found = [each for each in reading.left if not isinstance(each.part, _FOR_EACH + _FOR_ALL)]
    if sum(map(_is_day, found)) < 2:
        return []
    chunks: list[list[Found]] = []
    for each in found:
        again = chunks and isinstance(each.part, parts.Weekdays) and _is_whole(chunks[-1]) and _weekdays(chunks[-1])
        if not chunks or again or not {"and", ",", ";"}.isdisjoint(each.links):
            chunks.append([])
        chunks[-1].append(each)
    groups = [chunks[0]]
    for chunk in chunks[1:]:
        if _is_whole(groups[-1]) and _opens_another(groups[-1], chunk):
            groups.append([])
        groups[-1] = groups[-1] + chunk
    if len(groups) > 1 and all(map(_is_whole, groups)):
        return _with_shared(reading, groups)
    return [] if is_repeat(reading) else _listed_dates(found)


def _is_time(found: Found) -> bool:
    part = found.part
    return isinstance(part, _TIMES) or (isinstance(part, parts.Every) and part.unit is Unit.SECOND)


def _is_day(found: Found) -> bool:
    part = found.part
    named = isinstance(part, (*_DATES, parts.Weekdays, parts.Picks, parts.Edge, parts.Stamp))
    return named or (isinstance(part, parts.Every) and part.unit is Unit.DAY)


def _is_whole(group: Sequence[Found]) -> bool:
    return any(map(_is_day, group)) and any(map(_is_time, group))


def _weekdays(group: Sequence[Found]) -> bool:
    return any(isinstance(each.part, parts.Weekdays) for each in group)


def _opens_another(group: Sequence[Found], chunk: Sequence[Found]) -> bool:
    if ";" in chunk[0].links or _is_time(group[0]) == _is_time(chunk[0]):
        return True
    return _is_whole(chunk) and (isinstance(chunk[0].part, parts.Every) or (_weekdays(group) and _weekdays(chunk)))


def _with_shared(reading: Reading, groups: list[list[Found]]) -> list[list[Found]]:
    """An "every month" or "next week" that opens or closes the phrase is said of every pair."""
    for end, group in ((groups[0][0], groups[0]), (groups[-1][-1], groups[-1])):
        part = end.part
        if _is_time(end) or not isinstance(part, parts.Every | parts.Period | parts.Months | parts.Year):
            continue
        if isinstance(part, parts.Months) and any(";" in other[0].links for other in groups):
            continue
        for other in groups:
            if other is not group and not any(type(each.part) is type(part) and not _is_time(each) for each in other):
                # Nothing says whether the two days fall in the same week.
                if isinstance(part, parts.Every) and part.count > 1:
                    raise reading.clash(part, "Say “every other” before each day that it applies to.")
                if not (isinstance(part, parts.Every) and (part.unit is Unit.DAY or _repeats(reading, other))):
                    other.insert(0, end)
    return groups


def _repeats(reading: Reading, group: Sequence[Found]) -> bool:
    return is_repeat(reading.within(group))


def _listed_dates(found: Sequence[Found]) -> list[list[Found]]:
    """In "3 May and 10 May at 9am" the dates share the time."""
    days = [each for each in found if not _is_time(each)]
    times = [each for each in found if _is_time(each)]
    if len(days) < 2 or not all(isinstance(each.part, _DATES) for each in days) or "and" not in days[-1].links:
        return []
    return [[day, *times] for day in days] if found in (days + times, times + days) else []


def several(reading: Reading, groups: list[list[Found]]) -> Rule:
    own = [each.start for each in reading.left if not isinstance(each.part, _FOR_EACH + _FOR_ALL)]
    for each in reading.left:
        # Between two pairs, a clause might be meant for one or for both.
        if own[0] < each.start < own[-1] and each.start not in own:
            raise reading.clash(each.part, "Put it last if it is for every day named, or make a schedule for each.")
    weekly = all(_is_plain_weekday(group) for group in groups)
    repeating = [weekly or _repeats(reading, group) for group in groups]
    if not any(repeating):
        return _one_offs(reading, groups)
    clauses = [each for each in reading.left if isinstance(each.part, _FOR_EACH)]
    rules, members = [], []
    for group, repeats in zip(groups, repeating, strict=True):
        rule = repeat(reading.within(group + clauses))
        confined = any(isinstance(each.part, parts.RelativeDay | parts.Period | parts.Year) for each in group)
        if (
            confined
            or not (repeats or _is_plain_weekday(group))
            or not isinstance(rule.pattern, Calendar | Window | Hourly)
        ):
            raise reading.clash(group[-1].part, HINT)
        rules.append(rule)
        members.append(rule.pattern)
    if len({rule.end for rule in rules}) > 1 or (rules[0].end and not clauses):
        raise reading.clash(reading.found[-1].part, HINT)
    if len({rule.skips for rule in rules}) > 1:
        raise reading.clash(reading.found[-1].part, "Only working days leave out holidays. Make a schedule for each.")
    starts = [rule.start for rule in rules if rule.start]
    started = any(isinstance(each.part, parts.Start | parts.Between) for each in clauses)
    rule = replace(rules[0], pattern=Several(tuple(dict.fromkeys(members))), start=min(starts) if started else None)
    if starts and not started:  # "every other" is counted from the start, so its description needs one
        rule = replace(rule, start=replace(rule, skips=()).next_after(reading.now))
    reading.left = [each for each in reading.left if isinstance(each.part, _FOR_ALL)]
    rule = bounds.limited(reading, rule, rule.start if started else None)
    reading.finish()
    check_usable(reading, rule)
    return rule


def _is_plain_weekday(group: Sequence[Found]) -> bool:
    return all(_is_time(each) or (isinstance(each.part, parts.Weekdays) and not each.part.which) for each in group)


def _one_offs(reading: Reading, groups: list[list[Found]]) -> Rule:
    reading.left = [each for each in reading.left if isinstance(each.part, _FOR_EACH + _FOR_ALL)]
    reading.finish()
    instants: set[datetime] = set()
    for group in groups:
        inner = reading.within(group)
        found = moment(inner, Role.ONCE, reading.now).instants
        # A description gives each year, and must still be readable once its first dates have gone.
        if found[0] <= reading.now and not any(isinstance(each.part, parts.Date) and each.part.year for each in group):
            raise PastTime(f"“{inner.text}” has passed. Leave it out, or try “tomorrow at 9am”.")
        instants.update(found)
    onces = tuple(Once(instant) for instant in sorted(instants))
    rule = Rule(zone_name(reading.zone), Several(onces) if len(onces) > 1 else onces[0])
    if onces[-1].at <= reading.now:
        raise PastTime(f"“{reading.text}” has passed. Try “tomorrow at 9am”.")
    check_usable(reading, rule)
    return rule
