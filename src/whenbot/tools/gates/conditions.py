"""Whether a JSON value meets a condition."""

import json
import operator
import re
from decimal import Decimal

from pydantic import JsonValue

from whenbot.store.options import Condition

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def meets(value: JsonValue, condition: Condition) -> bool | None:
    """None if the two cannot be compared."""
    wanted = condition.value
    if condition.operator == "contains":
        if isinstance(value, list | dict):
            return any(_plain(one) == _plain(wanted) for one in value)
        return _folded(wanted) in value.casefold() if isinstance(value, str) else None
    if condition.operator in ("=", "!="):
        if isinstance(value, list | dict) != isinstance(wanted, list | dict):
            return None
        return (_plain(value) == _plain(wanted)) == (condition.operator == "=")
    if kind(value) != kind(wanted) or kind(value) not in ("a number", "text"):
        return None
    return bool(_ORDERS[condition.operator](_plain(value), _plain(wanted)))


def kind(value: JsonValue) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "true or false"
        case list():
            return "a list"
        case dict():
            return "an object"
    return "a number" if isinstance(_plain(value), Decimal) else "text"


def written(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _folded(value: JsonValue) -> str:
    return written(value).strip().casefold()


def _plain(value: JsonValue) -> Decimal | str:
    text = _folded(value)
    return Decimal(text) if _NUMBER.fullmatch(text) else text
