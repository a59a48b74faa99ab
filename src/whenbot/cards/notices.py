"""What an author is told when something did not go out."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from whenbot.cards import wording
from whenbot.cards.actions import OnSchedule, OpenForm
from whenbot.platforms.posts import Post
from whenbot.schedules.rights import Act
from whenbot.store.records import Run, Schedule
from whenbot.store.states import GateAnswer, Kind, Trigger


def paused(schedule: Schedule, reason: str) -> Post:
    button = OnSchedule(Act.RESUME, schedule.id, on_post=True).button()
    return Post(f"I paused {_called(schedule)}. {reason}", buttons=(button,))


def passed(schedule: Schedule) -> Post:
    buttons = (OnSchedule(Act.RUN, schedule.id, on_post=True).button(), OpenForm(schedule.id).button())
    return Post(f"The pause of {_called(schedule)} is over, but its last time passed meanwhile.", buttons=buttons)


def orphaned(schedule: Schedule, reason: str) -> Post:
    """For an owner, who may not be able to read it."""
    return Post(f"I paused {schedule.id}, a {schedule.kind} by {wording.author(schedule)}. {reason}")


def failed(schedule: Schedule, reason: str, run: Run) -> Post:
    button = OnSchedule(Act.RUN, schedule.id, on_post=True).button("Retry")
    if run.trigger is Trigger.HEADS_UP:
        return Post(f"The heads-up for {_called(schedule)} did not go out. {reason}")
    if run.gate is GateAnswer.BROKEN:
        return Post(
            f"I couldn't make the check of {_called(schedule)}. {reason} I'll keep trying, and say when it works."
        )
    if run.acted and run.findings and not run.result:
        found = f"It had already acted, so it won't run again for what its gate found:\n\n{run.findings}"
        return Post(f"The {schedule.kind} {schedule.id} failed. {reason} {found}", markdown=True)
    several = len(schedule.targets) + len(schedule.recipients) + len(schedule.options.routes) > 1
    if several and (run.result or run.kind is Kind.MESSAGE):
        # With no Retry, which would send it again where it has arrived.
        return Post(f"{_called(schedule)} did not reach every place. {reason} `history {schedule.id}` has its posts.")
    return Post(
        f"The {schedule.kind} {schedule.id} did not go out. {reason}\n\n{schedule.text or run.result or ''}".strip(),
        buttons=(button,),
    )


def phase_post(routine: Schedule, state: str) -> Post:
    return Post(f"The routine {_called(routine)}: {state}")


def capped(schedule: Schedule, reason: str) -> Post:
    later = (
        "I won't write about each repeat that this stops."
        if schedule.next_slot
        else f"`run {schedule.id}` tries it again."
    )
    return Post(f"I stopped a run of {_called(schedule)}. {reason} {later}")


def not_approved(schedule: Schedule) -> Post:
    return Post(f"Nobody approved the result of {_called(schedule)} in time. `result {schedule.id}` shows it.")


def no_preview(schedule: Schedule, reason: str) -> Post:
    button = OnSchedule(Act.PREVIEW, schedule.id, on_post=True).button("Retry")
    return Post(f"The preview of {_called(schedule)} failed. {reason}", buttons=(button,))


def no_answer(reason: str, reply_to: str) -> Post:
    return Post(f"I couldn't finish answering. {reason} What `help` lists needs no model.", reply_to=reply_to)


def answer_undelivered(answer: str, reason: str) -> Post:
    return Post(f"I couldn't answer where you asked. {reason}\n\n{answer}", markdown=True)


def passed_on(schedule: Schedule, name: str, text: str) -> Post:
    return Post(f"{name} replied to {_called(schedule)}:\n\n{text}")


def recovered(schedule: Schedule) -> Post:
    return Post(f"{_called(schedule)} is working again, after {wording.plural(schedule.failures, 'failed run')}.")


def missed(named: Sequence[tuple[Schedule, datetime]], others: int, zone: tzinfo | None, now: datetime) -> Post:
    """`named` are some of one person's schedules, each with the first slot that it missed."""
    lines = ["I could not send these when they were due. If the latest was not too late, I have sent that one:"]
    lines += [f"• {_called(one)}, from {wording.zoned(slot, zone or one.zone, now)}" for one, slot in named]
    if others:
        lines.append(f"• and {others:,} more, which `history` shows")
    buttons = tuple(
        OnSchedule(Act.RUN, one.id, on_post=True).button("Run now" if len(named) == 1 else f"Run {one.id} now")
        for one, _ in named
    )
    return Post("\n".join(lines), buttons=buttons)


def _called(schedule: Schedule) -> str:
    return f"{schedule.id} (“{wording.gist(schedule)}”)"
