"""The filters that templates may use. python-liquid's limits do not reach inside a filter, so each is guarded here."""

import html
import inspect
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_plus

from dateutil import parser
from liquid import Undefined
from liquid.exceptions import LiquidError

from whenbot.schedules.flows.names import quoted
from whenbot.schedules.flows.values import Encoded, Unusable, Written, json_of, text_of, weigh, within_limit

if TYPE_CHECKING:
    from whenbot.schedules.flows.sandbox import Context

_CHEAP = ("default", "size", "first", "last")
_OF_TEXT = (
    *("append", "prepend", "capitalize", "downcase", "upcase", "strip", "lstrip", "rstrip", "strip_newlines", "squish"),
    *("remove", "remove_first", "remove_last", "replace_first", "replace_last", "split", "url_decode"),
    *("truncate", "truncatewords"),
)
_OF_NUMBERS = (
    *("abs", "at_least", "at_most", "ceil", "floor", "round"),
    *("plus", "minus", "times", "divided_by", "modulo"),
)
_OF_LISTS = (
    *("compact", "concat", "find", "find_index", "has", "reject", "where"),
    *("reverse", "slice", "sort", "sort_natural", "sum"),
)
_LARGEST = 10**30
_WORD = re.compile(r"\s*([^\s<>()\[\]\"'`]+)")


@dataclass(frozen=True)
class Guarded:
    name: str
    function: Callable[..., Any]
    wants: tuple[str, ...]  # of `slot` and `environment`
    with_context = True  # python-liquid looks for this

    def accepts(self, positional: int, named: list[str]) -> bool:
        try:
            inspect.signature(self.function).bind(*range(positional + 1), **dict.fromkeys([*named, *self.wants]))
        except TypeError:
            return False
        return not set(named) & set(self.wants)

    def __call__(self, *given: object, context: "Context", **named: object) -> object:
        context.allowance.check()
        # What is missing is passed along, for a later `default` to replace or for the output to refuse.
        missing = [one for one in (*given, *named.values()) if isinstance(one, Undefined)]
        if missing and self.name != "default":
            return missing[0]
        if self.name in _CHEAP:
            return self._apply(given, named, context)
        weigh([given, named])
        if self.name in _OF_TEXT:
            given = tuple(map(text_of, given))
        elif self.name in _OF_NUMBERS:
            given = tuple(map(self._number, given))
        result = self._apply(given, named, context)
        if isinstance(result, int) and abs(result) > _LARGEST:
            raise Unusable("a number is too large.")
        if not isinstance(result, Undefined):
            weigh(result)
        return result

    def _apply(self, given: tuple[object, ...], named: dict[str, object], context: "Context") -> object:
        wanted = {name: context.env if name == "environment" else context.resolve(name) for name in self.wants}
        try:
            return self.function(*given, **named, **wanted)
        except (LiquidError, ArithmeticError, LookupError, TypeError, ValueError):
            shown = " and ".join(quoted(text_of(one)) for one in given)
            raise Unusable(f"the filter {self.name} cannot work with {shown}.") from None

    def _number(self, value: object) -> object:
        """Liquid would take anything else for 0."""
        try:
            float(text_of(value))
        except ValueError:
            raise Unusable(f"the filter {self.name} needs a number, not {quoted(text_of(value))}.") from None
        return value


def guarded(builtin: Mapping[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    own = (add_days, date, join, _json, _map, markdown, replace, strip_html, uniq, url_encode, word_after)
    chosen = {name: builtin[name] for name in (*_CHEAP, *_OF_TEXT, *_OF_NUMBERS, *_OF_LISTS)}
    chosen |= {function.__name__.lstrip("_"): function for function in own}
    return {
        name: Guarded(name, one, tuple({"slot", "environment"} & set(inspect.signature(one).parameters)))
        for name, one in sorted(chosen.items())
    }


def add_days(value: object, days: object, *, slot: datetime) -> datetime:
    """By the calendar, so the time of day outlasts a change of the clocks."""
    return _moment(value, slot) + timedelta(days=float(text_of(days)))


def date(value: object, format: object, *, slot: datetime) -> str | None:
    if len(pattern := text_of(format)) > 200:
        raise ValueError
    if value in (None, ""):
        return None
    moment = _moment(value, slot)
    # The C library would work out %s in the machine's zone.
    return moment.strftime(
        re.sub("%.", lambda code: f"{moment.timestamp():.0f}" if code[0] == "%s" else code[0], pattern)
    )


def join(value: object, separator: object = " ") -> str:
    items, between = _items(value), text_of(separator)
    within_limit(len(items) * len(between))
    return between.join(map(text_of, items))


def markdown(value: object) -> Written:
    return value if isinstance(value, Written) else Written.of([str(text_of(value))])


def replace(value: object, old: object, new: object = "") -> str:
    text, before, after = text_of(value), text_of(old), text_of(new)
    within_limit(text.count(before) * len(after))
    return text.replace(before, after)


def strip_html(value: object) -> str:
    return html.unescape(re.sub(r"<[a-zA-Z/!][^<>]*>", "", text_of(value)))


def uniq(value: object, field: str | None = None) -> list[object]:
    first: dict[str, object] = {}
    for item in _items(value):
        first.setdefault(_json(item.get(field) if field and isinstance(item, dict) else item), item)
    return list(first.values())


def url_encode(value: object) -> Encoded:
    return Encoded(quote_plus(text_of(value)))


def word_after(value: object, label: object) -> str | Undefined:
    word = _WORD.match(text_of(value).partition(text_of(label))[2])
    return word[1].rstrip(".,;:!?") if word else Undefined(f"the word after {quoted(label)}")


def _json(value: object) -> str:
    return json.dumps(json_of(value), ensure_ascii=False)


def _map(value: object, field: str) -> list[object] | Undefined:
    items = [item if isinstance(item, dict) else {} for item in _items(value)]
    if items and not any(field in item for item in items):
        return Undefined(f"the field {quoted(field)}")
    return [item.get(field) for item in items]


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _moment(value: object, slot: datetime) -> datetime:
    """In the schedule's zone, where Liquid's own filter would use the machine's clock and zone."""
    if isinstance(value, datetime):
        return value
    if value in ("now", "today"):
        return slot
    if len(written := text_of(value)) > 100:
        raise ValueError
    if re.fullmatch(r"\d{9,}(\.\d+)?", written):
        return datetime.fromtimestamp(float(written), slot.tzinfo)
    moment = parser.parse(written, default=datetime(slot.year, slot.month, slot.day))
    return moment.astimezone(slot.tzinfo) if moment.tzinfo else moment.replace(tzinfo=slot.tzinfo)
