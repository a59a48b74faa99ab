"""Rewrites recorded arguments as templates. A guess is kept only if it renders as what was recorded."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import JsonValue

from whenbot.schedules.flows import limits, origins
from whenbot.schedules.flows.leaves import Leaf, leaves
from whenbot.schedules.flows.names import is_reserved, quoted
from whenbot.schedules.flows.origins import Origin
from whenbot.schedules.flows.parameters import type_of
from whenbot.schedules.flows.running import FlowBroken, Scope, step_of
from whenbot.schedules.flows.traces import SPEAKING, Call, slug, unique
from whenbot.store.options import FlowStep, Parameter

_PLACES = ("to", "channel", "person")  # which only the owner may name
_PROSE = ("text", "title", "body", "message", "content", "comment", "summary", "description")
_RENAMED = {"limit": "count", "offset": "skip", "to": "recipient"}
_GUESSES = 30  # for one argument


@dataclass
class Lifter:
    calls: Sequence[Call]
    instruction: str
    ran_at: datetime
    parameters: dict[str, Parameter] = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)
    consumed: set[str] = field(default_factory=set)  # the steps whose results a later one takes up
    _names: dict[tuple[str, str], str] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)
    _choices: dict[str, list[tuple[int, int]]] = field(default_factory=dict)  # of the step in hand, by their source

    def steps(self) -> tuple[FlowStep, ...]:
        # Twice, so that a value which a later step makes a parameter is found within the earlier steps' texts too.
        for _ in range(2):
            self.caveats, self.consumed, self._used = [], set(), set()
            steps = tuple(self._step(at, call) for at, call in enumerate(self.calls))
        self.parameters = {name: one for name, one in self.parameters.items() if name in self._used}
        return steps

    def scope(self, **more: JsonValue) -> Scope:
        values = {name: one.default for name, one in self.parameters.items()}
        return Scope(values | more, {call.id: call.result for call in self.calls}, self.ran_at)

    def _step(self, at: int, call: Call) -> FlowStep:
        earlier = [one for one in self.calls[:at] if one.turn != call.turn and one.tool not in SPEAKING]
        seen = [leaf for one in reversed(earlier) for leaf in leaves(one.id, one.result)]
        arguments = {key: self._argument(call, key, value, seen) for key, value in call.arguments.items()}
        self.caveats += [_about_choices(call.id, source, *choices) for source, choices in self._choices.items()]
        self._choices.clear()
        return FlowStep(id=call.id, tool=call.tool, arguments=arguments)

    def _argument(self, call: Call, key: str, value: JsonValue, seen: list[Leaf]) -> JsonValue:
        if isinstance(value, dict):
            return {inner: self._argument(call, inner, item, seen) for inner, item in value.items()}
        if value in (None, "", []) or (call.tool, key) == ("fetch", "start"):
            return value
        if isinstance(value, list):
            if any(isinstance(item, dict | list) or self._wire(key, item, seen) for item in value):
                return [self._argument(call, key, item, seen) for item in value]
            return self._lifted(key, value) or _literal_in(value)
        if isinstance(value, str):
            return self._text(call, key, value, [] if key in _PLACES else seen)
        if leaf := self._wire(key, value, seen):
            self._note(call, leaf)
            return f"{{{{ {leaf.path} }}}}"
        return self._lifted(key, value) or value

    def _wire(self, key: str, value: JsonValue, seen: list[Leaf]) -> Leaf | None:
        return None if self._is_given(value) else origins.whole(key, value, seen)

    def _is_given(self, value: JsonValue) -> bool:
        """By the owner; or by the model before any result held it, so that a result only echoes it."""
        return origins.mentions(self.instruction, value) or any(
            str(self.parameters[name].default) == str(value) for name in self._used
        )

    def _text(self, call: Call, key: str, text: str, seen: list[Leaf]) -> str:
        kept: list[Origin] = []
        for guess in self._guesses(key, text, seen)[:_GUESSES]:
            if all(guess.end <= one.start or one.end <= guess.start for one in kept):
                kept += self._verified(call, key, text, guess, kept)
        is_prose = key in _PROSE or "\n" in text or len(text.split()) > 6
        is_owners = call.turn == "context" or text in self.instruction
        if not kept and (is_owners or not is_prose):
            kept = self._verified(call, key, text, Origin(0, len(text), name=key, value=text), [])
        own_words = re.sub(r"\{\{.*?\}\}", "", _template(text, kept))
        if not is_owners and (is_prose or key == "query") and any(map(str.isalpha, own_words if is_prose else text)):
            self.caveats.append(f"The model wrote the {key} of {quoted(call.id)}. Its wording is now fixed.")
        elif not self._is_owners_or_wired(text, kept) and (source := _holder(text, seen)):
            self.caveats.append(
                f"The model picked the {key} of {quoted(call.id)} out of {quoted(source)}. It is now fixed."
            )
        return _template(text, kept)

    def _is_owners_or_wired(self, text: str, kept: list[Origin]) -> bool:
        return origins.mentions(self.instruction, text) or any(one.leaf for one in kept)

    def _guesses(self, key: str, text: str, seen: list[Leaf]) -> list[Origin]:
        """The likeliest first."""
        leaf = self._wire(key, text, seen)
        wired = [Origin(0, len(text), leaf.path, leaf=leaf)] if leaf else []
        wired += [*origins.results(text, seen), *origins.labelled_words(text, seen)]
        wired = [one for one in wired if one.leaf and not self._is_given(one.leaf.value)]
        dates = list(origins.dates(text, self.ran_at, self.instruction))
        today = [one for one in dates if "add_days" not in one.expression]
        known = [
            Origin(*span, name=name, value=one.default)
            for name, one in self.parameters.items()
            if isinstance(one.default, str) and origins.is_distinctive(one.default) and key not in _PLACES
            for span in origins.spans(text, one.default)
            if one.default != text and not origins.is_url(text)
        ]
        found = sorted([*today, *wired, *dates], key=lambda one: one.start - one.end)
        return [*found, *origins.settings(text, self.instruction), *known]

    def _verified(self, call: Call, key: str, text: str, guess: Origin, kept: list[Origin]) -> list[Origin]:
        name = "" if guess.expression else self._name(guess.name, guess.value)
        if name is None:
            return []
        # A result never gets `markdown`: what a stranger wrote must not become markup.
        for filter in ("", " | url_encode", " | append: ''", *([" | markdown"] if name and key == "text" else [])):
            tried = Origin(guess.start, guess.end, (name or guess.expression) + filter, leaf=guess.leaf)
            step = FlowStep(id=call.id, tool=call.tool, arguments={key: _template(text, [*kept, tried])})
            try:
                if step_of(step, self.scope(**{name: guess.value})).arguments[key] != text:
                    continue
            except FlowBroken:
                continue
            if name:
                self._keep(name, guess.name, guess.value)
            elif guess.leaf:
                self._note(call, guess.leaf)
            return [tried]
        return []

    def _lifted(self, key: str, value: JsonValue) -> str | None:
        if name := self._name(key, value):
            self._keep(name, key, value)
        return name and f"{{{{ {name} }}}}"

    def _name(self, key: str, value: JsonValue) -> str | None:
        if known := self._names.get(_identity(key, value)):
            return known
        name = _RENAMED.get(key) or slug(key) or "value"
        name = unique(f"{name}_value" if is_reserved(name) else name, self.parameters)
        return name if len(self.parameters) < limits.PARAMETERS else None

    def _keep(self, name: str, key: str, value: JsonValue) -> None:
        self._names[_identity(key, value)] = name
        self._used.add(name)
        self.parameters.setdefault(name, Parameter.model_validate({"type": type_of(value), "default": value}))

    def _note(self, call: Call, leaf: Leaf) -> None:
        if call.tool not in SPEAKING:
            self.consumed.add(leaf.step)
        if leaf.choice:
            self._choices.setdefault(leaf.step, []).append(leaf.choice)


def _about_choices(step: str, source: str, *choices: tuple[int, int]) -> str:
    numbers = sorted({number for number, _ in choices})
    items = f"item{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
    return (
        f"For {quoted(step)}, the model chose {items} of {choices[0][1]} from {quoted(source)}. "
        f"The flow always takes {items}."
    )


def _identity(key: str, value: JsonValue) -> tuple[str, str]:
    """A count of 5 and 5 days are alike by chance."""
    return "" if origins.is_distinctive(value) else key, json.dumps(value)


def _holder(text: str, seen: list[Leaf]) -> str | None:
    found = (leaf.step for leaf in seen if isinstance(leaf.value, str) and any(origins.spans(leaf.value, text)))
    return next(found, None) if origins.is_distinctive(text) else None


def _template(text: str, kept: list[Origin]) -> str:
    parts, position = [], 0
    for one in sorted(kept, key=lambda one: one.start):
        parts += [_literal(text[position : one.start]), f"{{{{ {one.expression} }}}}"]
        position = one.end
    return "".join([*parts, _literal(text[position:])])


def _literal(text: str) -> str:
    return re.sub(r"\{[{%]+|\{\Z", r"{% raw %}\g<0>{% endraw %}", text)


def _literal_in(items: list[JsonValue]) -> list[JsonValue]:
    return [_literal(item) if isinstance(item, str) else item for item in items]
