"""Files that are attached to a typed line, and those that a post carries."""

import hashlib
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from whenbot.platforms.events import Upload
from whenbot.platforms.posts import Fault, File, PlatformError

_ARROW = re.compile(r"(?:^|\s)<")
_NAME_BYTES = 200  # counted from the end, so that its extension stays


def attached_to(line: str) -> tuple[str, tuple[Upload, ...]]:
    """Takes each `< path` off the end of a line, for as long as there is such a file."""
    for arrow in reversed(list(_ARROW.finditer(line))):
        if upload := _file_at(line[arrow.end() :].strip()):
            text, earlier = attached_to(line[: arrow.start()].rstrip())
            return text, (*earlier, upload)
    return line, ()


def read(upload: Upload, limit: int) -> bytes:
    try:
        with open(upload.url, "rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise PlatformError(Fault.PAYLOAD, f"I can't read {upload.name}: {error.strerror}.") from None
    if len(content) > limit:
        raise PlatformError(Fault.PAYLOAD, f"{upload.name} is too large. Link to it instead.")
    return content


def save(folder: Path, file: File) -> Path:
    """Under a digest of its content, so that a repeated post takes no more room and no name replaces another's file."""
    name = re.sub(r"[^\w .()+-]", "_", file.name).encode()[-_NAME_BYTES:].decode(errors="ignore").strip(" .-")
    path = folder / hashlib.sha256(file.content).hexdigest()[:12] / (name or "file")
    try:
        for one in (folder, path.parent):
            one.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as saved:
            saved.write(file.content)
    except OSError as error:
        raise PlatformError(Fault.RETRY, f"I can't save a file in {folder}: {error.strerror}.") from None
    return path


def _file_at(written: str) -> Upload | None:
    """As it stands, or as a shell would read it: dragging a file to a terminal quotes its path."""
    readings = [written]
    with suppress(ValueError):
        readings += words if len(words := shlex.split(written)) == 1 else []
    for reading in readings:
        with suppress(OSError, ValueError, RuntimeError):
            if (path := Path(reading).expanduser()).is_file():
                return Upload(path.name, path.stat().st_size, str(path.absolute()))
    return None
