"""The one shape in which a program is refused."""

import json
from collections.abc import Mapping
from enum import StrEnum, auto

from pydantic import BaseModel, Field
from starlette.responses import Response

from whenbot.config.errors import WhenbotError


class Code(StrEnum):
    INVALID = auto()
    KEY_REUSED = auto()
    NOT_SIGNED_IN = auto()
    NOT_ALLOWED = auto()
    NOT_FOUND = auto()
    NEEDS_CONFIRMATION = auto()
    CHANGED = auto()
    UNAVAILABLE = auto()
    FAULT = auto()


_BY_STATUS = {
    401: Code.NOT_SIGNED_IN,
    403: Code.NOT_ALLOWED,
    404: Code.NOT_FOUND,
    409: Code.NEEDS_CONFIRMATION,
    500: Code.FAULT,
    503: Code.UNAVAILABLE,
}


class Problem(BaseModel, json_schema_serialization_defaults_required=True):
    error: str = Field(description="For a person: what was wrong, and what would work.")
    code: Code = Field(description="For a program.")
    fields: dict[str, str] = Field(default={}, description="What is wrong with each field or parameter at fault.")
    confirm: str | None = Field(default=None, description="To agree, send the same request with this as its `confirm`.")


class Refused(WhenbotError):
    """With more to it than a message."""

    def __init__(self, code: Code, message: str, fields: Mapping[str, str] = {}, confirm: str | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(error=message, code=code, fields=dict(fields), confirm=confirm)
        self.status = 409 if code is Code.CHANGED else next((n for n in _BY_STATUS if _BY_STATUS[n] is code), 422)


def code_of(status: int) -> Code:
    return _BY_STATUS.get(status, Code.INVALID)


def answer(status: int, problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    # As ASCII, since it may quote half of a surrogate pair, which UTF-8 cannot hold.
    return Response(json.dumps(problem.model_dump()), status, headers, "application/json")
