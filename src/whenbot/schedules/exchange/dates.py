"""A cell that is nothing but a date, as spreadsheets write one. Unlike in speech, its 9:00 is always in the morning."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property

from whenbot.config.errors import BadInput
from whenbot.timing.wording import format_day

_DATE = re.compile(
    r"(?:(?P<year>[0-9]{4})[-/.] ?(?P<month>[0-9]{1,2})[-/.] ?(?P<day>[0-9]{1,2})"
    r"|(?P<first>[0-9]{1,2})(?P<mark>[-/.]) ?(?P<second>[0-9]{1,2})(?P=mark) ?(?P<last>[0-9]{4}|[0-9]{2}))\.?"
    r"(?:(?:,?\s+|T)(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})(?:[:.](?P<seconds>[0-9]{2})(?:[.,]0+)?)?"
    r"(?:\s*(?P<half>[AP])\.?M\.?)?)?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"([0-9]{5})(?:[.,]([0-9]{1,20}))?")
_DAY_ZERO = datetime(1899, 12, 30)


class DateOrder(StrEnum):
    DMY = auto()
    MDY = auto()


class Dates:
    """Those of one file. A spreadsheet writes them all in one order, so any of them may show which."""

    def __init__(self, cells: Iterable[str], given: str | None, how_to_give: str) -> None:
        self._cells = cells
        self._given = given
        self._how_to_give = how_to_give
        self.note = ""  # how an ambiguous date was read

    def read(self, cell: str) -> datetime | date | None:
        """None if it is not such a cell."""
        if serial := _SERIAL.fullmatch(cell):
            return _from_serial(cell, int(serial[1]), (serial[2] or "").rstrip("0"))
        if not (found := _DATE.fullmatch(cell)):
            return None
        year, month, day, first, _, _, _, hour, minute, seconds, half = found.groups()
        try:
            on = self._day(found) if first else date(int(year), int(month), int(day))
            if not hour:
                return on
            hours = int(hour) % 12 + 12 * (half in "Pp") if half and int(hour) <= 12 else int(hour)
            return datetime(on.year, on.month, on.day, hours, int(minute), int(seconds or 0))
        except ValueError:
            raise BadInput(f"There is no such date or time as “{cell}”. Write it like 2030-03-14 09:00.") from None

    def _day(self, found: re.Match[str]) -> date:
        first, second, year = int(found["first"]), int(found["second"]), int(found["last"])
        year += 2000 if year < 100 else 0
        if max(first, second) > 12 or first == second:
            return date(year, min(first, second), max(first, second))
        readings = {DateOrder.DMY: date(year, second, first), DateOrder.MDY: date(year, first, second)}
        possible = self._shown | {DateOrder(self._given)} if self._given else self._shown
        if len(possible) != 1:
            either = " or ".join(map(format_day, readings.values()))
            other = f"The file's dates do not all fit {self._given or 'one order'}" if possible else self._how_to_give
            raise BadInput(f"“{found[0]}” could be {either}. {other}. Dates like 2030-03-14 always work.")
        day = readings[min(possible)]
        self.note = self.note or f"“{found[0]}” was read as {format_day(day)}, and other dates in the same order."
        return day

    @cached_property
    def _shown(self) -> set[DateOrder]:
        orders = set()
        for found in map(_DATE.fullmatch, self._cells):
            if found and found["first"]:
                # No locale writes the month first with dots.
                if int(found["second"]) > 12:
                    orders.add(DateOrder.MDY)
                elif int(found["first"]) > 12 or found["mark"] == ".":
                    orders.add(DateOrder.DMY)
        return orders


def _from_serial(cell: str, days: int, decimals: str) -> datetime | date:
    day = _DAY_ZERO + timedelta(days=days)
    if not decimals:
        return day.date()
    seconds = float(f"0.{decimals}") * 86_400
    # A spreadsheet saves only the decimals that it shows. Four are enough for the minute, and six for the second.
    if len(decimals) < 4 and round(seconds) % 60:
        raise BadInput(f"“{cell}” is a date shown as a rounded number. Format the column as a date and time.")
    return day + timedelta(seconds=round(seconds) if len(decimals) > 5 else round(seconds / 60) * 60)
