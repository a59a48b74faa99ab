"""The files that the stand-in holds: people's attachments and the bot's uploads."""

import itertools
from dataclasses import dataclass, field

from tests.stages.slack.workspace import TEAM


@dataclass
class File:
    id: str
    name: str
    size: int
    user: str
    content: bytes | None = None  # until it is uploaded
    title: str = ""
    complete: bool = False
    shares: dict[str, list[dict]] = field(default_factory=dict)  # by channel


class Files:
    def __init__(self):
        self.url = ""  # the server's, once it listens
        self.held = {}
        self._numbers = itertools.count(1)

    def reserve(self, name, size, user):
        file = File(f"F0{next(self._numbers):08}", name, size, user, title=name)
        self.held[file.id] = file
        return file

    def attach(self, name, content, user):
        file = self.reserve(name, len(content), user)
        file.content, file.complete = content, True
        return self.describe(file)

    def describe(self, file):
        url = f"{self.url}/files-pri/{TEAM}/{file.id}"
        about = {"id": file.id, "name": file.name, "title": file.title, "size": file.size, "user": file.user}
        return about | {"url_private": url, "url_private_download": f"{url}?download=1"}
