"""How a prompt runs. It is stored as one JSON value, which holds only what differs from the defaults."""

from enum import StrEnum, auto
from functools import lru_cache

from pydantic import BaseModel, ConfigDict, JsonValue

from whenbot.config.definitions import DEFAULT_AGENT

RESULT = "{{ result }}"  # in a route's arguments


class Step(BaseModel):
    """One tool call, with its arguments."""

    model_config = ConfigDict(frozen=True)

    tool: str
    arguments: dict[str, JsonValue] = {}


class Replies(StrEnum):
    IGNORED = auto()
    PASSED = auto()
    ANSWERED = auto()


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    agent: str = DEFAULT_AGENT
    tools: tuple[str, ...] | None = None  # None for all of the agent's
    allow: tuple[str, ...] = ()  # those that may act without approval
    hosts: tuple[str, ...] = ()  # beside those that the instruction names
    context: tuple[Step, ...] = ()
    routes: tuple[Step, ...] = ()
    posts: bool = True  # if not, the result goes only to history and the routes
    hold: bool = False  # each result waits for approval
    replies: Replies | None = None
    budget: float | None = None  # dollars a month
    timeout: int = 1_800  # seconds
    wait: int = 3_600  # seconds, for an approval
    saved: str = ""  # the saved prompt that its text follows

    def dumps(self) -> str:
        return "" if self == Options() else self.model_dump_json(exclude_defaults=True)

    @staticmethod
    @lru_cache(maxsize=256)
    def loads(stored: str) -> "Options":
        return Options.model_validate_json(stored or "{}")
