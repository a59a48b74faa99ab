"""The cards that list schedules and runs."""

from collections.abc import Sequence
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.actions import TurnPage
from whenbot.platforms.cards import Card, Code, Line, Link, Strong
from whenbot.schedules.views import History, Page, View
from whenbot.store.gates import Idle
from whenbot.store.records import Schedule
from whenbot.store.runs import PastRun
from whenbot.store.states import Status, Trigger

PAGE_SIZE = 10
HISTORY_SIZE = 10
_TRIGGERS = {Trigger.RUN_NOW: " (Run now)", Trigger.PREVIEW: " (preview)", Trigger.BASELINE: " (first check)"}
_TRIGGERS[Trigger.HEADS_UP] = " (heads-up)"


def list_card(page: Page, ended: bool, now: datetime, undelivered: Sequence[str] = ()) -> Card:
    lines = [schedule_line(view, now) for view in page.views]
    lines = lines or [("Nothing is scheduled. Try ", Code("remind me in 10 minutes to stretch"), ".")]
    lines += map(undelivered_line, undelivered)
    turns = (("Previous", page.number - 1), ("Next", page.number + 1))
    buttons = tuple(TurnPage(number, ended).button(label) for label, number in turns if 1 <= number <= page.pages)
    return Card(page_title(page), lines=tuple(lines), buttons=buttons)


def undelivered_line(notice: str) -> Line:
    return (Strong("I couldn't DM you this"), f": {wording.shorten(notice, 200)}")


def page_title(page: Page) -> str:
    if page.more:
        return f"Over {page.total:,} schedules, page {page.number}"
    return wording.plural(page.total, "schedule") + (f", page {page.number} of {page.pages}" if page.pages > 1 else "")


def history_card(history: History, now: datetime) -> Card:
    views = list(history.views.values())
    lines = tuple(
        _paused_line(one.schedule, now) for one in views[:3] if one.readable and one.schedule.status is Status.PAUSED
    )
    lines += tuple(_idle_line(idle, history.views[idle.schedule_id].schedule, now) for idle in history.idle)
    lines += tuple(_run_line(past, history.views[past.run.schedule].schedule, now) for past in history.runs)
    return Card("History", lines=lines or (("There are no runs to show.",),))


def schedule_line(view: View, now: datetime) -> Line:
    schedule = view.schedule
    if not view.readable:
        return (Code(schedule.id), f" a private {schedule.kind} by {wording.author(schedule)} · {schedule.status}")
    state = ("next ", wording.moment(schedule.next_slot, schedule, now)) if schedule.next_slot else (schedule.status,)
    if schedule.resume_at and schedule.status is Status.PAUSED:
        state = ("paused until ", wording.moment(schedule.resume_at, schedule, now))
    rule = schedule.sound_rule
    repeat = f"{wording.shorten(rule.describe(), 60)}, " if rule and rule.repeats else ""
    what = f" {wording.kind(schedule)} “{wording.gist(schedule)}” → "
    return (
        Code(schedule.id),
        what,
        *wording.places(schedule.each or schedule.targets, schedule.platform, 2),
        f" · {repeat}",
        *state,
    )


def _paused_line(schedule: Schedule, now: datetime) -> Line:
    since = wording.moment(schedule.paused_at or schedule.changed_at, schedule, now)
    return (
        Code(schedule.id),
        " has been ",
        Strong("paused"),
        " since ",
        since,
        f". {wording.shorten(schedule.reason, 120)}".rstrip(),
    )


def _idle_line(idle: Idle, schedule: Schedule, now: datetime) -> Line:
    said = f" had nothing to do {wording.plural(idle.slots, 'time')}, last "
    return (
        Code(schedule.id),
        said,
        wording.moment(idle.last_at, schedule, now),
        " · ",
        Code(f"history {schedule.id} all"),
    )


def _run_line(past: PastRun, schedule: Schedule, now: datetime) -> Line:
    run = past.run
    line: Line = (Code(schedule.id), " ", wording.moment(run.due_at, schedule, now))
    whose = f" for {wording.shorten(run.person_name or run.person, 30)}" if run.person else ""
    line += (f"{_TRIGGERS.get(run.trigger, '')}{whose}: ", Strong(run.state.replace("_", " ")))
    if reason := past.explanation:
        line += (f". {wording.shorten(reason, 120)}",)
    if (spent := past.spent) and (tokens := spent.input_tokens + spent.output_tokens):
        line += (f" · {tokens:,} tokens, {'about ' * spent.assumed}{wording.dollars(spent.dollars)}",)
    if run.gate and run.gate_calls:
        line += (f" · gate: {run.gate}, {wording.plural(run.gate_calls, 'call')}",)
    for delivery in past.deliveries[:3]:
        if delivery.link:
            line += (" · ", Link("post", delivery.link))
    return line
