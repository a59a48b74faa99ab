"""Paths into JSON, as people write them.

JMESPath takes no dash in a bare key, and cannot tell a null from a key that is missing.
"""

import re
from collections.abc import Sequence

from pydantic import JsonValue

from whenbot.config.errors import BadInput

_INDEX = r"-?[0-9]{1,9}"
_ROOT = re.compile(r"\A\$(?=[.\[]|\Z)")
_KEY = re.compile(rf"""\.([^.\[\]*?()<>=|"']+)|\."([^"]+)"|\.?\[(?:({_INDEX})|"([^"]+)"|'([^']+)')\]""")


def read(path: str) -> list[str]:
    rest = _ROOT.sub("", path.strip())
    rest = rest if rest.startswith(".") else f".{rest}"
    if rest != "." and _KEY.sub("", rest):
        raise BadInput(
            f"“{path[:100]}” is not a path to one JSON value. "
            'Write it like price, data.items[0].status or rates["a.b"].'
        )
    return ["".join(groups) for groups in _KEY.findall(rest)]


def follow(keys: Sequence[str], value: JsonValue) -> JsonValue:
    """Raises `LookupError` if they lead nowhere."""
    for key in keys:
        if isinstance(value, dict):
            value = value[key]
        elif isinstance(value, list) and re.fullmatch(_INDEX, key):
            value = value[int(key)]
        else:
            raise KeyError(key)
    return value
