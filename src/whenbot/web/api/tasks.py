"""The routes for the commitments that agents have noted."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from whenbot.schedules.tasks import Tasks
from whenbot.store.records import Task
from whenbot.store.states import Priority, TaskStatus
from whenbot.web.api.inputs import Id
from whenbot.web.api.statuses import refusing
from whenbot.web.site import Caller, Visit

router = APIRouter(tags=["tasks"])


class TaskJson(BaseModel, title="Task"):
    id: str
    title: str = Field(examples=["Send the report on Friday"])
    priority: Priority
    status: TaskStatus
    agent: str
    link: str | None = Field(description="To where it was found.")
    schedule: str | None = Field(description="Null if it was noted in a conversation.")
    created: datetime


class TaskList(BaseModel):
    tasks: list[TaskJson]


@router.get("/tasks")
async def list_tasks(caller: Caller) -> TaskList:
    """The open ones, the most pressing first. For owners."""
    return TaskList(tasks=[_task_json(one, one.status) for one in await _tasks(caller).open(caller.actor)])


@router.post("/tasks/{id}/complete", responses=refusing(404))
async def complete_task(caller: Caller, id: Id) -> TaskJson:
    return await _close(caller, id, TaskStatus.COMPLETED)


@router.post("/tasks/{id}/dismiss", responses=refusing(404))
async def dismiss_task(caller: Caller, id: Id) -> TaskJson:
    return await _close(caller, id, TaskStatus.DISMISSED)


async def _close(caller: Visit, id: str, status: TaskStatus) -> TaskJson:
    return _task_json(await _tasks(caller).close(caller.actor, id, status, caller.now), status)


def _tasks(caller: Visit) -> Tasks:
    return Tasks(caller.site.database, caller.site.operations.views)


def _task_json(task: Task, status: TaskStatus) -> TaskJson:
    return TaskJson(
        id=task.id,
        title=task.title,
        priority=task.priority,
        status=status,
        agent=task.agent,
        link=task.link or None,
        schedule=task.schedule_id or None,
        created=task.created_at,
    )
