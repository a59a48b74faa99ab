"""What a run's steps have done so far. It is stored before each action, so that none is ever taken twice."""

import json
from enum import StrEnum, auto

from pydantic import BaseModel, JsonValue

from whenbot.store.options import Step
from whenbot.store.records import Place

_TRACED = 2_000  # characters of each result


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

    @property
    def text(self) -> str:
        return self.result if isinstance(self.result, str) else json.dumps(self.result, ensure_ascii=False)


class Journal(BaseModel):
    entries: dict[str, Entry] = {}  # by a key that says where in the run the step is
    was_read: set[str] = set()  # ids of sources
    cut_short: set[str] = set()
    messages: list[tuple[Place, str]] = []  # sent with the result
    quiet: str | None = None  # the reason

    def trace(self) -> str:
        return json.dumps(
            [
                {"key": key, **one.step.model_dump(), "state": one.state, "result": one.text[:_TRACED]}
                for key, one in self.entries.items()
            ]
        )
