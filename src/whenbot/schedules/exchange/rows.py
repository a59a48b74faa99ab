"""One schedule in the words of a file, whichever format that has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from whenbot.config.errors import BadInput

Contents = tuple[tuple[str, bytes], ...]  # each file's name and content


class Row(NamedTuple):
    """In the order that YAML is written."""

    name: str = ""
    description: str = ""
    kind: str = ""
    when: str = ""
    zone: str = ""
    to: str = ""
    above: str = ""
    text: str = ""
    settings: str = ""
    late: str = ""
    heads_up: str = ""
    replace_previous: str = ""
    status: str = ""
    paused_until: str = ""
    skipped: str = ""
    author: str = ""
    stopped: str = ""
    workspace: str = ""
    asked_in: str = ""
    confirmed: str = ""
    flow_version: str = ""
    flow: str = ""
    files: Contents = ()


KEYS = {field: field.replace("_", "-") for field in Row._fields}
_FIELDS = {key: field for field, key in KEYS.items()} | dict.fromkeys(("timezone", "time-zone", "tz"), "zone")
SPELLINGS = tuple(_FIELDS)


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[tuple[int, Row]]
    unit: str  # what the rows' numbers count
    absent: frozenset[str] = frozenset()  # the fields that the file has no place for
    unused: tuple[str, ...] = ()  # columns of the person's own
    as_read: Callable[[str], str] = str  # what becomes of a text that is written and read back


@lru_cache(maxsize=256)
def field_called(key: str) -> str | None:
    return _FIELDS.get("-".join(key.lower().replace("_", " ").split()))


def check_count(count: int, most: int) -> None:
    if count > most:
        raise BadInput(f"That file has more than {most:,} schedules, which is the limit. Split it.")
