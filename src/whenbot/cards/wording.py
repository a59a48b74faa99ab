"""Small pieces that several cards and posts share."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, tzinfo

from whenbot.platforms.cards import Moment, Span
from whenbot.platforms.mentions import Mention, Mentioned, pieces
from whenbot.schedules.clauses import write_gate
from whenbot.schedules.late import UNITS
from whenbot.store.records import EACH_PERSON, Place, Schedule
from whenbot.timing import format_instant

OUR_FAULT = "Something went wrong on my side, and the cause is in my log."


def moment(at: datetime, schedule: Schedule, now: datetime) -> Moment:
    return Moment(at, format_instant(at, schedule.zone, now))


def zoned(at: datetime, zone: tzinfo, now: datetime, clock24: bool = False) -> str:
    name = at.astimezone(zone).tzname() or ""
    return f"{format_instant(at, zone, now, clock24=clock24)} {name if name[:1].isalpha() else f'UTC{name}'}"


def joined(spans: Iterable[Span], separator: str = ", ") -> list[Span]:
    return [part for span in spans for part in (separator, span)][1:]


def places(some: Sequence[Place], platform: str, most: int = 12) -> list[Span]:
    """For a reader on that platform."""
    spans = joined(_place(one, platform) for one in some[:most])
    return spans + ([f" and {len(some) - most} more"] if len(some) > most else [])


def _place(one: Place, platform: str) -> Span:
    if one.id == EACH_PERSON:
        return "each person"
    if one.platform != platform:
        return f"{'@' if one.is_person else '#'}{shorten(one.name or one.id, 40).lstrip('#')} on {one.platform.title()}"
    kind = Mentioned.PERSON if one.is_person else Mentioned.GROUP if one.is_group else Mentioned.CHANNEL
    return Mention(kind, one.id, one.name)


def dollars(amount: float) -> str:
    """Small amounts keep two digits that count, so that spending never reads as nothing."""
    if 0 < amount < 0.1:
        return f"${max(amount, 0.0001):.4f}".removesuffix("0").removesuffix("0")
    return f"${amount:,.2f}".removesuffix(".00")


def with_messages(result: str, messages: Sequence[tuple[Place, str]]) -> str:
    """All that a run would post, as one text."""
    beside = (f"**To {'@' if to.is_person else '#'}{to.name}:**\n\n{text}" for to, text in messages)
    return "\n\n".join(filter(None, [result, *beside]))


def author(schedule: Schedule) -> str:
    return shorten(schedule.author_name or schedule.author or "the bot's operator", 80)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def text_of(schedule: Schedule) -> str:
    gate = schedule.options.gate if schedule.is_watcher else None
    return write_gate(gate) if gate else schedule.text


def kind(schedule: Schedule) -> str:
    return "watcher" if schedule.is_watcher else schedule.kind


def gist(schedule: Schedule, limit: int = 60) -> str:
    """Its name, or the start of its text on one line."""
    return shorten(schedule.name or " ".join(spoken(text_of(schedule), schedule).split()), limit)


def spoken(text: str, of: Schedule) -> str:
    """With names in place of mentions."""
    names = {one.id: one.name for one in of.places}
    return "".join(piece if isinstance(piece, str) else _spoken(piece, names) for piece in pieces(text))


def duration(span: timedelta) -> str:
    seconds = max(1, round(span.total_seconds()))
    unit, size = next((unit, size) for unit, size in UNITS if _fits(seconds, size))
    return plural(round(seconds / size), unit)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def _fits(seconds: int, unit: int) -> bool:
    """An hour and a half is told in minutes, and an hour less a moment as an hour."""
    return seconds >= unit * (1 if unit <= 60 else 2) or abs(seconds - unit) <= unit // 120


def _spoken(mention: Mention, names: dict[str, str]) -> str:
    name = names.get(mention.id) or mention.label.lstrip("@")
    if mention.kind is Mentioned.EVERYBODY:
        return mention.token
    return f"#{name or 'channel'}" if mention.kind is Mentioned.CHANNEL else f"@{name or 'someone'}"
