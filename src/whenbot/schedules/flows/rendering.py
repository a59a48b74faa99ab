"""Renders templates, each in the way that its place calls for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from liquid.builtin.output import OutputNode
from liquid.exceptions import LiquidError, LiquidInterrupt, LiquidTypeError, ResourceLimitError
from pydantic import JsonValue

from whenbot.schedules.flows.markdown import markdown_of
from whenbot.schedules.flows.sandbox import Allowance, Context, Pieces, as_template, parse, present
from whenbot.schedules.flows.urls import url_of, with_urls
from whenbot.schedules.flows.values import Unusable, json_of, weigh, within_limit


class Renderer:
    """For one step, or for the output."""

    def __init__(self, variables: Mapping[str, object]) -> None:
        self._variables = variables
        self._allowance = Allowance()
        self._made = 0

    def holds(self, condition: str) -> bool:
        with explained():
            return bool(self._pieces(as_template(condition)))

    def markdown(self, source: str) -> str:
        with explained():
            return markdown_of(self._pieces(source))

    def argument(self, tool: str, key: str, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {inner: self.argument("", inner, item) for inner, item in value.items()}
        if isinstance(value, list):
            return [self.argument("", key, item) for item in value]
        if not isinstance(value, str) or "{" not in value:
            return value
        with explained():
            made = self.markdown(value) if (tool, key) == ("send_message", "text") else self._value(key, value)
        self._made += weigh(made)
        within_limit(self._made)
        return made

    def _value(self, key: str, source: str) -> JsonValue:
        template = parse(source)
        if len(template.nodes) == 1 and isinstance(only := template.nodes[0], OutputNode):
            return json_of(present(only.expression.evaluate(Context(template, self._variables, self._allowance))))
        pieces = self._pieces(source)
        return url_of(pieces) if key.lower().endswith(("url", "urls", "uri")) else "".join(with_urls(pieces))

    def _pieces(self, source: str) -> list[str]:
        template, written = parse(source), Pieces()
        context = Context(template, self._variables, self._allowance)
        for node in template.nodes:
            node.render(context, written)
        return written.pieces


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except LiquidInterrupt as error:
        raise Unusable(f"“{error}” can be used only in a “for”.") from None
    except (ResourceLimitError, RecursionError):
        raise Unusable("its values are too large, or too deeply nested.") from None
    except LiquidTypeError as error:
        problem = (
            str(error.message).replace("'str'", "text").replace("'int'", "a number").replace("'float'", "a number")
        )
        raise Unusable(f"a value is of the wrong type: {problem}.") from None
    except LiquidError as error:
        raise Unusable(f"{str(error.message)[:200]}.") from None
    except (ArithmeticError, TypeError, ValueError):
        raise Unusable("a value is not of a kind that can be used there.") from None
