"""The single values in a step's result, and how a template reaches each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import JsonValue

from whenbot.schedules.flows.names import KEYWORD

_DEEPEST = 8


@dataclass(frozen=True)
class Leaf:
    step: str
    path: str
    key: str
    value: str | int | float | bool
    choice: tuple[int, int] | None  # its item's number, and how many there were


def field(path: str, key: str) -> str | None:
    """None for a key that Liquid cannot spell."""
    if re.fullmatch(r"[a-zA-Z_][\w-]{0,40}", key, re.ASCII) and not KEYWORD.fullmatch(key):
        return f"{path}.{key}"
    return f"{path}['{key}']" if re.fullmatch(r"[\w @$:./()#+-]{1,40}", key) else None


def path_to(step: str) -> str:
    return field("steps", step) or ""


def leaves(step: str, result: JsonValue) -> Iterator[Leaf]:
    def below(value: JsonValue, path: str, key: str, choice: tuple[int, int] | None, depth: int) -> Iterator[Leaf]:
        if isinstance(value, dict):
            for name, item in value.items():
                if depth < _DEEPEST and (inner := field(path, name)):
                    yield from below(item, inner, name, choice, depth + 1)
        elif isinstance(value, list):
            for at, item in enumerate(value if depth < _DEEPEST else ()):
                among = (at + 1, len(value)) if len(value) > 1 else None
                yield from below(item, f"{path}[{at}]", key, choice or among, depth + 1)
        elif value is not None:
            yield Leaf(step, path, key, value, choice)

    return below(result, path_to(step), "", None, 0)
