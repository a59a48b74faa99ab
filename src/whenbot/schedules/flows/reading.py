"""Checks a flow's YAML, and names the line of whatever is wrong."""

import re
from collections.abc import Collection, Iterator

from yaml import MappingNode, Node, SequenceNode

from whenbot.config.errors import BadInput
from whenbot.schedules.flows import limits
from whenbot.schedules.flows.checking import Known, check
from whenbot.schedules.flows.names import NAME, NAME_RULE, is_reserved, quoted, suggestion
from whenbot.schedules.flows.notation import as_typed, compose, is_null, line_of, pairs, refusal, text, value
from whenbot.schedules.flows.parameters import WANTED, type_of, typed
from whenbot.schedules.flows.sandbox import as_template
from whenbot.schedules.flows.values import Unusable
from whenbot.store.options import Flow, FlowStep, Parameter

_TOOL = re.compile(r"[\w.-]{1,128}", re.ASCII)


def flow_in(source: str) -> tuple[Flow, dict[str, int]]:
    root = compose(source)
    fields = _fields(root, "a flow", ("name", "description", "parameters", "steps", "output"), ("name", "steps"))
    name = _name(fields["name"], "a flow")
    parameters = _parameters(fields.get("parameters"))
    listed = _step_fields(fields["steps"])
    ids = tuple(listed)
    steps = tuple(_step(id, listed[id], Known(tuple(parameters), ids[:at], ids[at:])) for at, id in enumerate(ids))
    if output := text(fields.get("output"), "the output"):
        value(fields["output"])
        _check(fields["output"], Known(tuple(parameters), ids))
    description = text(fields.get("description"), "the description")
    flow = Flow(name=name, description=description, parameters=parameters, steps=steps, output=output)
    return flow, {id: line_of(one["id"]) for id, one in listed.items()}


def _fields(node: Node, what: str, known: Collection[str], needed: Collection[str] = ()) -> dict[str, Node]:
    fields = {key.value: item for key, item in pairs(node, what, known)}
    for key in needed:
        if key not in fields or is_null(fields[key]):
            raise refusal(fields.get(key, node), f"{what} needs “{key}”.")
    return fields


def _name(node: Node, what: str) -> str:
    if not NAME.fullmatch(name := text(node, f"the name of {what}")):
        raise refusal(node, f"{quoted(name)} cannot be the name of {what}. {NAME_RULE}")
    return name


def _parameters(node: Node | None) -> dict[str, Parameter]:
    parameters: dict[str, Parameter] = {}
    for key, item in pairs(node, "“parameters”"):
        if len(parameters) == limits.PARAMETERS:
            raise refusal(key, f"a flow can have {limits.PARAMETERS} parameters.")
        if is_reserved(key.value):
            raise refusal(
                key, f"{quoted(key.value)} has its own meaning in templates. Give the parameter another name."
            )
        name = _name(key, "a parameter")
        if not isinstance(item, MappingNode) and not is_null(item):
            raise refusal(item, f"write the parameter like “{name}: {{type: string, default: something}}”.")
        parameters[name] = _parameter(name, _fields(item, f"the parameter {name}", ("type", "default", "description")))
    return parameters


def _parameter(name: str, fields: dict[str, Node]) -> Parameter:
    default = value(fields["default"]) if "default" in fields else None
    type = text(fields.get("type"), "a type") or type_of(default)
    if type not in WANTED:
        raise refusal(fields["type"], f"there is no type {quoted(type)}. {suggestion(type, WANTED)}")
    if default is not None:
        node = fields["default"]
        default = typed(type, default if type == "list" or isinstance(default, list | dict) else node.value)
        if default is None:
            raise refusal(node, f"the default of {name} must be {WANTED[type]}, not {quoted(as_typed(node))}.")
    description = text(fields.get("description"), "a description")
    return Parameter.model_validate({"type": type, "default": default, "description": description})


def _step_fields(node: Node) -> dict[str, dict[str, Node]]:
    if not isinstance(node, SequenceNode) or not node.value:
        raise refusal(node, "“steps” must be a list of at least one step, each starting with “- id:”.")
    if len(node.value) > limits.STEPS:
        raise refusal(node.value[limits.STEPS], f"a flow can have {limits.STEPS} steps.")
    steps: dict[str, dict[str, Node]] = {}
    for item in node.value:
        fields = _fields(item, "a step", ("id", "tool", "if", "with"), ("id", "tool"))
        if (id := _name(fields["id"], "a step")) in steps:
            raise refusal(fields["id"], f"the id “{id}” is repeated: it is also on line {line_of(steps[id]['id'])}.")
        steps[id] = fields
    return steps


def _step(id: str, fields: dict[str, Node], known: Known) -> FlowStep:
    if not _TOOL.fullmatch(tool := text(fields["tool"], "the tool")):
        raise refusal(fields["tool"], f"{quoted(tool)} cannot be the name of a tool. Name one, like fetch.")
    if "if" in fields and as_typed(fields["if"]).lstrip("\"'").startswith(("{{", "{%")):
        raise refusal(fields["if"], "write the condition without braces, like “if: count > 0”.")
    if condition := text(fields.get("if"), "the condition"):
        _check(fields["if"], known, is_condition=True)
    arguments = {}
    for key, item in pairs(fields.get("with"), "“with”"):
        arguments[key.value] = value(item)
        for scalar in _scalars(item):
            _check(scalar, known)
    return FlowStep(id=id, tool=tool, condition=condition, arguments=arguments)


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node, MappingNode | SequenceNode):
        for item in node.value:
            yield from _scalars(item[1] if isinstance(node, MappingNode) else item)
    else:
        yield node


def _check(node: Node, known: Known, is_condition: bool = False) -> None:
    try:
        check(as_template(node.value) if is_condition else node.value, known)
    except Unusable as error:
        raise BadInput(f"Line {line_of(node) if is_condition else _line_in(node, error.at)}: {error}") from None


def _line_in(node: Node, at: int) -> int:
    """YAML folds and unindents a text but keeps its braces, so they lead back to the place."""
    written = as_typed(node)
    braces = [brace.start() for brace in re.finditer("{", written)][: node.value.count("{", 0, at + 1)]
    return line_of(node) + (written.count("\n", 0, braces[-1]) if braces else 0)
