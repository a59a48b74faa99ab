"""A flow as the text that people paste and keep."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.schedules.flows import limits
from whenbot.store.options import Flow, FlowStep, Parameter

_OPENING = re.compile(r"(`{3,})(?:[a-zA-Z]*[ \t]*\n)?")
# Text copied from chat or a web page has no-break spaces, which YAML does not take for spaces.
_UP_TO_THE_VALUE = re.compile(r"^[ \xa0-]*+(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    flow: Flow
    source: str
    lines: Mapping[str, int]  # of each step, by its id


def read_flow(source: str) -> Document:
    from whenbot.schedules.flows.reading import flow_in

    source = _unfenced(source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    if len(source.removesuffix("\n")) > limits.SOURCE:
        line = source.count("\n", 0, limits.SOURCE) + 1
        raise BadInput(f"Line {line}: a flow can have {limits.SOURCE:,} characters, and this has {len(source):,}.")
    source = _UP_TO_THE_VALUE.sub(lambda start: start[0].replace("\xa0", " "), source).removesuffix("\n") + "\n"
    flow, lines = flow_in(source)
    return Document(flow, source, lines)


def write_flow(flow: Flow) -> str:
    from whenbot.schedules.flows.notation import dump

    parameters: dict[str, JsonValue] = {name: _parameter(one) for name, one in flow.parameters.items()}
    steps: list[JsonValue] = [_step(step) for step in flow.steps]
    return dump(
        _filled(name=flow.name, description=flow.description, parameters=parameters, steps=steps, output=flow.output)
    )


def _unfenced(source: str) -> str:
    bare = source.strip()
    if (opening := _OPENING.match(bare)) and bare.endswith(opening[1]):
        return bare[opening.end() : -len(opening[1])]
    return source


def _parameter(parameter: Parameter) -> dict[str, JsonValue]:
    default = {} if parameter.default is None else {"default": parameter.default}
    return {"type": parameter.type, **default, **_filled(description=parameter.description)}


def _step(step: FlowStep) -> dict[str, JsonValue]:
    fields: dict[str, JsonValue] = {"id": step.id, "tool": step.tool, "if": step.condition, "with": step.arguments}
    return _filled(**fields)


def _filled(**fields: JsonValue) -> dict[str, JsonValue]:
    return {key: value for key, value in fields.items() if value}
