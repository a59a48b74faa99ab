"""The task list, as far as an owner may see it."""

from dataclasses import dataclass
from datetime import datetime

from whenbot.config.errors import BadInput
from whenbot.schedules import privacy, rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import Views
from whenbot.store import tasks
from whenbot.store.database import Database
from whenbot.store.records import Task
from whenbot.store.states import TaskStatus


class NoSuchTask(BadInput):
    """Or none that this person may see."""


@dataclass(frozen=True)
class Tasks:
    database: Database
    views: Views

    async def open(self, actor: Actor) -> list[Task]:
        rights.check_owner(actor, "see tasks")
        found = await self.database.read(tasks.listed, actor.platform or None, None, False)
        return await self._visible(actor, found)

    async def find(self, actor: Actor, id: str) -> Task:
        rights.check_owner(actor, "use tasks")
        task = await self.database.read(tasks.get, id)
        if task is None or not await self._visible(actor, [task]):
            raise NoSuchTask("I can't find that task. `tasks` lists them.")
        return task

    async def close(self, actor: Actor, id: str, status: TaskStatus, now: datetime) -> Task:
        task = await self.find(actor, id)
        await self.database.write(tasks.close, task.id, status, now)
        return task

    async def _visible(self, actor: Actor, found: list[Task]) -> list[Task]:
        if actor.is_operator:
            return found
        # Their own follow them, since on Discord a private answer comes by DM, outside the server.
        here = [one for one in found if one.platform == actor.platform]
        here = [one for one in here if one.workspace == actor.workspace or one.author == actor.id]
        channels = await self.views.readable(actor, {id for one in here for id in one.circle.split()})
        return [one for one in here if privacy.can_read_note(actor, one, channels)]
