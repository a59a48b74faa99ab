"""The options by which the operator picks schedules and people."""

from dataclasses import dataclass

from whenbot.config.errors import BadInput
from whenbot.schedules.finding import words_in
from whenbot.schedules.references import person_by_id, place_by_id
from whenbot.store import places
from whenbot.store.database import Database
from whenbot.store.finding import Filter
from whenbot.store.records import Place
from whenbot.store.states import LIVE, Kind, Status


@dataclass(frozen=True)
class Wanted:
    """As they were typed."""

    to: str = ""
    author: str = ""
    kind: str = ""
    search: str = ""
    status: str = ""  # or "all"

    async def filter(self, database: Database) -> Filter:
        status = self.status
        if status not in ("", "all", *Status):
            raise BadInput(f"A status is one of {', '.join(Status)}, and not “{status[:80]}”.")
        platform, ids = await _places(database, place_by_id(self.to)) if self.to else ("", [])
        author = person_by_id(self.author) if self.author else None
        return Filter(
            platform=author.platform if author else platform,
            place=" ".join(ids),
            author=author.id if author else "",
            kinds=(Kind.named(self.kind),) if self.kind else (),
            statuses=tuple(Status) if status == "all" else (Status(status),) if status else LIVE,
            words=words_in(self.search),
        )


async def _places(database: Database, to: Place) -> tuple[str, list[str]]:
    """With the platform to keep to, if a #name is among them: unlike an id, it could be any platform's."""
    if not to.id.startswith("#"):
        return "", [to.id]
    ids = await database.read(places.channels_called, to.platform, to.id) or [to.id]
    return to.platform if to.id in ids else "", ids
