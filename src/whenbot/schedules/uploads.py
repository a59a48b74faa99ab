"""Keeps the files that a person attaches, as far as there is room for them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.events import Upload
from whenbot.platforms.posts import FILE_BYTES, File
from whenbot.schedules import limits
from whenbot.schedules.actors import Actor
from whenbot.store import files
from whenbot.store.database import Database

_NAME = 100  # characters, counted from the end so that its extension stays


async def fetch(
    adapter: Adapter, database: Database, actor: Actor, uploads: Sequence[Upload], now: datetime
) -> tuple[File, ...]:
    limits.check_files([one.size for one in uploads])
    contents: list[tuple[str, bytes]] = []
    for one in uploads:
        room = FILE_BYTES - sum(len(content) for _, content in contents)
        contents.append((one.name, await adapter.download(one, room)))
    return await database.write(keep, actor, contents, now)


def keep(
    connection: Connection, actor: Actor, contents: Sequence[tuple[str, bytes]], now: datetime
) -> tuple[File, ...]:
    if empty := [name for name, content in contents if not content]:
        raise BadInput(f"The file {_plain(empty[0])} is empty. Attach it again.")
    kept = tuple(files.add(connection, _plain(name), content, actor.id, now) for name, content in contents)
    if not actor.is_owner and files.size_stored_by(connection, actor.id) > limits.STORED_BYTES:
        # Those of the last day may be waiting for the answer to a question.
        files.sweep(connection, now - timedelta(days=1), actor.id, of_ended=True)
        if files.size_stored_by(connection, actor.id) > limits.STORED_BYTES:
            raise BadInput(
                f"I keep {limits.STORED_BYTES // 1_000_000} MB of files for each person, and this would be more. "
                "Cancel a schedule that has some, or use `edit ID no files`. Their room is free within a day."
            )
    return kept


def _plain(name: str) -> str:
    return "".join(c if c.isprintable() and c not in "/\\" else "_" for c in name)[-_NAME:].strip(" .") or "file"
