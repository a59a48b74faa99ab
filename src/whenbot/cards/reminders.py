"""A personal reminder's buttons, and the form that asks when to be reminded."""

from dataclasses import dataclass, replace

from whenbot.cards import wording
from whenbot.cards.actions import Later, OnReminder, ReopenReminder
from whenbot.cards.answers import prose
from whenbot.platforms.cards import Button, Card
from whenbot.platforms.forms import Choice, Entry, Field, Form

FORM = "remind:"  # how its id begins
_LABELS = {
    Later.DONE: "Done",
    Later.MINUTES: "Snooze 20 min",
    Later.HOUR: "1 hour",
    Later.TOMORROW: "Tomorrow",
    Later.OTHER: "Other…",
}
_SOON = (
    Choice(Later.MINUTES, "In 20 minutes"),
    Choice(Later.HOUR, "In an hour"),
    Choice(Later.TOMORROW, "Tomorrow morning"),
)
_EXCERPT = 300


@dataclass(frozen=True)
class Reminding:
    """The form as it stands: about a message, or about the reminder that it snoozes."""

    about: str = ""
    snoozes: str = ""  # a schedule's id, and the version of it that was posted
    version: int = 0
    soon: str = Later.HOUR
    when: str = ""
    note: str = ""
    error: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.note.strip(), self.about]))


def snooze_buttons(schedule_id: str, version: int) -> tuple[Button, ...]:
    return tuple(OnReminder(later, schedule_id, version).button(label) for later, label in _LABELS.items())


def about_message(text: str, link: str) -> str:
    excerpt = wording.shorten(" ".join(text.split()), _EXCERPT)
    return f"About “{excerpt}”\n{link}" if excerpt else link


def reminder_form(id: str, state: Reminding) -> Form:
    when = Field("when", "Or another time", value=state.when, example="Friday at 3pm", error=state.error)
    if state.snoozes:
        return Form(FORM + id, "Snooze", "Snooze", (replace(when, label="Until", required=True),))
    fields = (
        Field("soon", "When", Entry.CHOICE, state.soon, choices=_SOON),
        when,
        Field("note", "Note", Entry.LINES, state.note),
    )
    return Form(FORM + id, "Remind me about this", "Remind me", fields)


def reminder_form_card(id: str, state: Reminding) -> Card:
    button = ReopenReminder(id).button("Choose a time")
    return Card(lines=(prose(state.error or "When shall I remind you?"),), buttons=(button,))
