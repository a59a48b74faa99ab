"""Picks from a run's trace the calls that a flow can repeat."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pydantic import JsonValue
from pydantic_core import from_json

from whenbot.schedules.flows.values import structured

SPEAKING = ("send_message", "save_to_memory", "push")  # whose results say only that it was done
_LEFT_OUT = {
    "delegate_tasks": "sub-agents need a model",
    "ask_agent": "it needs a model",
    "web_search": "it needs a model",
    "stay_quiet": "the model chose when to stay quiet, and the flow posts whenever its output is not blank",
    "submit_plan": "planning needs a model",
    "note_task": "noticing tasks needs a model",
    "skill_lookup": "only a model can use a skill",
    "distill_flow": "a flow cannot make flows",
}
_SCHEDULING = re.compile(r"schedule_job|\w+_scheduled_jobs?")
_UNDONE = {"failed": "it failed", "skipped": "it was skipped", "asked": "it was not approved"}
# A trace does not say which of a server's tools only read. Keeping a repeat is the safer mistake.
_READING = re.compile(r"(?:^|_)(?:fetch|read|search|get|list|show|log|diff)(?:_|$)")
_CHANGING = re.compile(r"(?:^|_)(?:add|create|set|update|delete|remove|send|post|write|mark|append)(?:_|$)")
_CUT = 1_000  # characters; a shorter result is whole


@dataclass(frozen=True)
class Call:
    id: str
    turn: str  # the calls of one turn were made without seeing each other's results
    tool: str
    arguments: dict[str, JsonValue]
    result: JsonValue


def why_left_out(key: str, tool: str) -> str:
    if key.startswith("route."):
        return "it was a route, which the flow's schedule can have too"
    return "a flow cannot touch schedules" if _SCHEDULING.fullmatch(tool) else _LEFT_OUT.get(tool, "")


def replayable(trace: Sequence[Mapping[str, Any]]) -> tuple[list[Call], list[str]]:
    """The calls, and a sentence on each that is left out."""
    calls: list[Call] = []
    dropped: Counter[tuple[str, str]] = Counter()
    for entry in trace:
        tool, arguments, result = (
            entry["tool"],
            dict(entry.get("arguments") or {}),
            _mended(structured(entry.get("result"))),
        )
        if entry["state"] != "done":
            dropped[tool, _UNDONE.get(entry["state"], "it did not finish")] += 1
        elif why := why_left_out(entry["key"], tool):
            dropped[tool, why] += 1
        elif _repeats(calls, tool, arguments, result):
            dropped[tool, "it repeats an earlier one"] += 1
        else:
            id = unique(_id(tool, arguments, result), [call.id for call in calls])
            calls.append(Call(id, str(entry["key"]).partition(".")[0], tool, arguments, result))
    return calls, [
        f"{'A call' if count == 1 else f'Each of {count} calls'} of {tool[:64]} is left out: {reason}."
        for (tool, reason), count in dropped.items()
    ]


def is_feed(result: JsonValue) -> bool:
    items = result.get("items") if isinstance(result, dict) else None
    if not isinstance(result, dict) or not isinstance(items, list) or "title" not in result:
        return False
    return all(isinstance(item, dict) and {"title", "link"} <= item.keys() for item in items)


def slug(text: str) -> str:
    words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", text).lower())
    return "_".join(words).lstrip("0123456789_")[:30].rstrip("_")


def unique(name: str, taken: Collection[str]) -> str:
    return next(one for one in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def _reads(tool: str) -> bool:
    return bool(_READING.search(tool)) and not _CHANGING.search(tool)


def _repeats(calls: list[Call], tool: str, arguments: dict[str, JsonValue], result: JsonValue) -> bool:
    """Reading again what an action has changed is no repeat."""
    acted = False
    for call in reversed(calls) if _reads(tool) else ():
        if (call.tool, call.arguments) == (tool, arguments):
            return not acted or call.result == result
        acted = acted or not _reads(call.tool)
    return False


def _id(tool: str, arguments: dict[str, JsonValue], result: JsonValue) -> str:
    if tool == "read_channel":
        return slug(re.sub(r"<#\w+", "", str(arguments.get("channel")))) or "channel"
    if tool != "fetch":
        return (
            {"save_to_memory": "note", "search_memory": "notes", "send_message": "message"}.get(tool)
            or slug(tool)
            or "step"
        )
    if is_feed(result) or isinstance(result, str):
        return "page" if isinstance(result, str) else "feed"
    words = [part.partition(".")[0] for part in urlsplit(str(arguments.get("url"))).path.split("/")]
    return next((slug(word) for word in reversed(words) if re.fullmatch("[a-z_-]{3,}", word) and slug(word)), "data")


def _mended(result: JsonValue) -> JsonValue:
    """A long value is in the trace as the start of its JSON, but a flow will be given the value itself."""
    if not isinstance(result, str) or len(result) < _CUT or result[0] not in "{[" or "[Cut at character" in result:
        return result
    try:
        value: JsonValue = from_json(result, allow_partial=True)
    except ValueError:
        return result
    last = value
    while isinstance(last, dict) and last:
        last = list(last.values())[-1]
    if isinstance(last, list) and len(last) > 1:
        last.pop()  # it may lack fields
    return value or result
