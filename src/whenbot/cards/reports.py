"""The report, as a card and as JSON."""

from datetime import UTC, timedelta
from typing import Any

from whenbot.cards import wording
from whenbot.cards.answers import prose
from whenbot.platforms.cards import Card, Code, Line, Strong
from whenbot.schedules.outlines import Outline
from whenbot.schedules.reports import FAILURES, SUCCESSES, Figures, Report, ScheduleFigures
from whenbot.store.charges import Spent
from whenbot.timing.wording import format_day

_AGENTS_SHOWN, _SCHEDULES_SHOWN = 4, 8
_NOTHING = "Nothing has run in this time. Try `remind me in 10 minutes to stretch`."


def report_card(report: Report, limit: int | None = _SCHEDULES_SHOWN) -> Card:
    lines: list[Line] = []
    if report.by_schedule:
        lines += [*_agent_lines(report, limit), (Strong("By schedule"),), *_schedule_lines(report, limit)]
    if report.conversations and report.conversations.dollars:
        lines.append((Strong("Conversations"), f": {cost(report.conversations)}"))
    if report.hidden:
        hidden = wording.plural(report.hidden, "schedule")
        lines.append((f"Not counted: {hidden} from conversations that you can't read.",))
    return Card(_title(report), lines=tuple(lines or [prose(_NOTHING)]))


def outline_card(outline: Outline) -> Card:
    total, some = outline.trends.total, outline.standing_out.by_schedule[:_SCHEDULES_SHOWN]
    successes, failures = (sum(total.outcomes[one] for one in these) for these in (SUCCESSES, FAILURES))
    in_all = Figures(total.runs, successes, failures, None, None, total.spent, 0, 0, 0, 0)
    late = f" · half under {brief(total.median_lateness)} late" if total.median_lateness else ""
    lines: list[Line] = [(Strong(f"In all, since {format_day(total.day)} (UTC)"), f": {_in_words(in_all)}{late}")]
    if outline.trends.withholds:
        lines.append(("Other people's schedules count only if all their places are public.",))
    if some:
        lines += [(Strong("Failing, never woken or costliest"),), *(_schedule_line(one, 30) for one in some)]
    lines.append(prose("There are too many to go through here. `whenbot report` shows each agent and schedule."))
    earlier = len(outline.trends.days) - 1
    title = "Today and " + ("yesterday" if earlier == 1 else f"the {earlier} days before")
    return Card(title, lines=tuple(lines))


def as_json(report: Report) -> dict[str, Any]:
    return {
        "days": report.days,
        "since": f"{report.since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "until": f"{report.until.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "agents": [{"agent": one.agent, **_figures_json(one.figures)} for one in report.by_agent],
        "schedules": [_schedule_json(one) for one in report.by_schedule],
        "conversations": report.conversations._asdict() if report.conversations else None,
        "hidden": report.hidden,
    }


def _title(report: Report) -> str:
    return "The last " + ("24 hours" if report.days == 1 else wording.plural(report.days, "day"))


def _agent_lines(report: Report, limit: int | None) -> list[Line]:
    shown = report.by_agent if limit is None else report.by_agent[:_AGENTS_SHOWN]
    lines: list[Line] = [(Strong("By agent"),)]
    lines += [(Code(one.agent) if one.agent else "no model", f": {_in_words(one.figures)}") for one in shown]
    if more := len(report.by_agent) - len(shown):
        lines.append((f"And {more:,} more.",))
    return lines


def _schedule_lines(report: Report, limit: int | None) -> list[Line]:
    lines = [_schedule_line(one, 30 if limit else 60) for one in report.by_schedule[:limit]]
    if rest := report.by_schedule[len(lines) :]:
        troubled = sum(one.needs_a_look for one in rest)
        worry = f", {troubled:,} with failures or a gate that has never woken" if troubled else ""
        lines.append(prose(f"And {len(rest):,} more{worry}. `whenbot report` shows all."))
    return lines


def _schedule_line(one: ScheduleFigures, width: int) -> Line:
    schedule = one.schedule
    line: Line = (Code(schedule.id), f" “{wording.gist(schedule, width)}”: ")
    if schedule.failures:
        line += (Strong("failing"), " · ")
    if one.never_woken is not None:
        line += (Strong(f"never woken in {wording.plural(one.never_woken, 'check')}"), " · ")
    return (*line, _in_words(one.figures))


def _in_words(figures: Figures) -> str:
    parts = [wording.plural(figures.runs, "run")]
    if figures.success_rate is not None:
        parts.append(f"{percent(figures.success_rate)} success")
    if figures.median_lateness is not None and figures.worst_lateness is not None:
        parts.append(f"median {brief(figures.median_lateness)} late, worst {brief(figures.worst_lateness)}")
    if figures.spent.dollars:
        parts.append(cost(figures.spent))
    if figures.skip_rate is not None:
        parts.append(f"{percent(figures.skip_rate)} skipped")
        if figures.turns_saved:
            parts.append(f"{wording.plural(figures.turns_saved, 'turn')} saved")
        parts.append(wording.plural(figures.gate_calls, "gate call"))
    return " · ".join(parts)


def percent(share: float) -> str:
    """One failure in a million must not read as none."""
    share = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def brief(span: timedelta) -> str:
    seconds = span.total_seconds()
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f}".removesuffix(".0") + " s" if seconds < 60 else wording.duration(span)


def cost(spent: Spent) -> str:
    return "about " * spent.assumed + wording.dollars(spent.dollars)


def _schedule_json(one: ScheduleFigures) -> dict[str, Any]:
    return {
        **{field: getattr(one.schedule, field) for field in ("id", "name", "kind", "status")},
        "agent": one.agent,
        **_figures_json(one.figures),
        "failures_in_a_row": one.schedule.failures,
        "never_woken": None if one.never_woken is None else {"checks": one.never_woken},
    }


def _figures_json(figures: Figures) -> dict[str, Any]:
    counts = ("runs", "successes", "failures", "success_rate", "checks", "skips", "skip_rate", "turns_saved")
    lateness = {"median": figures.median_lateness, "worst": figures.worst_lateness}
    return {
        **{name: getattr(figures, name) for name in (*counts, "gate_calls")},
        "lateness_seconds": {name: None if span is None else span.total_seconds() for name, span in lateness.items()},
        "spend": figures.spent._asdict(),
    }
