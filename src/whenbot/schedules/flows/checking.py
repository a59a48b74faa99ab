"""Finds what a template names that will not be there, without rendering it."""

from collections.abc import Iterable
from dataclasses import dataclass

from liquid import RenderContext
from liquid.ast import Node
from liquid.builtin.expressions import FilteredExpression, LoopExpression, Path
from liquid.builtin.expressions.arguments import KeywordArgument
from liquid.builtin.expressions.filtered import Filter
from liquid.builtin.expressions.primitive import RangeLiteral
from liquid.expression import Expression

from whenbot.schedules.flows.filters import Guarded
from whenbot.schedules.flows.names import OF_THE_RUN, quoted, suggestion
from whenbot.schedules.flows.sandbox import LIQUID, parse
from whenbot.schedules.flows.values import Unusable


@dataclass(frozen=True)
class Known:
    parameters: tuple[str, ...]
    earlier: tuple[str, ...]  # steps
    later: tuple[str, ...] = ()  # this step, and those after it


def check(source: str, known: Known) -> None:
    if "{" in source:
        template = parse(source)
        _Checker(known, RenderContext(template), [*known.parameters, *OF_THE_RUN]).nodes(template.nodes, ())


@dataclass
class _Checker:
    known: Known
    context: RenderContext
    variables: list[str]

    def nodes(self, nodes: Iterable[Node], in_block: tuple[str, ...]) -> None:
        for node in nodes:
            for expression in node.expressions():
                self._expression(expression, in_block)
            self.nodes(node.children(self.context), (*in_block, *node.block_scope()))
            for name in node.template_scope():
                if name in OF_THE_RUN:
                    raise Unusable(f"“{name}” cannot be set. Choose another name.", name.token.start_index)
                self.variables.append(name)

    def _expression(self, expression: Expression, in_block: tuple[str, ...]) -> None:
        if isinstance(expression, Path):
            self._path(expression, [*self.variables, *in_block])
        elif isinstance(expression, FilteredExpression):
            for filter in expression.filters or ():
                _check_filter(filter)
        for child in expression.children():
            # Elsewhere, as in `contains`, nothing would bound the time that a range takes.
            if isinstance(child, RangeLiteral) and not isinstance(expression, LoopExpression):
                raise Unusable("a range like (1..5) can be used only in a “for”.", child.token.start_index)
            self._expression(child, in_block)

    def _path(self, path: Path, variables: list[str]) -> None:
        root, at = str(path.path[0]), path.token.start_index
        if root not in variables or not isinstance(path.path[0], str):
            near = f"Did you mean “steps.{root}”?" if root in self.known.earlier else suggestion(root, variables)
            raise Unusable(f"there is no variable {quoted(root)}. {near}", at)
        if root != "steps" or len(path.path) == 1 or isinstance(path.path[1], Path):
            return
        if (id := str(path.path[1])) in self.known.later:
            raise Unusable(f"the step “{id}” has not run yet. A step can use only those above it.", at)
        if id not in self.known.earlier:
            raise Unusable(f"there is no earlier step {quoted(id)}. {suggestion(id, self.known.earlier)}", at)


def _check_filter(filter: Filter) -> None:
    found, at = LIQUID.filters.get(filter.name), filter.token.start_index
    if not isinstance(found, Guarded):
        raise Unusable(f"there is no filter {quoted(filter.name)}. {suggestion(filter.name, LIQUID.filters)}", at)
    named = [one.name for one in filter.args if isinstance(one, KeywordArgument)]
    if not found.accepts(len(filter.args) - len(named), named):
        raise Unusable(f"the filter {filter.name} is given too few or too many arguments.", at)
