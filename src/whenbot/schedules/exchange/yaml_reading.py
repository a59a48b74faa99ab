"""Reads rows from YAML. Every value is taken as it was typed, so `9:30`, `no` and a long id all stay text.

It goes by libyaml's events: a tree of a large file would take gigabytes, and would hide aliases.
"""

import base64
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml
from yaml import MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, SequenceStartEvent

from whenbot.config.errors import BadInput
from whenbot.schedules.exchange.rows import KEYS, Contents, Row, Sheet, check_count, field_called
from whenbot.schedules.flows.names import quoted, suggestion

_NULLS = frozenset(("~", "null", "Null", "NULL"))
_LISTS = {"to": ", ", "stopped": " ", "confirmed": " ", "skipped": ";", "settings": "\n"}  # and what joins their items
_LOST = re.compile(r" +(#[^\s#]+)")
_NO_BREAK = re.compile(r"^(?:[ -]{0,2}|[ -]{2}[\w-]+:)\xa0", re.MULTILINE)
_OF_A_FILE = {"name": "name", "base64": "base64"}
_SHAPE = "The file must be a list of schedules, each starting like “- name: standup”."


def read_yaml(text: str, most: int) -> Sheet:
    check_count(text.count("\n- "), most)
    try:
        return Sheet(_Reader(text).rows(most), "Line")
    except (BadInput, yaml.MarkedYAMLError) as error:
        if pasted := _NO_BREAK.search(text):
            line = text.count("\n", 0, pasted.start()) + 1
            raise BadInput(f"Line {line}: YAML takes a no-break space for a letter. Type a plain one.") from None
        if isinstance(error, BadInput):
            raise
        # What was left open is noticed only later, often at the end.
        mark = error.context_mark if re.search("quoted|simple key|flow", error.context or "") else error.problem_mark
        raise BadInput(
            f"Line {mark.line + 1 if mark else 1}: This is not valid YAML ({error.problem}). Indent with spaces, and "
            "put quotes around a value that has “: ” in it or starts with a mark such as * or @."
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise BadInput(f"Line {line}: Remove the control character U+{error.character:04X}.") from None


class _Reader:
    def __init__(self, text: str) -> None:
        self._source = text
        self._next: Callable[[], Any] = yaml.CBaseLoader(text).get_event

    def rows(self, most: int) -> list[tuple[int, Row]]:
        rows: list[tuple[int, Row]] = []
        while event := self._next():
            if isinstance(event, SequenceStartEvent):
                for item in self._items():
                    rows.append((item.start_mark.line + 1, self._row(item)))
                    check_count(len(rows), most)
            elif isinstance(event, yaml.NodeEvent) and getattr(event, "value", True):
                raise _refusal(event, _SHAPE)
        return rows

    def _row(self, start: Any) -> Row:
        fields: dict[str, Any] = {}
        for field, event in self._pairs(start, field_called, _SHAPE):
            if type(event) is SequenceStartEvent and field in _LISTS:
                fields[field] = _LISTS[field].join(self._text(item, field) for item in self._items())
            else:
                fields[field] = self._files(event) if field == "files" else self._text(event, field)
        return Row(**fields)

    def _files(self, start: Any) -> Contents:
        shape = "“files” is a list, in which each has “name” and “base64”."
        if type(start) is not SequenceStartEvent:
            raise _refusal(start, shape)
        files = []
        for item in self._items():
            parts = {key: self._text(event, key) for key, event in self._pairs(item, _OF_A_FILE.get, shape)}
            try:
                files.append((parts["name"], base64.b64decode("".join(parts["base64"].split()), validate=True)))
            except KeyError:
                raise _refusal(item, shape) from None
            except ValueError:
                raise _refusal(item, f"The content of {quoted(parts['name'])} is not base64.") from None
        return tuple(files)

    def _items(self) -> Iterator[Any]:
        while type(event := self._next()) is not SequenceEndEvent:
            yield event

    def _pairs(self, start: Any, known: Callable[[str], str | None], shape: str) -> Iterator[tuple[str, Any]]:
        if type(start) is not MappingStartEvent:
            raise _refusal(start, shape)
        seen: dict[str, Any] = {}
        while type(key := self._next()) is not MappingEndEvent:
            if type(key) is not ScalarEvent:
                raise _refusal(key, "A key must be a word.")
            if not (field := known(key.value)):
                hint = suggestion(key.value, KEYS.values()) if known is field_called else shape
                raise _refusal(key, f"There is no key {quoted(key.value)}. {hint}")
            if (first := seen.setdefault(field, key)) is not key:
                again = f"{quoted(key.value)} is also on line {first.start_mark.line + 1}."
                raise _refusal(key, f"{again} Keep one, or start the next schedule with “- ”.")
            yield field, self._next()

    def _text(self, event: Any, field: str) -> str:
        end = event.end_mark.index
        if type(event) is not ScalarEvent or event.tag not in (None, "tag:yaml.org,2002:str"):
            raise _refusal(event, f"“{KEYS.get(field, field)}” must be text. Put it in quotes.")
        text: str = event.value
        if event.style:
            return text.rstrip("\n") if event.style in "|>" else text
        if lost := _LOST.match(self._source, end):
            raise _refusal(event, f"YAML takes {quoted(lost[1])} for a comment. Put the value in quotes.")
        if event.anchor and field in ("text", "description", "above", "name"):
            raise _refusal(event, f"YAML takes {quoted('&' + event.anchor)} for an anchor. Put the value in quotes.")
        return "" if text in _NULLS else text


def _refusal(event: Any, cause: str) -> BadInput:
    if isinstance(event, yaml.AliasEvent) or getattr(event, "value", None) == "<<":
        cause = "Aliases (*) and merges (<<) are not read. Write the value out, in quotes if it starts with *."
    return BadInput(f"Line {event.start_mark.line + 1}: {cause}")
