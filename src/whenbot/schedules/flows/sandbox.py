"""Liquid, cut down to what flows need, and made to keep values apart from a template's own text."""

import re
import time
from collections.abc import Mapping
from functools import lru_cache
from io import StringIO
from typing import Any, TextIO

from liquid import BoundTemplate, Environment, RenderContext, Undefined
from liquid.builtin.output import Output, OutputNode
from liquid.builtin.tags.capture_tag import CaptureNode, CaptureTag
from liquid.builtin.tags.case_tag import CaseNode, CaseTag
from liquid.builtin.tags.for_tag import ForNode, ForTag
from liquid.exceptions import BlockNestingError, LiquidError

from whenbot.schedules.flows import limits
from whenbot.schedules.flows.filters import guarded
from whenbot.schedules.flows.names import quoted, suggestion
from whenbot.schedules.flows.values import Listed, Placed, Unusable, Written, text_of

_BLOCKS = ("if", "unless", "case", "for", "capture", "comment", "raw")
_TAGS = (*_BLOCKS, "elsif", "else", "when", "break", "continue", "assign", "#")
_ENDS = tuple(f"end{name}" for name in _BLOCKS)
_OPENING = re.compile(r"\{\{|\{%-?\s*(#|\w*)")
_RAW_END = re.compile(r"\{%-?\s*endraw\s*-?%\}")


class Allowance:
    """The work that one step's templates, or the output, may do together."""

    def __init__(self) -> None:
        self._turns = limits.TURNS
        self._deadline = time.thread_time() + limits.SECONDS

    def check(self, turns: int = 0) -> None:
        self._turns -= turns
        if self._turns < 0:
            raise Unusable(f"its loops turn more than {limits.TURNS:,} times.")
        if time.thread_time() > self._deadline:
            raise Unusable("its templates take too long.")


class Pieces(StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._length = 0

    def write(self, piece: str, /) -> int:
        self._length += len(piece) or 1
        if self._length > limits.OUTPUT:
            raise Unusable(f"a template makes more than {limits.OUTPUT:,} characters. Use truncate, or a loop's limit.")
        self.pieces.append(piece)
        return len(piece)


class Context(RenderContext):
    def __init__(self, template: BoundTemplate, variables: Mapping[str, object], allowance: Allowance) -> None:
        super().__init__(template, globals=variables)
        self.allowance = allowance

    def get(self, path: list[object], **options: Any) -> object:
        self.allowance.check()
        found = super().get(path, **options)
        if isinstance(found, Undefined) and found.hint:  # python-liquid's own, which names only the path's first word
            steps = (f".{one[:60]}" if isinstance(one, str) else f"[{one}]" for one in path)
            return Undefined("".join(steps)[1:200])
        return found

    def raise_for_loop_limit(self, length: int = 1) -> None:
        """python-liquid's own count is of nested loops only."""
        self.allowance.check(length)


def present(value: object) -> object:
    if isinstance(value, Undefined):
        raise Unusable(f"{value.name} is missing. If it may be, use “default” or “if”.")
    return value


def as_template(condition: str) -> str:
    if "%}" in condition:
        raise Unusable("a condition cannot hold “%}”.")
    return f"{{% if {condition} %}}yes{{% endif %}}"


@lru_cache(maxsize=512)
def parse(source: str) -> BoundTemplate:
    _check_tags(source)
    try:
        return LIQUID.from_string(source)
    except BlockNestingError:
        raise Unusable(f"a template is nested more than {limits.DEPTH} levels deep.") from None
    except LiquidError as error:
        at = error.token.start_index if error.token else -1
        problem = re.sub("end of (expression|file)", "the end", str(error.message))[:200]
        raise Unusable(f"the Liquid is not valid: {problem}.", at if at >= 0 else _failing_tag(source, error)) from None


def _failing_tag(source: str, error: LiquidError) -> int:
    """python-liquid gives no place for what ends too soon: it is the first tag that fails alike by itself."""
    for tag in re.finditer(r"\{\{.*?\}\}|\{%.*?%\}", source, re.DOTALL):
        try:
            LIQUID.from_string(tag[0])
        except LiquidError as alone:
            if alone.message == error.message:
                return tag.start()
    return len(source)


def _check_tags(source: str) -> None:
    """Before python-liquid's lexer, which is slow to give up, and does not say where a block was left open."""
    position = 0
    blocks: list[tuple[str, int]] = []
    while opening := _OPENING.search(source, position):
        at, name = opening.start(), opening[1]
        closing = "}}" if name is None else "%}"
        if (position := source.find(closing, at + 2, at + limits.TAG) + 2) < 2:
            raise Unusable(f"“{opening[0][:2]}” is not closed by “{closing}” within {limits.TAG} characters.", at)
        if name is not None and name not in _TAGS + _ENDS:
            near = suggestion(name, _ENDS if name.startswith("end") else _TAGS)
            raise Unusable(f"there is no tag {quoted(name)}. {near}", at)
        if name == "raw" and (end := _RAW_END.search(source, position)):
            position = end.end()
        elif name in _BLOCKS:
            blocks.append((name, at))
        elif name in _ENDS and blocks:
            if name != f"end{blocks[-1][0]}":
                break
            blocks.pop()
    if blocks:
        name, at = blocks[-1]
        raise Unusable(f"“{name}” is not closed by {{% end{name} %}}.", at)


class _OutputNode(OutputNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        value = present(self.expression.evaluate(context))
        if isinstance(value, Written):
            return sum(map(buffer.write, value.pieces))
        if isinstance(value, Placed):
            return buffer.write(value)
        return buffer.write((Listed if isinstance(value, list) else Placed)(text_of(value)))


class _ForNode(ForNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        loop = self.expression
        items, limit, _ = (one and present(one.evaluate(context)) for one in (loop.iterable, loop.limit, loop.offset))
        if limit == 0:  # which python-liquid takes for no limit
            return self.default.render(context, buffer) if self.default else 0
        if isinstance(items, range) and items[limits.TURNS :]:  # it is walked, to reverse or skip, before it is counted
            context.raise_for_loop_limit(limits.TURNS + 1)
        return super().render_to_output(context, buffer)


class _CaptureNode(CaptureNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        captured = Pieces()
        self.block.render(context, captured)
        context.assign(self.name, Written.of(captured.pieces))
        return 0


class _CaseNode(CaseNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        context.raise_for_loop_limit(0)  # a block is rendered once for each value that matches, so it is a loop
        return super().render_to_output(context, buffer)


class _Liquid(Environment):
    block_nesting_limit = limits.DEPTH
    context_depth_limit = 2 * limits.DEPTH
    local_namespace_limit = 8 * limits.VALUE  # bytes
    suppress_blank_control_flow_blocks = False
    logical_not_operator = True
    logical_parentheses = True

    def setup_tags_and_filters(self, *, extra: bool = False) -> None:
        super().setup_tags_and_filters()
        self.filters = guarded(self.filters)
        for name in ("include", "render", "liquid", "echo", "tablerow", "cycle", "increment", "decrement", "ifchanged"):
            del self.tags[name]
        for tag, node in ((Output, _OutputNode), (ForTag, _ForNode), (CaptureTag, _CaptureNode), (CaseTag, _CaseNode)):
            self.add_tag(type(tag.__name__, (tag,), {"node_class": node}))


LIQUID = _Liquid()
