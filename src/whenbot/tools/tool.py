"""What a tool is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from inspect import cleandoc
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from whenbot.config.errors import BadInput

Values = dict[str, JsonValue]


class ToolError(BadInput):
    """A call came to nothing. The caller is told why, and may go on."""

    def __init__(self, message: str, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient  # it may well work in a moment


class NoAnswer(ToolError):
    """From a server, as opposed to a refusal of our own."""

    def __init__(self, message: str) -> None:
        super().__init__(message, transient=True)


class Effect(Enum):
    READS = auto()
    SENDS = auto()  # a message, which goes out with the result
    KEEPS = auto()  # changes only Whenbot's own records, and is safe to repeat
    ACTS = auto()  # on the outside world: never repeated, and only with approval or leave given beforehand


class Arguments(BaseModel):
    """A built-in tool's arguments. The model reads a subclass's docstring, and each field's description."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema
    call: Callable[[Values], Awaitable[JsonValue]]  # raises only a `WhenbotError`
    effect: Effect = Effect.READS

    @staticmethod
    def of(
        name: str,
        shape: type[A],
        use: Callable[[A], Awaitable[JsonValue]],
        effect: Effect = Effect.READS,
        more: str = "",
    ) -> "Tool":
        """`more` adds to the description what holds for this run only."""

        async def call(values: Values) -> JsonValue:
            try:
                arguments = shape.model_validate(values)
            except ValidationError as error:
                problems = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5])
                raise ToolError(f"The arguments of {name} are not right. {'; '.join(problems)}.") from None
            return await use(arguments)

        return Tool(name, f"{cleandoc(shape.__doc__ or '')} {more}".strip(), _schema(shape), call, effect)


@cache
def _schema(shape: type[Arguments]) -> dict[str, Any]:
    return {key: value for key, value in shape.model_json_schema().items() if key not in ("title", "description")}
