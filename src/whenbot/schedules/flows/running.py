"""Turns a flow's templates into the calls and the output of one run. It can take a moment: for a thread."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.schedules.flows.values import Unusable, structured
from whenbot.store.options import Flow, FlowCall, FlowStep, Step

if TYPE_CHECKING:
    from whenbot.schedules.flows.rendering import Renderer


class FlowBroken(BadInput):
    """A template cannot be rendered with what this run has."""


@dataclass(frozen=True)
class Scope:
    values: Mapping[str, JsonValue]  # of the parameters
    outputs: Mapping[str, JsonValue]  # by step id; a skipped step's is None, or left out
    slot: datetime  # in the schedule's zone
    findings: str | None = None


def holds(step: FlowStep, scope: Scope) -> bool:
    if not step.condition.strip():
        return True
    with _rendering(f"The condition of the step “{step.id}”", scope) as renderer:
        return renderer.holds(step.condition)


def step_of(step: FlowStep, scope: Scope) -> Step:
    with _rendering(f"The step “{step.id}”", scope) as renderer:
        arguments = {key: renderer.argument(step.tool, key, value) for key, value in step.arguments.items()}
    return Step(tool=step.tool, arguments=arguments)


def output_of(flow: Flow, scope: Scope) -> str:
    """Markdown; or nothing, if there is nothing to post."""
    with _rendering("The output", scope) as renderer:
        return renderer.markdown(flow.output).strip()


def named_texts(call: FlowCall) -> list[str]:
    """The URLs, or their beginnings, and the channels that the owner fixed. What a run reads cannot add to them."""
    from whenbot.schedules.flows.foreseeing import foreseen_texts, foreseen_urls

    texts: list[str] = []
    for step in call.flow.steps:
        if step.tool == "fetch" and isinstance(url := step.arguments.get("url"), str):
            texts += foreseen_urls(url, call.values)
        elif step.tool == "read_channel" and isinstance(channel := step.arguments.get("channel"), str):
            names = filter(None, foreseen_texts(channel, call.values))
            texts += [name if name.startswith(("<", "#")) else f"#{name}" for name in names]
    return list(dict.fromkeys(filter(None, texts)))


class _Outputs(dict[str, JsonValue]):
    def __init__(self, outputs: Mapping[str, JsonValue]) -> None:
        super().__init__({id: structured(output) for id, output in outputs.items()})

    def __missing__(self, id: str) -> None:
        return None


@contextmanager
def _rendering(where: str, scope: Scope) -> Iterator["Renderer"]:
    from whenbot.schedules.flows.rendering import Renderer

    try:
        yield Renderer(
            {**scope.values, "steps": _Outputs(scope.outputs), "slot": scope.slot, "findings": scope.findings}
        )
    except Unusable as error:
        raise FlowBroken(f"{where} failed: {error}") from None
