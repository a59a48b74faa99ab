"""An agent's notes. `schedules.circles` says which a run may see."""

from pydantic import Field, JsonValue
from sqlalchemy import Connection

from whenbot.store import notes
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.store.records import Note
from whenbot.tools.reach import Reach
from whenbot.tools.tool import Arguments, Effect, Tool

_FOUND = 8
_SHOWN = 4_000  # characters of each


class SaveToMemory(Arguments):
    """Keep a note for later runs: a fact, a decision, or where you left off. Make it stand on its own."""

    text: str = Field(min_length=1, max_length=50_000, pattern=r"\S")


class SearchMemory(Arguments):
    """Search the notes that earlier runs kept, the best match first."""

    query: str = Field(default="", description="A few words. Leave it out for the newest notes.")


def memory_tools(database: Database, reach: Reach) -> list[Tool]:
    shelf, circle = notes.Shelf(reach.platform, reach.workspace, reach.options.agent), reach.circle

    async def save(asked: SaveToMemory) -> str:
        whose = {"circle": circle.mark, "schedule_id": reach.schedule_id, "author": reach.author}
        await database.write(
            notes.add, Note(id=new_id(), **vars(shelf), **whose, text=asked.text, created_at=reach.now)
        )
        return "Saved."

    def find(connection: Connection, query: str) -> list[Note]:
        admitted = [mark for mark in notes.circles(connection, shelf) if circle.admits(mark)]
        own = (circle.mark, reach.schedule_id) if reach.schedule_id else None
        return notes.search(connection, shelf, admitted, own, query, _FOUND)

    async def search(asked: SearchMemory) -> JsonValue:
        return [
            {"saved": f"{note.created_at.astimezone(reach.zone):%Y-%m-%d %H:%M}", "text": note.text[:_SHOWN]}
            for note in await database.read(find, asked.query)
        ]

    return [Tool.of("save_to_memory", SaveToMemory, save, Effect.KEEPS), Tool.of("search_memory", SearchMemory, search)]
