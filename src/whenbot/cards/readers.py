"""Puts a card's times in its reader's own zone and clock, for wherever the platform does not."""

from dataclasses import replace

from whenbot.cards import wording
from whenbot.platforms.cards import Card, Moment, Span
from whenbot.timing import Viewpoint, format_instant


def for_reader(card: Card, reader: Viewpoint) -> Card:
    def local(span: Span) -> Span:
        if not isinstance(span, Moment) or reader.zone is None:
            return span
        # The rule beside it is in the schedule's zone, so a time in another says which.
        if span.text != format_instant(span.at, reader.zone, reader.now):
            return Moment(span.at, wording.zoned(span.at, reader.zone, reader.now, reader.clock24))
        return Moment(span.at, format_instant(span.at, reader.zone, reader.now, clock24=reader.clock24))

    return replace(card, lines=tuple(tuple(map(local, line)) for line in card.lines))
