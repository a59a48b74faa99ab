"""Works out the bars of a plot by day. The template draws them, and lists the same figures as a table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

HEIGHT = 100
_FILL = 0.7  # of each day's width
_LEAST = 1.5  # so that one failure in a thousand runs can be seen


@dataclass(frozen=True)
class Series:
    name: str
    style: str
    values: Sequence[float | None]  # by day; None where there was nothing to measure


@dataclass(frozen=True)
class Bar:
    style: str
    title: str
    x: float
    y: float
    height: float
    width: float = _FILL


@dataclass(frozen=True)
class Plot:
    title: str
    nothing: str  # what to say if it has no bars
    days: Sequence[str]
    series: Sequence[Series]
    write: Callable[[float], str]
    stacked: bool = True  # if not, each is drawn over the one before

    @property
    def top(self) -> float:
        """A round number, as is its half."""
        most = max(map(sum if self.stacked else max, self._by_day))
        power = 10.0 ** math.floor(math.log10(most or 1))
        steps = (2, 4, 6, 8, 10) if power == 1 else (1, 2, 3, 4, 5, 6, 8, 10)
        return next(step * power for step in steps if step * power >= most)

    @property
    def scale(self) -> list[str]:
        return [self.write(self.top), self.write(self.top / 2), "0"]

    @property
    def bars(self) -> list[Bar]:
        bars, unit = [], HEIGHT / self.top
        for day, values in enumerate(self._by_day):
            heights = [max(value * unit, _LEAST) if value else 0 for value in values]
            tops = accumulate(heights) if self.stacked else heights
            for one, value, height, top in zip(self.series, values, heights, tops, strict=True):
                if value:
                    title = f"{self.days[day]}. {one.name}: {self.write(value)}"
                    bars.append(Bar(one.style, title, day + (1 - _FILL) / 2, HEIGHT - top, height))
        return bars

    @property
    def _by_day(self) -> list[list[float]]:
        return [[one.values[day] or 0 for one in self.series] for day in range(len(self.days))]
