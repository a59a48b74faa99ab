"""Writes rows as YAML. PyYAML's own emitter is too slow for a large file, and libyaml's escapes every emoji."""

import base64
import json
import re
from collections.abc import Iterator, Sequence

from whenbot.schedules.exchange.rows import KEYS, Row

# YAML forbids these, or takes them for the end of a line.
_ESCAPED = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_ESCAPED}]")
_NEEDS_QUOTES = re.compile(rf"[\t\n{_ESCAPED}]|: | #")
_NOT_TEXT = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))


def write_yaml(rows: Sequence[Row]) -> str:
    return "\n".join("- " + "\n  ".join(_entries(row)) + "\n" for row in rows) or "[]\n"


def _entries(row: Row) -> Iterator[str]:
    for key, value in zip(KEYS.values(), row, strict=True):
        if value and isinstance(value, str):
            yield f"{key}: {value if key == 'replace-previous' else _scalar(value)}"
    if row.files:
        yield "files:"
    for name, content in row.files:
        yield f"  - name: {_quoted(name)}"
        yield "    base64: |"
        yield from (f"      {line}" for line in base64.encodebytes(content).decode().split())


def _scalar(text: str) -> str:
    if text == text.strip():
        if text[:1].isalpha() and text[-1] != ":" and not _NEEDS_QUOTES.search(text) and text.lower() not in _NOT_TEXT:
            return text
        if "\n" in text and not _NEEDS_ESCAPE.search(text):
            return "\n".join(["|-", *(line and f"    {line}" for line in text.split("\n"))])
    return _quoted(text)


def _quoted(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
