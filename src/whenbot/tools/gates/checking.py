"""Checks a gate: at a slot, and when it is saved."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from pydantic import JsonValue

from whenbot.config.errors import BadInput
from whenbot.store.options import Gate, Watch
from whenbot.store.states import GateAnswer
from whenbot.tools.gates import calls, channel, feed, page, paths, script, uptime, value
from whenbot.tools.gates.digests import digest
from whenbot.tools.gates.findings import one_line, report
from whenbot.tools.gates.verdicts import STATE, GateBroken, Sighting, Verdict
from whenbot.tools.gates.watching import Look, Watching, in_thread
from whenbot.tools.steps import all_of
from whenbot.tools.tool import Values

_WATCHES: dict[Watch, Callable[[Look], Awaitable[Sighting]]] = {
    Watch.PAGE: page.watch,
    Watch.UP: uptime.watch,
    Watch.JSON: value.watch,
    Watch.FEED: feed.watch,
    Watch.CHANNEL: channel.watch,
    Watch.TOOL: calls.watch,
    Watch.SCRIPT: script.watch,
}


async def check(gate: Gate, before: JsonValue, watching: Watching) -> Verdict:
    """`before` is the state of the last verdict, or None. Raises `GateBroken`, or a platform's or the store's error."""
    subjects, stored = _subjects(gate), before if isinstance(before, dict) else {}
    if not subjects:
        raise GateBroken("The gate has nothing to watch.")
    # By all that gives a state its meaning, so that after an edit only what is new starts from a baseline.
    manner = gate.model_dump_json(exclude={"subjects"}, exclude_defaults=True)
    keys = [digest(manner + subject) for subject in subjects]
    looks = [
        Look(gate, subject, was if isinstance(was := stored.get(key), dict) else {}, STATE // len(keys), watching)
        for key, subject in zip(keys, subjects, strict=True)
    ]
    outcomes = await all_of([_outcome(look) for look in looks])
    broken = [one for one in outcomes if isinstance(one, GateBroken)]
    # Not the first to fail, which would differ from one check to the next.
    worst = min(broken, key=lambda one: one.transient, default=None)
    trouble = watching.secrets.hidden(str(worst or ""))
    if worst and len(broken) == len(outcomes):
        raise GateBroken(trouble, worst.transient) from None
    # One dead address must not silence the rest. It keeps its state, for when it is back.
    state: Values = {
        key: one.state if isinstance(one, Sighting) else look.before
        for key, look, one in zip(keys, looks, outcomes, strict=True)
    }
    seen = [(one, look) for one, look in zip(outcomes, looks, strict=True) if isinstance(one, Sighting)]
    news = [one for one, look in seen if look.before and _is_news(one)]
    all_clear = gate.watch is Watch.UP and all(one.is_relief for one in news)
    if news:
        return Verdict(news[0].answer, report(news), state, trouble, all_clear)
    answer = GateAnswer.SKIP if any(look.before for _, look in seen) else GateAnswer.BASELINE
    return Verdict(answer, one_line([one for one, _ in seen]), state, trouble, all_clear)


async def check_gate(gate: Gate, home: Path) -> None:
    """Raises `BadInput` for what can be seen to be wrong without the network."""
    if not (subjects := _subjects(gate)):
        raise BadInput("The gate has nothing to watch. Name a URL, a channel, a tool or a script.")
    match gate.watch:
        case Watch.PAGE if gate.part:
            await in_thread(page.check_selector, gate.part)
        case Watch.JSON:
            paths.read(gate.part)
        case Watch.TOOL:
            calls.check_tool(subjects[0])
        case Watch.SCRIPT:
            await asyncio.to_thread(script.command, home, subjects[0])


def _subjects(gate: Gate) -> list[str]:
    if gate.watch in (Watch.TOOL, Watch.SCRIPT):
        return [gate.step.tool] if gate.step else []
    return list(dict.fromkeys(gate.subjects))


async def _outcome(look: Look) -> Sighting | GateBroken:
    try:
        return await _WATCHES[look.gate.watch](look)
    except GateBroken as broken:
        return broken
    except BadInput as error:
        return GateBroken(str(error))


def _is_news(sighting: Sighting) -> bool:
    return sighting.answer is not GateAnswer.SKIP
