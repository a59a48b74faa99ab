"""What a run's steps have done so far. It is stored before each action, so that none is ever taken twice."""

import json
from enum import StrEnum, auto

from pydantic import BaseModel, JsonValue

from whenbot.store.options import Step
from whenbot.store.records import Place

_TRACED = 32_000  # characters of each result, which a flow that is made from the run is wired by


class State(StrEnum):
    ASKED = auto()  # an owner, for approval
    BEGUN = auto()
    DONE = auto()
    FAILED = auto()
    SKIPPED = auto()  # denied, not approved in time, or in a preview


class Entry(BaseModel):
    step: Step
    state: State
    result: JsonValue = None  # or why there is none
    transient: bool = False  # it had no answer, or a passing failure

    @property
    def text(self) -> str:
        return self.result if isinstance(self.result, str) else json.dumps(self.result, ensure_ascii=False)

    @property
    def traced(self) -> JsonValue:
        return self.result if len(text := self.text) <= _TRACED else text[:_TRACED]


class Plan(BaseModel):
    """A routine's, once it has been held to its cap and rid of repeats."""

    alerts: str = ""  # as they are posted
    raised: dict[str, str] = {}  # their titles, by key
    over: set[str] = set()  # the keys of earlier ones
    acts: bool = False
    left_out: list[str] = []  # titles
    note: str = ""


class Journal(BaseModel):
    entries: dict[str, Entry] = {}  # by a key that says where in the run the step is
    was_read: set[str] = set()  # ids of sources
    cut_short: set[str] = set()
    messages: list[tuple[Place, str]] = []  # sent with the result
    quiet: str | None = None  # the reason
    acted: bool = False
    plan: Plan | None = None
    counted: set[str] = set()  # the keys of the steps that count against a routine's cap

    @property
    def may_have_acted(self) -> bool:
        return self.acted or any(one.state is State.BEGUN for one in self.entries.values())

    def trace(self) -> str:
        return json.dumps(
            [
                {"key": key, **one.step.model_dump(), "state": one.state, "result": one.traced}
                for key, one in self.entries.items()
            ]
        )
