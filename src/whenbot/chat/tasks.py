"""The task list, and its buttons."""

import re
from dataclasses import dataclass

from whenbot.cards.actions import OnTask, TaskAct
from whenbot.cards.tasks import PAGE_SIZE, REMINDERS, reminder_card, tasks_card
from whenbot.chat.pending import Pending
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules.tasks import Tasks
from whenbot.store.states import TaskStatus

WORDS = re.compile("tasks", re.IGNORECASE)
_CLOSING = {TaskAct.COMPLETE: TaskStatus.COMPLETED, TaskAct.DISMISS: TaskStatus.DISMISSED}


@dataclass(frozen=True)
class TaskCommands:
    tasks: Tasks
    scheduling: Scheduling

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        return visit.privately(tasks_card(await self.tasks.open(visit.actor), 0))

    async def click(self, visit: Visit, click: OnTask) -> Reply:
        actor = visit.actor
        if click.act is TaskAct.REMIND:
            return Reply(reminder_card(await self.tasks.find(actor, click.task_id)), Placement.PRIVATE)
        if when := REMINDERS.get(click.act):
            task = await self.tasks.find(actor, click.task_id)
            text = f"remind me {when} saying: {task.title} {task.link}".strip()
            return await self.scheduling.request(visit, visit.pending(text))
        tasks = await self.tasks.open(actor)
        position = next((n for n, one in enumerate(tasks) if one.id == click.task_id), 0)
        if status := _CLOSING.get(click.act):
            await self.tasks.close(actor, click.task_id, status, visit.now)
            tasks = [one for one in tasks if one.id != click.task_id]
        start = min(position, max(len(tasks) - 1, 0)) // PAGE_SIZE * PAGE_SIZE
        return Reply(tasks_card(tasks, start, status.title() if status else ""))
