"""Noting a commitment. A task is only a line in a list: it schedules nothing."""

import re

from pydantic import Field
from sqlalchemy import Connection

from whenbot.store import tasks
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.store.records import Task
from whenbot.store.states import Priority, TaskStatus
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach
from whenbot.tools.tool import Arguments, Effect, Tool, ToolError

_MOST_OPEN = 1_000
_SHOWN = 30
_LINK = re.compile(r"https?://[^\s\"()<>\\]+")
_FILLERS = frozenset(("a", "an", "the", "to", "for", "of", "on", "by", "with", "and", "will", "must", "should"))


class NoteTask(Arguments):
    """Add a commitment to the owner's task list: something that someone said they would do, or was asked to."""

    title: str = Field(min_length=1, max_length=200, pattern=r"\S", description="Who is to do what, and by when.")
    priority: Priority
    link: str = Field(
        default="", description="The link of the message or page where you found it, exactly as you were given it."
    )


async def note_task_tool(database: Database, reach: Reach, journal: Journal) -> Tool:
    def known(connection: Connection) -> list[Task]:
        """Closed ones too, or each reading of a channel would bring back what was dismissed."""
        everything = tasks.listed(connection, reach.platform, reach.workspace, closed=True)
        return [one for one in everything if one.circle == reach.circle.mark or reach.circle.admits(one.circle)]

    def add(connection: Connection, new: Task) -> str:
        others = known(connection)
        if same := next((one for one in others if _is_same(one, new)), None):
            return f"That is already noted, as “{same.title}” ({same.status})."
        if sum(one.status is TaskStatus.OPEN for one in others) >= _MOST_OPEN:
            raise ToolError(f"There are {_MOST_OPEN:,} open tasks, which is the limit.")
        tasks.add(connection, new)
        return "Noted."

    async def note(asked: NoteTask) -> str:
        given = [link for one in journal.entries.values() for link in _LINK.findall(one.text)] if asked.link else []
        if asked.link and asked.link not in (*given, reach.link):
            raise ToolError("That link is not one that a tool gave you. Copy it exactly, or leave it out.")
        new = Task(
            id=new_id(),
            agent=reach.options.agent,
            platform=reach.platform,
            workspace=reach.workspace,
            circle=reach.circle.mark,
            schedule_id=reach.schedule_id,
            author=reach.author,
            title=" ".join(asked.title.split()),
            priority=asked.priority,
            link=asked.link or reach.link,
            created_at=reach.now,
        )
        return await database.write(add, new)

    titles = [one.title for one in await database.read(known) if one.status is TaskStatus.OPEN][:_SHOWN]
    more = f"Do not note these again: {'; '.join(titles)}" if titles else ""
    return Tool.of("note_task", NoteTask, note, Effect.KEEPS, more)


def _is_same(earlier: Task, new: Task) -> bool:
    """The same words; or most of them, from the same message. Once closed, a promise made anew is a new task."""
    theirs, ours = _words(earlier.title), _words(new.title)
    if new.link and earlier.link == new.link:
        return len(theirs & ours) * 5 >= len(theirs | ours) * 3
    return theirs == ours and (earlier.status is TaskStatus.OPEN or not new.link)


def _words(title: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", title.casefold()) if word not in _FILLERS}
