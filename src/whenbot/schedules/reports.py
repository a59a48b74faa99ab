"""How each agent and schedule has fared over a period, in counts only."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from whenbot.config.errors import BadInput
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import Views
from whenbot.store import figures, schedules
from whenbot.store.charges import Spent
from whenbot.store.database import Database
from whenbot.store.figures import Alike
from whenbot.store.records import Schedule
from whenbot.store.states import WENT_WRONG, GateAnswer, Outcome

DAYS = 30  # unless another period is asked for
_MOST_DAYS = 36_500  # as long as history can be kept
SUCCESSES = (Outcome.SUCCEEDED, Outcome.QUIET)
FAILURES = (*WENT_WRONG, Outcome.MISSED)
_SKIPS = (GateAnswer.BASELINE, GateAnswer.SKIP)


@dataclass(frozen=True)
class Figures:
    runs: int  # skipped ones, and those still under way, too
    successes: int
    failures: int
    median_lateness: timedelta | None  # too high by a tenth, or by 10 ms, at most
    worst_lateness: timedelta | None
    spent: Spent
    checks: int
    skips: int
    turns_saved: int
    gate_calls: int

    @property
    def success_rate(self) -> float | None:
        return self.successes / judged if (judged := self.successes + self.failures) else None

    @property
    def skip_rate(self) -> float | None:
        return self.skips / self.checks if self.checks else None


@dataclass(frozen=True)
class ScheduleFigures:
    schedule: Schedule
    agent: str | None  # None where it uses no model
    figures: Figures
    never_woken: int | None  # if its gate has never woken, how many checks that has made

    @property
    def needs_a_look(self) -> bool:
        return bool(self.schedule.failures or self.figures.failures) or self.never_woken is not None


@dataclass(frozen=True)
class AgentFigures:
    agent: str | None
    figures: Figures


@dataclass(frozen=True)
class Report:
    days: int
    since: datetime
    until: datetime
    by_agent: tuple[AgentFigures, ...]  # the costliest first, and no model last
    by_schedule: tuple[ScheduleFigures, ...]  # those that need a look first, and then the costliest
    conversations: Spent | None  # for the operator only
    hidden: int  # schedules that the actor cannot read, which are in no figure

    @property
    def schedules(self) -> tuple[Schedule, ...]:
        return tuple(one.schedule for one in self.by_schedule)


def start_of(days: int, now: datetime) -> datetime:
    if not 1 <= days <= _MOST_DAYS:
        raise BadInput(f"A report covers from 1 to {_MOST_DAYS:,} days. Try 7.")
    return now - timedelta(days=days)


async def report(database: Database, views: Views, actor: Actor, days: int, now: datetime) -> Report:
    return await report_since(database, views, actor, start_of(days, now), now)


async def report_since(
    database: Database, views: Views, actor: Actor, since: datetime, now: datetime, only: tuple[str, ...] | None = None
) -> Report:
    among = figures.Among(rights.scope(actor), only)
    runs = await database.read(figures.runs, among, since, now)
    spend = await database.read(figures.spend, among, since, now)
    gated = await database.read(figures.perhaps_gated, among)
    never_woken = await database.read(figures.never_woken, among)
    # Adding up many thousands of schedules on the event loop would make posts late.
    by_id = await asyncio.to_thread(_by_schedule, runs)
    active = by_id.keys() | spend.keys()
    found = await database.read(schedules.get_many, list(active | gated))
    seen = await views.of(actor, [one for one in found if one.id in active or one.options.gate])
    readable = [view.schedule for view in seen if view.readable]
    by_agent, by_schedule = await asyncio.to_thread(_add_up, readable, by_id, spend, never_woken)
    conversations = spend.get("", Spent()) if actor.is_operator else None
    return Report((now - since).days, since, now, by_agent, by_schedule, conversations, len(seen) - len(readable))


def _by_schedule(runs: Iterable[Alike]) -> dict[str, list[Alike]]:
    by_id = defaultdict(list)
    for alike in runs:
        by_id[alike.schedule_id].append(alike)
    return by_id


def _add_up(
    found: Sequence[Schedule],
    runs: Mapping[str, Sequence[Alike]],
    spend: Mapping[str, Spent],
    never_woken: Mapping[str, int],
) -> tuple[tuple[AgentFigures, ...], tuple[ScheduleFigures, ...]]:
    def figures_of(ids: Sequence[str]) -> Figures:
        return _figures((alike for id in ids for alike in runs.get(id, ())), [spend[id] for id in ids if id in spend])

    by_schedule, theirs = [], defaultdict(list)
    for one in found:
        agent = one.options.agent if one.kind.uses_a_model else None
        theirs[agent].append(one.id)
        checks = never_woken.get(one.id) if one.options.gate else None
        by_schedule.append(ScheduleFigures(one, agent, figures_of([one.id]), checks))
    by_agent = [AgentFigures(agent, figures_of(ids)) for agent, ids in theirs.items()]
    by_agent.sort(key=lambda one: (one.agent is None, -one.figures.spent.dollars, one.agent))
    return tuple(by_agent), tuple(sorted(by_schedule, key=_rank))


def _rank(one: ScheduleFigures) -> tuple[bool, bool, int, float, int, str]:
    sound, its = not one.schedule.failures, one.figures
    return sound, one.never_woken is None, -its.failures, -its.spent.dollars, -its.runs, one.schedule.id


def _figures(counted: Iterable[Alike], spend: Sequence[Spent]) -> Figures:
    runs = successes = failures = checks = skips = saved = calls = 0
    late: Counter[int] = Counter()
    for _, kind, outcome, gate, count, gate_calls, lateness in counted:
        runs += count
        successes += count * (outcome in SUCCESSES)
        failures += count * (outcome in FAILURES)
        if gate and gate is not GateAnswer.ASLEEP:
            checks += count
            skips += count * (gate in _SKIPS)
            saved += count * figures.saves_a_turn(kind, gate)
            calls += gate_calls
        if lateness is not None:
            late[max(lateness, 0)] += count
    worst = timedelta(microseconds=max(late)) if late else None
    median = percentile(late, 50)
    return Figures(runs, successes, failures, median, worst, _total(spend), checks, skips, saved, calls)


def percentile(late: Counter[int], percent: int) -> timedelta | None:
    """`late` counts runs by microseconds. Between two runs, it is the lower."""
    left = late.total() * percent
    for microseconds in sorted(late):
        left -= late[microseconds] * 100
        if left <= 0:
            return timedelta(microseconds=microseconds)
    return None


def _total(spend: Sequence[Spent]) -> Spent:
    inputs, outputs, dollars, assumed = zip(Spent(), *spend, strict=True)
    return Spent(sum(inputs), sum(outputs), sum(dollars), any(assumed))
