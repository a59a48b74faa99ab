"""Writes an output template that shows recorded results readably."""

import re
from collections.abc import Collection, Iterator, Sequence

from pydantic import JsonValue

from whenbot.schedules.flows.leaves import field, path_to
from whenbot.schedules.flows.origins import is_distinctive, mentions
from whenbot.schedules.flows.traces import SPEAKING, Call, is_feed

_ITEMS = 10
_FIELDS = 12
_TEXT = 3_000  # characters
_ALL_TEXT = 24_000
_TITLES = ("title", "name", "subject", "summary", "text", "message")
_LINKS = ("html_url", "link", "shortlink", "permalink", "url")


def output_for(calls: Sequence[Call], consumed: Collection[str], reply: str) -> str:
    """A look-up that only served a later step is not shown, nor are notes, unless there is nothing else."""
    told = [call for call in calls if call.tool not in SPEAKING and call.result is not None]
    useful = [one for one in told if one.tool != "search_memory" and (one.id not in consumed or is_feed(one.result))]
    shown = useful or told
    sections = []
    for call in shown:
        heading = f"**{_label(call.id).capitalize()}**\n\n" if len(shown) > 1 and not is_feed(call.result) else ""
        sections.append(heading + _section(call, reply, len(shown)))
    return "\n".join(sections)


def _section(call: Call, reply: str, among: int) -> str:
    path, result = path_to(call.id), call.result
    items = max(1, min(_ITEMS, 30 // among))
    if is_feed(result):
        line = "[{{ item.title | default: item.link }}]({{ item.link }})"
        return f"**{{{{ {path}.title | default: 'Feed' }}}}**\n{_loop(f'{path}.items', line, items)}"
    if isinstance(result, list) and result:
        return _list(path, result, reply, items)
    fields = sorted(_fields(path, "", result, 0), key=lambda one: not _is_quoted(one[2], reply))
    tables = [one for one in fields if _is_table(one[2])][:1]
    lines = [
        f"- {label}: {_placed(at, value)}\n" for at, label, value in fields if not _is_table(value) and value != []
    ][: max(2, min(_FIELDS, 48 // among))]
    for at, label, value in tables:
        lines.append(f"{chr(10) if lines else ''}{label.capitalize()}:\n{_list(at, value, reply, items)}")
    return "".join(lines) or f"{{{{ {path} | truncate: {min(_TEXT, _ALL_TEXT // among)} }}}}\n"


def _fields(path: str, label: str, value: JsonValue, depth: int) -> Iterator[tuple[str, str, JsonValue]]:
    for key, item in value.items() if isinstance(value, dict) else ():
        if (inner := field(path, key)) and item is not None:
            name = f"{label} {_label(key)}".strip()
            if not isinstance(item, dict):
                yield inner, name, item
            elif depth < 2:
                yield from _fields(inner, name, item, depth + 1)


def _list(path: str, items: JsonValue, reply: str, count: int) -> str:
    rows = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    keys = [
        key
        for key in (rows[0] if rows and rows == items else ())
        if field("item", key) and all(isinstance(row.get(key), str | int | float) for row in rows)
    ]
    title, link = (next((key for key in wanted if key in keys), None) for wanted in (_TITLES, _LINKS))
    rest = [key for key in keys if key not in (title, link) and not key.endswith(("url", "_id"))]
    rest.sort(key=lambda key: not any(_is_quoted(row[key], reply) for row in rows))
    parts = [f"{_label(key)}: {_placed(field('item', key) or '', rows[0][key])}" for key in rest[: 2 if title else 4]]
    if title:
        words = _placed(f"item.{title}", "")
        parts.insert(0, f"[{words}]({{{{ item.{link} }}}})" if link else words)
    elif link:
        parts.append(f"{{{{ item.{link} }}}}")
    return _loop(path, " · ".join(parts) or _placed("item", ""), count)


def _loop(path: str, line: str, count: int) -> str:
    return f"{{% for item in {path} limit: {count} %}}- {line}\n{{% endfor %}}"


def _placed(path: str, value: JsonValue) -> str:
    return f"{{{{ {path}{' | truncate: 200' if isinstance(value, str | list) else ''} }}}}"


def _is_table(value: JsonValue) -> bool:
    """An empty list may well have rows another day."""
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _is_quoted(value: JsonValue, reply: str) -> bool:
    """The model's reply shows which fields mattered."""
    if isinstance(value, list | dict):
        return any(_is_quoted(item, reply) for item in (value.values() if isinstance(value, dict) else value))
    return (is_distinctive(value) or type(value) in (int, float)) and mentions(reply, value)


def _label(key: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", key))
