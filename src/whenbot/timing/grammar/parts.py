"""What the grammar's rules find. The resolver must use every part, or refuse the phrase."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from whenbot.timing.countries import Holidays
from whenbot.timing.days import Pick, Unit


@dataclass(frozen=True, slots=True)
class Part:
    pass


class Found(NamedTuple):
    part: Part
    text: str  # as typed, without the linking words
    links: tuple[str, ...]  # the linking words and marks before it
    start: int  # where they begin in the text
    end: int


Group = tuple[Found, ...]


@dataclass(frozen=True, slots=True)
class Fault(Part):
    """Words that are plainly about time, but cannot be followed. `{}` in the reason stands for them."""

    reason: str


class Dial(Enum):
    """How a clock time was written."""

    AM_PM = auto()  # or named, like noon
    HOURS_24 = auto()
    PADDED = auto()  # 10:00: the 24-hour clock, unless a part of the day says otherwise
    OPEN = auto()  # 5:30
    MIDNIGHT = auto()


@dataclass(frozen=True, slots=True)
class Clock(Part):
    seconds: int
    dial: Dial
    offset: int = 0  # "quarter to", applied once am or pm is settled
    bare: bool = False  # only a number, with no "at"
    or_duration: bool = False  # 1h30


@dataclass(frozen=True, slots=True)
class Hours(Part):
    """Between 9am and 5pm."""

    opens: Clock
    closes: Clock


@dataclass(frozen=True, slots=True)
class MinutesPast(Part):
    minutes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class DayPart(Part):
    name: str
    today: bool = False
    plural: bool = False
    vague: bool = False  # "late evening" settles am or pm, but is no time by itself


@dataclass(frozen=True, slots=True)
class Length:
    months: int = 0
    days: int = 0
    business_days: int = 0
    seconds: int = 0
    weekday: tuple[int, int] | None = None  # how many, and which: "two Fridays"


@dataclass(frozen=True, slots=True)
class Shift(Part):
    """A length of time from now or, if `relative`, from the rest of the phrase."""

    length: Length
    sign: int = 1
    relative: bool = False
    bare: bool = False  # with no "in" or "from now"


@dataclass(frozen=True, slots=True)
class Stamp(Part):
    at: datetime  # naive if it was written with no offset


@dataclass(frozen=True, slots=True)
class Now(Part):
    pass


@dataclass(frozen=True, slots=True)
class RelativeDay(Part):
    days: int


@dataclass(frozen=True, slots=True)
class Weekdays(Part):
    days: tuple[int, ...]
    which: str = ""  # this, next, coming or "after next"
    plural: bool = False


@dataclass(frozen=True, slots=True)
class Date(Part):
    month: int
    day: int
    year: int | None = None
    swappable: bool = False  # 03/04
    named: bool = False  # Christmas


@dataclass(frozen=True, slots=True)
class Feast(Part):
    """A named day whose date changes from year to year."""

    name: str


@dataclass(frozen=True, slots=True)
class DaysOff(Part):
    places: tuple[Holidays, ...]  # with none, the workspace's


@dataclass(frozen=True, slots=True)
class Picks(Part):
    picks: tuple[Pick, ...]


@dataclass(frozen=True, slots=True)
class Months(Part):
    months: tuple[int, ...]
    next: bool = False  # so not the month under way


@dataclass(frozen=True, slots=True)
class Year(Part):
    year: int


@dataclass(frozen=True, slots=True)
class Period(Part):
    """This week, next month."""

    unit: Unit
    ahead: int


@dataclass(frozen=True, slots=True)
class Edge(Part):
    """The first or last day of the current `unit` or, with none, of the period named beside it."""

    last: bool
    unit: Unit | None


@dataclass(frozen=True, slots=True)
class Every(Part):
    """With no unit, the days named beside it say what repeats."""

    count: int = 1
    unit: Unit | None = None
    times: int | None = None  # twice a day
    loose: bool = False  # "of the month", which a stated step overrides


@dataclass(frozen=True, slots=True)
class CronLine(Part):
    expression: str


@dataclass(frozen=True, slots=True)
class Zone(Part):
    name: str
    bare: bool = False  # a place, with no "time" after it


@dataclass(frozen=True, slots=True)
class Start(Part):
    parts: Group


@dataclass(frozen=True, slots=True)
class End(Part):
    parts: Group
    through: bool = False


@dataclass(frozen=True, slots=True)
class Between(Part):
    """From one date to another."""

    start: Start
    end: End


@dataclass(frozen=True, slots=True)
class Count(Part):
    count: int


@dataclass(frozen=True, slots=True)
class Endless(Part):
    """Until further notice."""


@dataclass(frozen=True, slots=True)
class Lasting(Part):
    length: Length


@dataclass(frozen=True, slots=True)
class Except(Part):
    """Each item is some days, or the two ends of a range of them."""

    items: tuple[tuple[Group, Group | None], ...]
