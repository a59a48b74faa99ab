"""Gives each parameter a value of its type."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.schedules.flows.names import quoted
from whenbot.store.options import Flow, Parameter

WANTED = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number, like 2.5",
    "boolean": "yes or no",
    "list": "a list, like a,b",
}
_BOOLEANS = {"yes": True, "true": True, "on": True, "1": True, "no": False, "false": False, "off": False, "0": False}
_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
_NUMBER = re.compile(r"[+-]?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")


def bind(flow: Flow, given: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    problems = [f"{flow.name} has no parameter {quoted(name)}." for name in given if name not in flow.parameters]
    values: dict[str, JsonValue] = {}
    for name, parameter in flow.parameters.items():
        value = parameter.default if given.get(name) is None else given[name]
        values[name] = typed(parameter.type, value)
        if value is None:
            problems.append(f"{flow.name} needs a value for {name}.")
        elif values[name] is None:
            problems.append(f"{name} must be {WANTED[parameter.type]}, not {quoted(_written(value))}.")
    if problems:
        listed = ", ".join(_described(name, one) for name, one in flow.parameters.items())
        raise BadInput(" ".join([*problems[:5], f"Its parameters: {listed}." if listed else "It takes none."]))
    return values


def typed(type: str, value: JsonValue) -> JsonValue:
    """None if the value cannot be of that type."""
    if value is None or isinstance(value, dict):
        return None
    if isinstance(value, list):
        return list(value) if type == "list" else None
    if type == "string":
        return _written(value)
    if type == "list":
        return _items(value) if isinstance(value, str) else [value]
    text = _written(value).strip()
    if type == "boolean":
        return _BOOLEANS.get(text.lower())
    if _INTEGER.fullmatch(text):
        return int(text)
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        return None
    if type == "number":
        return number
    return int(number) if number.is_integer() else None


def type_of(value: JsonValue) -> str:
    return {bool: "boolean", int: "integer", float: "number", list: "list"}.get(type(value), "string")


def _items(text: str) -> list[JsonValue]:
    if (text := text.strip()).startswith("[") and text.endswith("]"):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
        text = text[1:-1]
    return [item.strip() for item in text.split(",") if item.strip()]


def _written(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _described(name: str, parameter: Parameter) -> str:
    default = "required" if parameter.default is None else f"default {quoted(_written(parameter.default))}"
    return f"{name} ({parameter.type}, {default})"
