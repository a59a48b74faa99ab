"""How the schedules that a person may know about have fared day by day, in counts only. A day is one in UTC."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from whenbot.config.errors import BadInput
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.reports import percentile
from whenbot.store import rollups
from whenbot.store.charges import Spent
from whenbot.store.counting import BILLION, Counts, Measure, date_of, day_of
from whenbot.store.database import Database
from whenbot.store.states import Outcome

MOST_DAYS = 366


@dataclass(frozen=True)
class Period:
    """The runs that were due in it and have ended, and the model requests that were made in it."""

    day: date  # its first
    outcomes: Mapping[Outcome, int]  # has every outcome
    median_lateness: timedelta | None  # the top of its bucket, like the next
    p99_lateness: timedelta | None
    spent: Spent  # for the operator, with conversations
    turns: int  # runs that asked a model; as in spend, previews and each person's run count
    turns_saved: int

    @property
    def runs(self) -> int:
        return sum(self.outcomes.values())


@dataclass(frozen=True)
class Trends:
    days: tuple[Period, ...]  # every one, ending with today
    total: Period
    withholds: bool  # it has other people's schedules, but only the public ones


async def trends(database: Database, actor: Actor, days: int, now: datetime) -> Trends:
    scope = rights.scope(actor)
    if not 1 <= days <= MOST_DAYS:
        raise BadInput(f"Trends cover from 1 to {MOST_DAYS} days. Try 30.", about="days")
    wanted = range(day_of(now) - days + 1, day_of(now) + 1)
    found = await database.read(rollups.by_day, scope, wanted, now, actor.id)
    each, total = [found[day] for day in wanted], Counts()
    for counts in each:
        total.update(counts)
    withholds = not (actor.is_operator or scope.author)
    return Trends(tuple(map(_period, wanted, each)), _period(wanted[0], total), withholds)


def spent_in(counts: Counts) -> Spent:
    dollars = counts[Measure.SPEND] / BILLION
    return Spent(counts[Measure.INPUT], counts[Measure.OUTPUT], dollars, bool(counts[Measure.ASSUMED]))


def _period(day: int, counts: Counts) -> Period:
    outcomes = dict.fromkeys(Outcome, 0)
    for (_, _, outcome), count in counts.split(Measure.RUNS):
        outcomes[Outcome(outcome)] += count
    late: Counter[int] = Counter()
    for (_, _, bucket), count in counts.split(Measure.LATE):
        late[int(bucket) * 1000] += count
    lateness = percentile(late, 50), percentile(late, 99)
    return Period(date_of(day), outcomes, *lateness, spent_in(counts), counts[Measure.TURNS], counts[Measure.SAVED])
