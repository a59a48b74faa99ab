"""What any kind of schedule may have beside its text. It is stored as one JSON value, which most leave empty."""

from functools import lru_cache

from pydantic import BaseModel, ConfigDict

from whenbot.platforms.posts import File


class Extras(BaseModel):
    model_config = ConfigDict(frozen=True)

    description: str = ""
    above: str = ""  # a fixed line over each result
    replaces: bool = False  # each post removes the one before
    files: tuple[File, ...] = ()

    def dumps(self) -> str:
        return "" if self == Extras() else self.model_dump_json(exclude_defaults=True)

    @staticmethod
    @lru_cache(maxsize=256)
    def loads(stored: str) -> "Extras":
        return Extras.model_validate_json(stored or "{}")
