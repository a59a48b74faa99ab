"""The task list."""

from collections.abc import Sequence

from whenbot.cards import wording
from whenbot.cards.actions import OnTask, TaskAct
from whenbot.cards.answers import prose
from whenbot.platforms.cards import Card, Line, Link, Strong
from whenbot.store.records import Task

PAGE_SIZE = 3  # each has three buttons, and a card has room for ten
REMINDERS = {TaskAct.SOON: "in 1 hour", TaskAct.TOMORROW: "tomorrow at 9am", TaskAct.NEXT_WEEK: "in 1 week"}
_LABELS = {TaskAct.COMPLETE: "Complete", TaskAct.DISMISS: "Dismiss", TaskAct.REMIND: "Remind me"}


def tasks_card(tasks: Sequence[Task], start: int, news: str = "") -> Card:
    if not tasks:
        how = "An agent with `tasks on` notes the commitments that it finds in its runs and conversations."
        return Card(news or "No open tasks", lines=(prose(f"{'No tasks are open. ' if news else ''}{how}"),))
    shown = list(enumerate(tasks, 1))[start : start + PAGE_SIZE]
    buttons = [OnTask(act, task.id).button(f"{label} {n}") for n, task in shown for act, label in _LABELS.items()]
    if len(tasks) > PAGE_SIZE:
        following = tasks[start + PAGE_SIZE] if tasks[start + PAGE_SIZE :] else tasks[0]
        buttons.append(OnTask(TaskAct.LIST, following.id).button("More"))
    title = " · ".join(filter(None, [news, wording.plural(len(tasks), "open task")]))
    return Card(title, lines=tuple((f"{n}. ", *task_line(task)) for n, task in shown), buttons=tuple(buttons))


def reminder_card(task: Task) -> Card:
    buttons = tuple(OnTask(act, task.id).button(when.capitalize()) for act, when in REMINDERS.items())
    return Card("When shall I remind you?", lines=(task_line(task),), buttons=buttons)


def task_line(task: Task) -> Line:
    source = Link("source", task.link) if task.link else f"from {task.schedule_id or 'a conversation'}"
    return (Strong(task.priority.title()), f" {task.title} · ", source)
