"""Writes a gate in the words that give it."""

import re
from contextlib import suppress

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.gates import read_gate
from whenbot.schedules.clauses.quoting import quoted
from whenbot.schedules.clauses.steps import write_arguments, write_value
from whenbot.schedules.clauses.subjects import is_url
from whenbot.schedules.clauses.watched import PATH
from whenbot.store.options import Gate, Watch

# Any other mark could end the address, or pair up with one in another clause.
_BARE_URL = re.compile(r"[\w:/?#@&=+%~.-]*[\w/=#&+%~-]")
_BARE_NAME = re.compile(r"\w(?:[\w.-]*\w)?")
_OPERATORS = {"=": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
# For one subject, and for several.
_EVENTS = {
    Watch.PAGE: ("changes", "change"),
    Watch.UP: ("is down or back up", "are down or back up"),
    Watch.FEED: ("has new items", "have new items"),
    Watch.CHANNEL: ("has new messages", "have new messages"),
}


def write_gate(gate: Gate) -> str:
    if step := gate.step:
        name = step.tool if _BARE_NAME.fullmatch(step.tool) else quoted(step.tool)
        call = f"{name} {write_arguments(step.arguments)}".rstrip()
        return f"when tool {call} changes" if gate.watch is Watch.TOOL else f"when script {call} says so"
    *others, last = (quoted(one) if is_url(one) and not _BARE_URL.fullmatch(one) else one for one in gate.subjects)
    subjects = f"{', '.join(others)} and {last}" if others else last
    if gate.watch is Watch.JSON:
        return _of_json(gate, subjects)
    if gate.part:
        return f"when {quoted(gate.part)} on {subjects} changes"
    return f"when {subjects} {_EVENTS[gate.watch][bool(others)]}"


def _of_json(gate: Gate, subjects: str) -> str:
    event = "changes"
    if condition := gate.condition:
        event = f"{_OPERATORS.get(condition.operator, condition.operator)} {write_value(condition.value)}"
    if not gate.part:
        return f"when the JSON at {subjects} {event}"
    plain = f"when {gate.part} at {subjects} {event}"
    with suppress(BadInput):  # a path may be a word with a meaning of its own, such as "page"
        if re.fullmatch(PATH, gate.part) and read_gate(plain) == gate:
            return plain
    return f"when JSON {quoted(gate.part)} at {subjects} {event}"
