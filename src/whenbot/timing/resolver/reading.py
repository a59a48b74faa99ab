"""The parts of a phrase that have yet to be used, and where and when they are being read."""

import re
from collections.abc import Iterable
from datetime import UTC, date, tzinfo
from typing import TypeVar

from whenbot.timing.countries import Holidays
from whenbot.timing.grammar.parts import Every, Fault, Found, Lasting, Part, Picks, RelativeDay, Shift, Weekdays
from whenbot.timing.questions import UnreadableTime, Viewpoint, shorten
from whenbot.timing.wallclock import ONE_DAY, to_wall

P = TypeVar("P", bound=Part)

EXAMPLES = "Try “tomorrow at 9am”, “in 2 hours” or “every weekday at 9:30am”."
MEANT_TODAY = "tomorrow=today"
_WORKING_DAY = re.compile(r"\b(?:work(?:ing)?|bu[sin]{3,5}es{1,2}|biz)[\s-]*days?\b", re.IGNORECASE)


class Clash(UnreadableTime):
    """Each part makes sense, but not all of them together."""


def refuse_faults(found: Iterable[Found]) -> None:
    for each in found:
        if isinstance(each.part, Fault):
            raise UnreadableTime(each.part.reason.format(shorten(each.text)))


def _says_working_days(found: Found) -> bool:
    """To the grammar they are weekdays, but a holiday is a weekday and is no working day."""
    return isinstance(found.part, Weekdays | Picks | Shift | Every | Lasting) and bool(_WORKING_DAY.search(found.text))


class Reading:
    def __init__(self, found: Iterable[Found], viewpoint: Viewpoint, zone: tzinfo) -> None:
        self.left = list(found)
        self.found = tuple(self.left)
        self.viewpoint = viewpoint
        self.zone = zone
        self.now = viewpoint.now.astimezone(UTC)
        self.wall = to_wall(self.now, zone)
        self.today = self.wall.date()
        self.holidays: tuple[Holidays, ...] = ()  # which working days leave out
        if viewpoint.holidays and any(map(_says_working_days, self.found)):
            self.holidays = (Holidays(viewpoint.holidays),)
        refuse_faults(self.found)

    def within(self, group: Iterable[Found]) -> "Reading":
        return Reading(group, self.viewpoint, self.zone)

    @property
    def text(self) -> str:
        words = (word for each in self.found for word in (*each.links, each.text))
        return shorten(" ".join(words).replace(" ,", ","), 80)

    def text_of(self, part: Part) -> str:
        return next((shorten(each.text) for each in self.found if each.part is part), self.text)

    def day_of(self, relative: RelativeDay) -> date:
        unslept = relative.days > 0 and MEANT_TODAY in self.viewpoint.answers
        return self.today + (relative.days - unslept) * ONE_DAY

    def has(self, *kinds: type[Part]) -> bool:
        return any(isinstance(each.part, kinds) for each in self.left)

    def peek(self, kind: type[P]) -> P | None:
        return next((each.part for each in self.left if isinstance(each.part, kind)), None)

    def take(self, kind: type[P]) -> P | None:
        """Uses the first part of a kind. A second stays, for `finish` to refuse."""
        for index, each in enumerate(self.left):
            if isinstance(each.part, kind):
                del self.left[index]
                return each.part
        return None

    def take_all(self, kind: type[P]) -> list[P]:
        taken = [each.part for each in self.left if isinstance(each.part, kind)]
        if taken:
            self.left = [each for each in self.left if not isinstance(each.part, kind)]
        return taken

    def clash(self, part: Part, hint: str = EXAMPLES) -> Clash:
        if len(self.found) == 1:
            return Clash(f"“{self.text}” isn't enough to go on. {hint}")
        return Clash(f"I can't fit “{self.text_of(part)}” with the rest of “{self.text}”. {hint}")

    def finish(self) -> None:
        """Refuses the phrase if any part went unused."""
        if self.left:
            raise self.clash(self.left[0].part)
