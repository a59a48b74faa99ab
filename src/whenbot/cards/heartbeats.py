"""The card that shows how each agent's routines are doing."""

from collections.abc import Sequence
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.answers import prose
from whenbot.platforms.cards import Card, Code, Line, Strong
from whenbot.schedules.heartbeats import TOTALS_DAYS, Alert, Beat, Heartbeat, Routine

_ROOM = 6  # routines that fit on a card, with as many alerts; the agents share it
_OFF = "Routines are off, so none will run. `routines on` starts them."
_NONE = "There are no routines. Try `routine every hour in #ops: keep an eye on #alerts`."


def heartbeats_card(beats: Sequence[Heartbeat], routines_on: bool, now: datetime, limit: int | None = 3) -> Card:
    """`limit` counts agents. With none, nothing is left out or shortened."""
    shown = beats[:limit]
    lines = [] if routines_on else [prose(_OFF)]
    for beat in shown:
        lines += _agent_lines(beat, routines_on, now, None if limit is None else max(1, _ROOM // len(shown)))
    if more := len(beats) - len(shown):
        lines.append((f"And {wording.plural(more, 'more agent')}.",))
    if not beats:
        lines.append(prose(_NONE))
    return Card("Routines", lines=tuple(lines))


def _agent_lines(beat: Heartbeat, routines_on: bool, now: datetime, most: int | None) -> list[Line]:
    totals = ", ".join(f"{count:,} {fate}" for fate, count in beat.totals.items())
    lines: list[Line] = [(Strong(beat.agent), f" · last {TOTALS_DAYS} days: {totals}")]
    lines += [_routine_line(one, routines_on, now, whole=most is None) for one in beat.routines[:most]]
    if most and (more := len(beat.routines[most:])):
        lines.append((f"And {wording.plural(more, 'more routine')}.",))
    if beat.deliveries:
        lines.append((f"Newest first: {', '.join(map(_fate, beat.deliveries[:most]))}",))
    return lines + [_alert_line(one, now, whole=most is None) for one in beat.alerts[:most]]


def _routine_line(routine: Routine, routines_on: bool, now: datetime, whole: bool) -> Line:
    schedule = routine.schedule
    interval = routine.interval if whole else wording.shorten(routine.interval, 45)
    line: Line = (Code(schedule.id), f" “{wording.gist(schedule, 60 if whole else 30)}” · {interval} · ")
    line += (Strong(f"{routine.phase} now") if routine.phase else schedule.status,)
    line += (" · last ", wording.moment(routine.last.at, schedule, now)) if routine.last else (" · not run yet",)
    if schedule.next_slot and routines_on:
        line += (" · next ", wording.moment(schedule.next_slot, schedule, now))
    if schedule.failures:
        line += (" · ", Strong(f"{wording.plural(schedule.failures, 'error')} in a row"))
    return line


def _fate(beat: Beat) -> str:
    return beat.fate if beat.duration is None else f"{beat.fate} ({wording.duration(beat.duration)})"


def _alert_line(alert: Alert, now: datetime, whole: bool) -> Line:
    reason = " ".join(alert.reason.split())
    return (
        f"{'Transient' if alert.transient else 'Permanent'} error in ",
        Code(alert.schedule.id),
        ", ",
        wording.moment(alert.at, alert.schedule, now),
        f": {reason if whole else wording.shorten(reason, 80)}",
    )
