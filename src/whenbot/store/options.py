"""How a schedule uses tools. It is stored as one JSON value, which holds only what differs from the defaults."""

from enum import StrEnum, auto
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from whenbot.config.definitions import DEFAULT_AGENT

RESULT = "{{ result }}"  # in a route's arguments


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Step(_Frozen):
    """One tool call, with its arguments."""

    tool: str
    arguments: dict[str, JsonValue] = {}


class Replies(StrEnum):
    IGNORED = auto()
    PASSED = auto()
    ANSWERED = auto()


class Watch(StrEnum):
    PAGE = auto()  # changes; or the part that `part`, a CSS selector, picks
    UP = auto()  # goes down, or comes back
    JSON = auto()  # the value at `part`, a path, comes to meet the condition; or with none, changes
    FEED = auto()  # has new items
    CHANNEL = auto()  # has new messages
    TOOL = auto()  # the result of `step` changes
    SCRIPT = auto()  # `step` names the operator's script, and holds its arguments


class Condition(_Frozen):
    operator: Literal["=", "!=", "<", "<=", ">", ">=", "contains"]
    value: JsonValue


class Gate(_Frozen):
    watch: Watch
    subjects: tuple[str, ...] = ()  # URLs, or channels as written; any one of them wakes it
    part: str = ""
    condition: Condition | None = None
    step: Step | None = None


class Parameter(_Frozen):
    type: Literal["string", "integer", "number", "boolean", "list"] = "string"
    default: JsonValue = None  # None if it must be given
    description: str = ""


class FlowStep(Step):
    """Its arguments hold templates."""

    id: str
    condition: str = ""


class Flow(_Frozen):
    name: str
    description: str = ""
    parameters: dict[str, Parameter] = {}
    steps: tuple[FlowStep, ...]
    output: str = ""


class FlowCall(_Frozen):
    """One version of a flow, whole, so that what a schedule does changes only by an edit of it."""

    flow: Flow
    version: int
    values: dict[str, JsonValue] = {}  # of every parameter


class Options(_Frozen):
    gate: Gate | None = None
    flow: FlowCall | None = None
    actions: int = 5  # that a routine may take in one run
    hours: tuple[int, int] | None = None  # a routine's active hours, as minutes of the day; they may span midnight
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
    saved: str = ""  # the saved prompt that its text follows; last, where `saved_prompts.followers` looks

    def dumps(self) -> str:
        return "" if self == Options() else self.model_dump_json(exclude_defaults=True)

    @staticmethod
    @lru_cache(maxsize=256)
    def loads(stored: str) -> "Options":
        return Options.model_validate_json(stored or "{}")
