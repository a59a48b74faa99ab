"""The Report tab."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from fastapi import APIRouter, Request, Response

from whenbot.cards import reports, wording
from whenbot.schedules.reports import DAYS, FAILURES, SUCCESSES
from whenbot.schedules.trends import Period, trends
from whenbot.store.states import Outcome
from whenbot.timing.wording import format_day
from whenbot.web.pages.frame import framed
from whenbot.web.pages.plots import HEIGHT, Plot, Series
from whenbot.web.site import Visitor

router = APIRouter()
_PERIODS = (7, DAYS, 90)
_NEITHER = set(Outcome) - {*SUCCESSES, *FAILURES}


@router.get("/report")
async def show(request: Request, visit: Visitor, days: int = DAYS) -> Response:
    found = await trends(visit.site.database, visit.actor, days, visit.now)
    shown = {
        "total": found.total,
        "withholds": found.withholds,
        "successes": _count(found.total, SUCCESSES),
        "failures": _count(found.total, FAILURES),
        "plots": _plots(found.days),
    }
    return await framed(request, visit, "report.html", days=days, periods=_PERIODS, height=HEIGHT, **shown)


def _plots(periods: Sequence[Period]) -> list[Plot]:
    days = [format_day(one.day, with_year=False) for one in periods]
    outcomes = [
        Series(name, style, [_count(one, these) for one in periods])
        for name, style, these in (
            ("Succeeded", "good", SUCCESSES),
            ("Skipped", "idle", _NEITHER),
            ("Failed", "bad", FAILURES),
        )
    ]
    lateness = [
        Series("99th percentile", "faint", [_seconds(one.p99_lateness) for one in periods]),
        Series("Median", "main", [_seconds(one.median_lateness) for one in periods]),
    ]
    spend = [Series("Spend", "main", [one.spent.dollars for one in periods])]
    turns = [
        Series("Taken", "main", [one.turns for one in periods]),
        Series("Saved", "faint", [one.turns_saved for one in periods]),
    ]
    no_turns = "A gate saves a turn when it finds nothing new, and so the model is not asked. None has yet."
    return [
        Plot("Outcomes", "No run has ended in this time.", days, outcomes, _whole),
        Plot("Lateness", "Nothing that was due at a set time has gone out.", days, lateness, _span, stacked=False),
        Plot("Spend", "No model was asked. Messages and flows cost nothing.", days, spend, wording.dollars),
        Plot("Turns saved", no_turns, days, turns, _whole),
    ]


def _count(period: Period, outcomes: Collection[Outcome]) -> int:
    return sum(period.outcomes[one] for one in outcomes)


def _seconds(span: timedelta | None) -> float | None:
    return None if span is None else span.total_seconds()


def _span(seconds: float) -> str:
    return reports.brief(timedelta(seconds=seconds))


def _whole(count: float) -> str:
    return f"{count:,.0f}"
