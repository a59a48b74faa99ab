"""The part of YAML that flows use: no aliases, no tags, and nothing converted that would not be written back alike."""

import re
from collections.abc import Collection
from typing import Any

import yaml
from pydantic import JsonValue
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from whenbot.config.errors import BadInput
from whenbot.schedules.flows import limits
from whenbot.schedules.flows.names import quoted, suggestion

_WORDS: dict[str, JsonValue] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,29}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+(e[+-][0-9]+)?")
_BARE_TEMPLATE = re.compile(r"(?:^|[:,\[-])\s*\{[{%]")
_QUOTE_IT = 'YAML takes a value that starts with { for a mapping. Put the template in quotes, like "{{ name }}".'
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def refusal(node: Node, cause: str) -> BadInput:
    return BadInput(f"Line {line_of(node)}: {cause}")


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def as_typed(node: Node) -> str:
    return str(node.start_mark.buffer)[node.start_mark.index : node.end_mark.index]


def compose(source: str) -> Node:
    try:
        documents = [one for one in yaml.compose_all(source, _Loader) if not is_null(one)]
    except yaml.MarkedYAMLError as error:
        raise _explained(error, source) from None
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, error.position) + 1
        raise BadInput(f"Line {line}: remove the control character U+{error.character:04X}.") from None
    except (ValueError, OverflowError):  # PyYAML passes any \U escape to chr()
        line = source.count("\n", 0, max(source.find("\\U"), 0)) + 1
        raise BadInput(f"Line {line}: a \\U escape names no character.") from None
    if not documents:
        raise BadInput("Line 1: the flow is empty. It needs a name and steps.")
    if len(documents) > 1:
        raise refusal(documents[1], "a second document starts here. Give one flow at a time.")
    root: Node = documents[0]
    return root


def is_null(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and _plain(node.value) is None


def pairs(node: Node | None, what: str, known: Collection[str] = ()) -> list[tuple[Node, Node]]:
    if node is None or is_null(node):
        return []
    if not isinstance(node, MappingNode):
        raise refusal(node, f"{what} must be made of “key: value” lines. Check the indentation and the colons.")
    seen: dict[str, Node] = {}
    for key, _ in node.value:
        if not isinstance(key, ScalarNode):
            raise refusal(key, _QUOTE_IT if isinstance(key, MappingNode) else "a key must be a word.")
        if known and key.value not in known:
            raise refusal(key, f"{what} has no key {quoted(key.value)}. {suggestion(key.value, known)}")
        if (first := seen.setdefault(key.value, key)) is not key:
            raise refusal(key, f"{quoted(key.value)} is repeated: it is also on line {line_of(first)}.")
    return list(node.value)


def text(node: Node | None, what: str) -> str:
    """As it was typed, whatever it looks like."""
    if node is None:
        return ""
    if not isinstance(node, ScalarNode):
        raise refusal(node, _QUOTE_IT if as_typed(node).startswith("{{") else f"{what} must be text. Put it in quotes.")
    if _UNSTORABLE.search(node.value):
        raise refusal(node, f"{what} has an escape that is not a whole character.")
    return "" if is_null(node) else str(node.value)


def value(node: Node) -> JsonValue:
    if isinstance(node, SequenceNode):
        return [value(item) for item in node.value]
    if isinstance(node, MappingNode):
        return {key.value: value(item) for key, item in pairs(node, "this")}
    written = text(node, "this")
    if isinstance(node, ScalarNode) and node.style:
        return written
    found = _plain(written)
    lost = re.match(r" +(#[^\s#]+)", str(node.end_mark.buffer)[node.end_mark.index :])
    if lost and (found is None or isinstance(found, str)):
        raise refusal(node, f"YAML takes {quoted(lost[1])} for a comment. Quote the value, or put a space after #.")
    return found


def dump(document: JsonValue) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=limits.SOURCE)


def _plain(written: str) -> JsonValue:
    if _INTEGER.fullmatch(written):
        return int(written)
    # 3.10 is a version. PyYAML writes 1e-07 as 1.0e-07.
    if _DECIMAL.fullmatch(written) and repr(float(written)) == written.replace(".0e", "e"):
        return float(written)
    return _WORDS.get(written, written)


def _explained(error: yaml.MarkedYAMLError, source: str) -> BadInput:
    problem, context = error.problem or "", error.context or ""
    # What was left open is noticed only later, often at the end.
    left_open = any(part in context for part in ("quoted scalar", "simple key", "flow mapping", "flow sequence"))
    mark = error.context_mark if left_open else error.problem_mark
    lines = source.splitlines()
    number = min(mark.line + 1 if mark else 1, len(lines))
    line = lines[number - 1]
    if "'\\t'" in problem:
        cause = "YAML does not allow a tab here. Use spaces."
    elif _BARE_TEMPLATE.search(re.split("[\"']", line)[0]):
        cause = _QUOTE_IT
    elif "mapping values are not allowed" in problem:
        cause = "there is a colon that YAML does not expect. Check the indentation, or put the value in quotes."
    elif "end of stream" in problem and "quoted" in context:
        cause = "a quote is not closed."
    elif "cannot start any token" in problem or "alias" in context or "anchor" in context:
        cause = "YAML does not allow a value to start with this character. Put the value in quotes."
    else:
        cause = f"this is not valid YAML ({problem}). Check the indentation, quotes and brackets."
    return BadInput(f"Line {number}: {cause}")


class _Loader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Node | None, index: Any) -> Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        line = event.start_mark.line + 1
        if event.anchor or getattr(event, "tag", None):
            raise BadInput(
                f"Line {line}: a flow cannot use YAML's aliases (*), anchors (&) or tags (!). "
                "Write the value out, in quotes if it starts with one of those."
            )
        if self.depth >= limits.DEPTH:
            raise BadInput(f"Line {line}: this is nested more than {limits.DEPTH} levels deep.")
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, data: str) -> ScalarNode:
        style = None
        if re.search("[\x85\xa0\u2028\u2029]", data):  # which reading would take for line ends and indentation
            style = '"'
        elif "\n" in data:
            style = "|"
        elif "'" in data and re.search(r"^\W|: | #", data):  # rather than doubling each quote in a template
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_text)
