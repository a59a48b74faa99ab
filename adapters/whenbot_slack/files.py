"""The part of a post that holds its files.

Slack shares files a moment after it has answered, in a message that can carry no metadata and whose ts it does not
give. So the part is marked by a block's id, and known by its files' ids.
"""

import asyncio
import json
from collections.abc import Sequence

from whenbot.platforms.posts import Fault, File, PlatformError
from whenbot_slack.api import Api, Json
from whenbot_slack.faults import Refusal

_PART = "files:"
_MARK = "whenbot-"
_GONE = {"file_not_found", "file_deleted"}


def part_id(files: Sequence[Json]) -> str:
    return _PART + ",".join(sorted(file["id"] for file in files))


def files_in(id: str) -> list[str]:
    """The files that a `Receipt.id` names: none if it is a message's."""
    return id.removeprefix(_PART).split(",") if id.startswith(_PART) else []


def sharing(uploaded: Sequence[Json], channel: str, thread: str) -> Json:
    """The arguments of files.completeUploadExternal."""
    return {"files": json.dumps(uploaded), "channel_id": channel, **({"thread_ts": thread} if thread else {})}


def marking(key: str) -> Json:
    block = {"type": "section", "block_id": _MARK + key, "text": {"type": "plain_text", "text": "Attached:"}}
    return {"blocks": json.dumps([block])}


def shares(message: Json, files: Sequence[File], key: str, first: str) -> bool:
    """Whether a message of the bot's is that part. Without a mark, it is if it has such files and follows the text."""
    ids = [block.get("block_id", "") for block in message.get("blocks") or ()]
    if not message.get("files"):
        return False
    if any(id.startswith(_MARK) for id in ids):
        return _MARK + key in ids
    titles = sorted(file.get("title", "") for file in message["files"])
    return titles == sorted(file.name for file in files) and float(message["ts"]) > float(first or 0)


async def upload(api: Api, files: Sequence[File], deadline: float) -> list[Json]:
    """Nobody sees the files yet, and Slack discards those that are never shared, so this is safe to repeat."""
    if empty := next((file for file in files if not file.content), None):
        raise PlatformError(Fault.PAYLOAD, f"Slack takes no empty file, and “{empty.name}” is one.")
    uploads = [asyncio.create_task(_upload(api, file, deadline)) for file in files]
    try:
        return await asyncio.gather(*uploads)
    finally:
        for task in uploads:
            task.cancel()


async def messages_with(api: Api, file: str, channel: str, deadline: float) -> list[str]:
    """The ts of each message there that shows the file. None are known without files:read."""
    try:
        info = await api.call("files.info", deadline, http_verb="GET", params={"file": file})
    except Refusal as error:
        if error.code in _GONE or error.code == "missing_scope":
            return []
        raise
    return [share["ts"] for kind in info["file"].get("shares", {}).values() for share in kind.get(channel, ())]


async def delete_file(api: Api, file: str, deadline: float) -> None:
    try:
        await api.call("files.delete", deadline, data={"file": file})
    except Refusal as error:
        if error.code not in _GONE:
            raise


async def _upload(api: Api, file: File, deadline: float) -> Json:
    about = {"filename": file.name, "length": str(len(file.content))}
    place = await api.call("files.getUploadURLExternal", deadline, data=about)
    await api.upload(place["upload_url"], file.content, deadline)
    return {"id": place["file_id"], "title": file.name}
