"""Makes a flow of what an agent did, with no model, and says what is lost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from whenbot.config.errors import BadInput
from whenbot.schedules.flows import limits
from whenbot.schedules.flows.documents import read_flow, write_flow
from whenbot.schedules.flows.lifting import Lifter
from whenbot.schedules.flows.names import NAME, NAME_RULE, quoted
from whenbot.schedules.flows.parameters import bind
from whenbot.schedules.flows.running import named_texts, output_of
from whenbot.schedules.flows.showing import output_for
from whenbot.schedules.flows.traces import Call, replayable
from whenbot.schedules.hosts import covers, hosts_in
from whenbot.store.options import Flow, FlowCall


@dataclass(frozen=True)
class Distilled:
    flow: Flow
    source: str
    caveats: tuple[str, ...]
    preview: str  # the output, from the recorded results


def distill(trace: Sequence[Mapping[str, Any]], name: str, instruction: str, reply: str, ran_at: datetime) -> Distilled:
    """`ran_at` is in the zone in which the model was told the date."""
    if not NAME.fullmatch(name):
        raise BadInput(f"{quoted(name)} cannot be the name of a flow. {NAME_RULE}")
    calls, dropped = replayable(trace)
    if not calls:
        raise BadInput(" ".join(["That run made no tool call that a flow could repeat.", *dropped[:5]]))
    if len(calls) > limits.STEPS:
        raise BadInput(f"That run made {len(calls)} tool calls, and a flow can have {limits.STEPS} steps.")
    lifter = Lifter(calls, instruction, ran_at)
    steps = lifter.steps()
    # The instruction is not kept as the description: it may be from a DM, and a flow is the workspace's.
    flow = Flow(name=name, parameters=lifter.parameters, steps=steps, output=output_for(calls, lifter.consumed, reply))
    try:
        source = read_flow(write_flow(flow)).source
    except BadInput as error:
        raise BadInput(f"That run does not fit in a flow: {str(error).partition(': ')[2]}") from None
    hosts = _unnamed_hosts(flow, calls)
    caveats = [
        *([_about_the_reply(flow)] if reply.strip() else []),
        *lifter.caveats,
        *(f"The run followed a result to {host}. Its schedule will need the setting “hosts {host}”." for host in hosts),
        *dropped,
    ]
    return Distilled(flow, source, tuple(dict.fromkeys(caveats)), output_of(flow, lifter.scope()))


def _about_the_reply(flow: Flow) -> str:
    instead = "shows the results as they are" if flow.output else "posts nothing"
    return f"The model wrote the reply in its own words. The flow {instead}."


def _unnamed_hosts(flow: Flow, calls: Sequence[Call]) -> tuple[str, ...]:
    named = hosts_in("\n".join(named_texts(FlowCall(flow=flow, version=1, values=bind(flow, {})))))
    fetched = [host for call in calls if call.tool == "fetch" for host in hosts_in(str(call.arguments.get("url")))[:1]]
    return tuple(host for host in dict.fromkeys(fetched) if not covers(named, host))
