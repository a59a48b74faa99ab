"""The step of a `context` or `route` clause or of a gate, and its arguments."""

import json
import math
import re
from collections.abc import Mapping

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.quoting import cleaned, is_quoted, masked, quoted, shown, unquoted
from whenbot.schedules.clauses.values import WORD, plain, read_defined, read_word
from whenbot.store.options import RESULT, Step

_RESULT = re.compile(r"\{\{\s*+result\s*+\}\}", re.IGNORECASE)
_FIRST_WORD = re.compile(r"([^\s:,{]*)[\s:,]*")
_PAIR = re.compile(r"([\w.-]++|\"_*\")(?:\s++=\s*+|=(?:\s++(?![\w.-]++=))?)(\S*)[\s,]*")
_BARE_VALUE = re.compile(r"(?:https?://)?[\w/](?:[\w/.-]*[\w/])?")
# Among other words. A sentence's punctuation is not part of a value, but the dots of `path=..` are.
_ARGUMENTS = re.compile(
    r"[^\S\n]++(?:with\s++)?(?P<all>\{_*\}|`[^`=]*+=[^`]*+`|(?:,?[^\S\n]*+(?:[\w.-]++|\"_*\")(?:\s++=\s*+|=)"
    r"(?:[^\s;]*[^\s;,:.!?]|\.*+)(?:(?<=/)\.++)?)++)",
    re.IGNORECASE,
)


def read_arguments(text: str) -> dict[str, JsonValue]:
    """From key=value pairs or a JSON object."""
    return _step("", _arguments(cleaned(text).strip())).arguments


def step_at(tool: str, text: str, at: int) -> tuple[Step, int]:
    """With the arguments, if any, that follow `at`; and where they end."""
    if not (match := _ARGUMENTS.match(masked(text[at:]))):
        return _step(tool, {}), at
    return _step(tool, _arguments(text[at + match.start("all") : at + match.end()])), at + match.end()


def read_context(written: str) -> Step:
    first, rest = _first_word(written)
    if first.lower() == "memory":
        return _step("search_memory", {"query": _words(rest, "what to search memory for")})
    if first.lower() == "ask":
        agent, question = _first_word(rest)
        return _step("ask_agent", {"agent": read_defined(agent, "agent"), "question": _words(question, "what to ask")})
    return _step(read_word(first, "tool"), _arguments(rest))


def read_route(written: str) -> Step:
    first, rest = _first_word(_without_to(_RESULT.sub(RESULT, written)))
    if plain(f"{first} {rest}").rstrip(".") == "memory":
        return _step("save_to_memory", {"text": RESULT})
    if first.lower() == "push" and not re.search("[={]", masked(rest)):
        return _step("push", {"to": read_defined(_without_to(rest).rstrip("."), "push target"), "text": RESULT})
    if first.startswith(("#", "@", "<")):
        raise BadInput("A channel or person is a target, and goes with the time, as in “in #eng and #ops”.")
    return _step(read_word(first, "tool"), _arguments(rest))


def _without_to(written: str) -> str:
    first, rest = _first_word(written)
    return rest if first.lower() == "to" and rest else written


def _first_word(written: str) -> tuple[str, str]:
    match = _FIRST_WORD.match(masked(written))
    return (written[: match.end(1)], written[match.end() :]) if match else (written, "")


def _words(written: str, what: str) -> str:
    if not unquoted(written).strip():
        raise BadInput(f"It doesn't say {what}.")
    return unquoted(written)


def _step(tool: str, arguments: dict[str, JsonValue]) -> Step:
    try:
        step = Step(tool=tool, arguments=arguments)
        return Step.model_validate_json(step.model_dump_json())
    except ValueError:
        raise BadInput("Its arguments are nested too deeply, or hold a character that cannot be stored.") from None


def _arguments(written: str) -> dict[str, JsonValue]:
    if written.startswith("`") and written.endswith("`"):
        written = written.strip("`").strip()
    if written.startswith("{"):
        if not isinstance(whole := read_value(written), dict):
            raise BadInput('Its arguments are not a JSON object, such as {"limit": 5}.')
        return whole
    arguments: dict[str, JsonValue] = {}
    mask, at = masked(written), 0
    while at < len(written):
        if not (pair := _PAIR.match(mask, at)):
            raise BadInput(f"{shown(written[at:])} is not key=value. Put a value with spaces in quotes.")
        key, value = unquoted(written[at : pair.end(1)]), written[pair.start(2) : pair.end(2)].removesuffix(",")
        if key in arguments:
            raise BadInput(f"It gives {shown(key)} twice.")
        if value.startswith(('"', "“", "”")) and not is_quoted(value):
            raise BadInput(f"The quotes around the value of {shown(key)} don't pair up.")
        arguments[key], at = unquoted(value) if is_quoted(value) else read_value(value), pair.end()
    return arguments


def read_value(written: str) -> JsonValue:
    try:
        value: JsonValue = json.loads(written, strict=False, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        return written
    return value


def _finite(written: str) -> float:
    """Python reads NaN and Infinity, which JSON does not have."""
    if not math.isfinite(number := float(written)):
        raise ValueError(written)
    return number


def write_arguments(arguments: Mapping[str, JsonValue]) -> str:
    def plainest(value: JsonValue) -> str:
        bare = isinstance(value, str) and _BARE_VALUE.fullmatch(value) and read_value(value) == value
        return str(value) if bare else write_value(value)

    return " ".join(f"{key if WORD.fullmatch(key) else quoted(key)}={plainest(arguments[key])}" for key in arguments)


def write_value(value: JsonValue) -> str:
    match value:
        case str():
            return quoted(value)
        case list():
            return f"[{', '.join(map(write_value, value))}]"
        case dict():
            return "{" + ", ".join(f"{quoted(key)}: {write_value(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)
