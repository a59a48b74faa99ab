"""Small flows, and runs of them on results that the test supplies."""

from datetime import datetime
from zoneinfo import ZoneInfo

from whenbot.schedules.flows import Scope, bind, holds, output_of, step_of
from whenbot.store.options import Flow, FlowStep

SLOT = datetime(2027, 3, 11, 9, 0, tzinfo=ZoneInfo("Europe/Berlin"))


def scope(outputs=None, **values):
    return Scope(values, outputs or {}, SLOT, None)


def argument(template, key="value", tool="tool", outputs=None, **values):
    return step_of(FlowStep(id="one", tool=tool, arguments={key: template}), scope(outputs, **values)).arguments[key]


def output(template, outputs=None, **values):
    return output_of(Flow(name="flow", steps=(), output=template), scope(outputs, **values))


def run(flow, results, slot=SLOT, **given):
    """The calls that it makes, and its output."""
    now, calls, results = Scope(bind(flow, given), {}, slot, None), [], iter(results)
    for step in flow.steps:
        if holds(step, now):
            call = step_of(step, now)
            calls.append((call.tool, call.arguments))
            now.outputs[step.id] = next(results)
    return calls, output_of(flow, now)


def feed(*titles, published="2027-03-10T14:00:00Z"):
    items = [
        {"title": title, "link": f"https://example.com/tag/{title}", "published": published, "summary": "Fixes."}
        for title in titles
    ]
    return {"title": "Releases", "items": items}
