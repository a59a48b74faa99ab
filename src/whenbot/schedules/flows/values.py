"""The values that templates work on, and how they are written as text."""

import json
import math
from contextlib import suppress
from datetime import datetime

from pydantic import JsonValue
from pydantic_core import from_json

from whenbot.schedules.flows import limits

_EACH = 10  # characters that a value counts for, beside its own


class Unusable(Exception):
    """Why a template cannot be read or rendered, as the end of a sentence."""

    def __init__(self, cause: str, at: int = 0) -> None:
        super().__init__(cause)
        self.at = at  # in the template


class Placed(str):
    """The text of a value, as against the template's own."""


class Encoded(Placed):
    """A value that is percent-encoded already."""


class Listed(Placed):
    """The items of a list, with commas and spaces between."""


class Written(str):
    """Text that counts as the template's own, apart from the pieces of it that are `Placed`."""

    pieces: list[str]

    @staticmethod
    def of(pieces: list[str]) -> "Written":
        written = Written("".join(pieces))
        written.pieces = pieces
        return written


def structured(result: JsonValue) -> JsonValue:
    """Many MCP tools give their JSON as text."""
    if isinstance(result, str) and result.startswith(("{", "[")) and len(result) <= limits.VALUE:
        with suppress(ValueError):
            value: JsonValue = from_json(result, allow_inf_nan=False)
            return value
    return result


def weigh(value: object) -> int:
    """About its length as text. It gives up early, so that a huge value is quickly refused."""
    total, waiting = _EACH, [value]
    while waiting:
        one = waiting.pop()
        if isinstance(one, str):
            total += len(one)
        elif isinstance(one, dict | list | tuple):
            total += _EACH * len(one)
            if total <= limits.VALUE:
                waiting += [*one, *one.values()] if isinstance(one, dict) else one
        elif isinstance(one, int):
            total += one.bit_length() // 3
        elif not isinstance(one, float | datetime | None):
            raise Unusable("only text, numbers, dates, lists and fields can be used as values.")
        within_limit(total)
    return total


def within_limit(characters: int) -> None:
    if characters > limits.VALUE:
        raise Unusable(f"a value is too large: the limit is about {limits.VALUE:,} characters.")


def json_of(value: object) -> JsonValue:
    weigh(value)
    return _json(value)


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    found = json_of(value)
    return ", ".join(map(_text, found)) if isinstance(found, list) else _text(found)


def _text(value: JsonValue) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _json(value: object) -> JsonValue:
    if isinstance(value, dict):
        return {key: _json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, float) and not math.isfinite(value):
        raise Unusable("a number is too large.")
    return value if isinstance(value, int | float | None) else str(value)
