"""What a button does. It is all in the button, so any process can take the click, at any later time."""

from dataclasses import dataclass
from enum import StrEnum, auto

from whenbot.platforms.cards import Button
from whenbot.platforms.forms import OPENS_FORM
from whenbot.schedules.rights import Act


@dataclass(frozen=True)
class OnSchedule:
    act: Act
    schedule_id: str
    on_post: bool = False  # the button is under a post, which the answer must not replace

    def button(self, label: str = "") -> Button:
        action = f"{self.act}:{self.schedule_id}" + (":post" if self.on_post else "")
        return Button(label or _LABELS[self.act], action, danger=self.act is Act.CANCEL)


@dataclass(frozen=True)
class Skip:
    schedule_id: str
    skipped: int  # as its card showed, so that a double click skips one

    def button(self) -> Button:
        return Button("Skip next", f"skip:{self.schedule_id}:{self.skipped}")


@dataclass(frozen=True)
class OpenForm:
    schedule_id: str = ""  # to edit; with none, the form is for a new one

    def button(self) -> Button:
        if self.schedule_id:
            return Button("Edit", f"{OPENS_FORM}edit:{self.schedule_id}")
        return Button("New schedule", f"{OPENS_FORM}new")


@dataclass(frozen=True)
class TurnPage:
    number: int
    ended: bool

    def button(self, label: str) -> Button:
        return Button(label, f"list:{self.number}" + (":all" if self.ended else ""))


@dataclass(frozen=True)
class Answer:
    approval_id: str
    position: int

    def button(self, label: str) -> Button:
        return Button(label, f"answer:{self.approval_id}:{self.position}")


@dataclass(frozen=True)
class Decline:
    """Stops a schedule for the one person who presses it."""

    schedule_id: str

    def button(self) -> Button:
        return Button("Stop", f"decline:{self.schedule_id}", danger=True)


class Later(StrEnum):
    DONE = auto()
    MINUTES = auto()
    HOUR = auto()
    TOMORROW = auto()
    OTHER = auto()


@dataclass(frozen=True)
class OnReminder:
    later: Later
    schedule_id: str
    version: int  # that was posted

    def button(self, label: str) -> Button:
        opens = OPENS_FORM if self.later is Later.OTHER else ""
        return Button(label, f"{opens}snooze:{self.later}:{self.schedule_id}:{self.version}")


@dataclass(frozen=True)
class Say:
    """Stands for typing one word."""

    word: str

    def button(self, label: str) -> Button:
        return Button(label, f"say:{self.word}")


@dataclass(frozen=True)
class ReopenReminder:
    approval_id: str

    def button(self, label: str) -> Button:
        return Button(label, f"{OPENS_FORM}remind:{self.approval_id}")


@dataclass(frozen=True)
class SaveAsFlow:
    run_id: str

    def button(self) -> Button:
        return Button("Save as flow", f"distill:{self.run_id}")


class TaskAct(StrEnum):
    LIST = auto()  # from this one on
    COMPLETE = auto()
    DISMISS = auto()
    REMIND = auto()  # asks which of the next three
    SOON = auto()
    TOMORROW = auto()
    NEXT_WEEK = "week"


@dataclass(frozen=True)
class OnTask:
    act: TaskAct
    task_id: str

    def button(self, label: str) -> Button:
        return Button(label, f"task:{self.act}:{self.task_id}")


_LABELS = {
    Act.VIEW: "Show",
    Act.PREVIEW: "Preview",
    Act.RUN: "Run now",
    Act.PAUSE: "Pause",
    Act.RESUME: "Resume",
    Act.CANCEL: "Cancel",
    Act.STOP: "Stop this run",
    Act.UNDO: "Undo",
    Act.DUPLICATE: "Duplicate",
}


Action = (
    OnSchedule | Skip | OpenForm | TurnPage | Answer | Decline | OnReminder | ReopenReminder | Say | SaveAsFlow | OnTask
)


def read_action(action: str) -> Action | None:
    match action.split(":"):
        case [act, id, *on_post] if act in _LABELS:
            return OnSchedule(Act(act), id, bool(on_post))
        case ["skip", id, skipped] if skipped.isdecimal():
            return Skip(id, int(skipped))
        case ["form", "new"]:
            return OpenForm()
        case ["form", "edit", id]:
            return OpenForm(id)
        case ["list", number, *ended] if number.isdecimal():
            return TurnPage(int(number), bool(ended))
        case ["answer", id, position] if position.isdecimal():
            return Answer(id, int(position))
        case ["snooze", later, id, version] | ["form", "snooze", later, id, version]:
            return OnReminder(Later(later), id, int(version)) if later in tuple(Later) and version.isdecimal() else None
        case ["form", "remind", id]:
            return ReopenReminder(id)
        case ["say", word]:
            return Say(word)
        case ["decline", id]:
            return Decline(id)
        case ["distill", id]:
            return SaveAsFlow(id)
        case ["task", act, id] if act in tuple(TaskAct):
            return OnTask(TaskAct(act), id)
    return None
