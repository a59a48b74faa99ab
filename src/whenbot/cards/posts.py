"""What a schedule posts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from whenbot.cards import wording
from whenbot.cards.actions import Decline, OnSchedule, SaveAsFlow
from whenbot.cards.reminders import snooze_buttons
from whenbot.config.settings import TERMINAL
from whenbot.platforms.cards import Button, Card, Code, Span, plain_text
from whenbot.platforms.mentions import Mention
from whenbot.platforms.posts import Post
from whenbot.schedules import rights
from whenbot.schedules.rights import Act
from whenbot.schedules.transitions import ON_TRIAL
from whenbot.store.options import Replies
from whenbot.store.records import Place, Run, Schedule
from whenbot.store.states import Kind, Outcome

_FATES = {
    Outcome.SUCCEEDED: "Done",
    Outcome.QUIET: "Nothing sent",
    Outcome.SKIPPED: "Skipped",
    Outcome.CANCELLED: "Cancelled",
}


def message_post(schedule: Schedule, target: Place) -> Post:
    buttons = snooze_buttons(schedule.id, schedule.version) if rights.is_reminder(schedule) else _stop(schedule, target)
    footer, pings, files = _footer(schedule), _pings(schedule, target), schedule.extras.files
    return Post(schedule.text, footer=footer, pings=pings, buttons=buttons, title=schedule.name, files=files)


def heads_up_post(schedule: Schedule, target: Place, ahead: timedelta) -> Post:
    """It never shows an instruction, which is not for the channel."""
    exact = schedule.kind is Kind.MESSAGE
    what = schedule.text if exact else schedule.name or "a scheduled post"
    gap = "\n" if "\n" in what else " "
    return Post(
        f"Heads-up, in {wording.duration(ahead)}:{gap}{what}",
        footer=_footer(schedule),
        pings=_pings(schedule, target) if exact else (),
        buttons=_stop(schedule, target),
    )


def agent_post(schedule: Schedule, to: Place, text: str, replayable: str = "") -> Post:
    """A result, or a message that was sent beside it. `replayable` is its run, if that could become a flow."""
    footer, buttons = _footer(schedule), _stop(schedule, to)
    replies = rights.replies_to(schedule, to.address)
    if replies is not Replies.ANSWERED and not (to.is_person and to.id == schedule.author):
        footer += " · Replies are passed on to them" if replies is Replies.PASSED else " · Replies are not read"
    if to in schedule.targets and not (buttons and schedule.author):
        buttons = _controls(schedule) + (SaveAsFlow(replayable).button(),) * bool(replayable) + buttons
    above = "" if to in schedule.recipients else schedule.extras.above
    pings = _pings(schedule, to) if above else ()
    return Post(text, markdown=True, footer=footer, pings=pings, buttons=buttons, above=above, title=schedule.name)


def preview_post(schedule: Schedule, text: str, person: str | None = None) -> Post:
    footer = f"Preview of {schedule.id}{f' for {wording.shorten(person, 60)}' if person else ''} · Nothing was sent"
    buttons: tuple[Button, ...] = ()
    if schedule.reason == ON_TRIAL and not person:
        activate, cancel = (OnSchedule(act, schedule.id, on_post=True) for act in (Act.RESUME, Act.CANCEL))
        buttons = (activate.button("Activate"), cancel.button())
    return Post(
        text,
        markdown=(schedule.kind is not Kind.MESSAGE or schedule.is_watcher) and bool(person or not schedule.each),
        footer=footer,
        buttons=buttons,
        above=schedule.extras.above if person or not schedule.each else "",
        files=schedule.extras.files,
    )


def summary_post(schedule: Schedule, text: str) -> Post:
    return Post(text, footer=_footer(schedule), buttons=_controls(schedule))


def summary(schedule: Schedule, children: Sequence[Run]) -> str:
    """What became of each person's run."""
    alike: dict[str, list[str]] = {}
    for run in children:
        fate = _FATES.get(run.outcome or Outcome.FAILED, "Failed")
        alike.setdefault(f"{fate} for {{}}. {run.reason or ''}".strip(), []).append(
            run.person_name or f"<@{run.person}>"
        )
    people = "1 person" if len(children) == 1 else f"{len(children)} people"
    lines = [f"• {line.replace('{}', ', '.join(names), 1)}" for line, names in sorted(alike.items())]
    return "\n".join([f"“{wording.gist(schedule)}” ran for {people}.", *lines])


def as_post(card: Card) -> Post:
    """For a card that is not the direct answer to an event, and so goes through the outbox."""
    lines = ("".join(map(_written, line)) for line in card.lines)
    quote = (f"│ {line}" for line in card.quote.splitlines())
    return Post(
        "\n".join(filter(None, [card.title, *quote, *lines, card.typed and f"```\n{card.typed}\n```"])),
        buttons=card.buttons,
    )


def marked_late(post: Post, lateness: timedelta) -> Post:
    return replace(post, footer=" · ".join(filter(None, [post.footer, f"{wording.duration(lateness)} late"])))


def _written(span: Span) -> str:
    if isinstance(span, Mention) and span.id.isalnum() and span.id == span.id.upper():
        return span.token
    return f"`{span.text}`" if isinstance(span, Code) else plain_text(span)


def _pings(schedule: Schedule, target: Place) -> tuple[str, ...]:
    return schedule.pings if target.platform == schedule.platform else ()


def _footer(schedule: Schedule) -> str:
    return f"Scheduled by {wording.author(schedule)} · {schedule.id}"


def _controls(schedule: Schedule) -> tuple[Button, ...]:
    acts = (Act.RUN, Act.PAUSE) if schedule.rule.repeats else (Act.RUN,)
    return tuple(OnSchedule(act, schedule.id, on_post=True).button() for act in acts)


def _stop(schedule: Schedule, target: Place) -> tuple[Button, ...]:
    if not target.is_person or target.id == schedule.author or target.platform == TERMINAL:
        return ()
    if len(schedule.targets + schedule.recipients + schedule.each) > 1:
        return (Decline(schedule.id).button(),)
    return (OnSchedule(Act.CANCEL, schedule.id, on_post=True).button("Stop"),)
