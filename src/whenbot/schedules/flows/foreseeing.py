"""What a template will make whatever the run brings: as much as its parameters alone decide."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from liquid.ast import Node
from liquid.builtin.tags.assign_tag import AssignNode
from liquid.builtin.tags.capture_tag import CaptureNode
from liquid.builtin.tags.if_tag import IfNode
from liquid.builtin.tags.unless_tag import UnlessNode

from whenbot.schedules.flows.names import OF_THE_RUN
from whenbot.schedules.flows.rendering import explained
from whenbot.schedules.flows.sandbox import Allowance, Context, Pieces, parse
from whenbot.schedules.flows.urls import url_of
from whenbot.schedules.flows.values import Unusable

_BRANCHES = 32
_PAST_THE_HOST = re.compile(r"https?://[^/?#\s]+[/?#]", re.IGNORECASE)
_NOT_YET = object()


def foreseen_urls(source: str, values: Mapping[str, object]) -> list[str]:
    urls = []
    for pieces, whole in _openings(source, values):
        with suppress(Unusable), explained():
            url = url_of(pieces).strip()
            urls += [url] if whole or _PAST_THE_HOST.match(url) else []
    return urls


def foreseen_texts(source: str, values: Mapping[str, object]) -> list[str]:
    return ["".join(pieces).strip() for pieces, whole in _openings(source, values) if whole]


class _DependsOnTheRun(Exception):
    pass


class _Context(Context):
    def get(self, path: list[object], **options: Any) -> object:
        self.resolve(str(path[0]))
        return super().get(path, **options)

    def resolve(self, name: str, **options: Any) -> Any:
        if (found := super().resolve(name, **options)) is _NOT_YET:
            raise _DependsOnTheRun
        return found


def _openings(source: str, values: Mapping[str, object]) -> list[tuple[list[str], bool]]:
    """For each way through the template: how its text begins, and whether that is all of it."""
    try:
        with explained():
            template = parse(source)
            context = _Context(template, {**values, **dict.fromkeys(OF_THE_RUN, _NOT_YET)}, Allowance())
            return list(islice(_follow(template.nodes, [], context), _BRANCHES))
    except Unusable:  # the run will say why
        return []


def _follow(nodes: Sequence[Node], before: list[str], context: _Context) -> Iterator[tuple[list[str], bool]]:
    written = Pieces()
    for at, node in enumerate(nodes):
        if isinstance(node, IfNode | UnlessNode):
            assigned = dict(context.locals)
            for branch in _branches(node, context):
                context.locals.clear()
                context.locals.update(assigned)
                yield from _follow([*branch, *nodes[at + 1 :]], before + written.pieces, context)
            return
        try:
            node.render(context, written)
        except _DependsOnTheRun:
            if not isinstance(node, AssignNode | CaptureNode):
                yield before + written.pieces, False
                return
            for name in _assigned(node, context):
                context.assign(name, _NOT_YET)
    yield before + written.pieces, True


def _branches(node: IfNode | UnlessNode, context: _Context) -> list[list[Node]]:
    possible: list[list[Node]] = []
    tests = [(node.condition, isinstance(node, IfNode), node.consequence)]
    for condition, wanted, block in tests + [(one.expression, True, one.block) for one in node.alternatives]:
        try:
            if bool(condition.evaluate(context)) is wanted:
                return [*possible, block.nodes]
        except _DependsOnTheRun:
            possible.append(block.nodes)
    return [*possible, node.default.nodes if node.default else []]


def _assigned(node: Node, context: _Context) -> Iterator[str]:
    yield from node.template_scope()
    for child in node.children(context):
        yield from _assigned(child, context)
