"""The cards that show flows."""

from collections.abc import Mapping

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.answers import prose
from whenbot.cards.keeping import followers_lines
from whenbot.platforms.cards import Card, Line, Strong
from whenbot.schedules.flows import Distilled, read_flow
from whenbot.store.flows import Version

_CAVEATS = 12


def flows_card(newest: Mapping[str, int]) -> Card:
    names = ", ".join(f"{name} (version {version})" for name, version in newest.items())
    lines = (
        [(wording.shorten(names, 2_400),)] if names else [("A flow is a list of tool steps that runs with no model.",)]
    )
    how = "`flows NAME` shows one. Paste its YAML after `flows save`, or press Save as flow under a prompt's result."
    return Card("Flows", lines=(*lines, prose(how)))


def flow_card(kept: Version) -> Card:
    return Card(f"{kept.name}, version {kept.version}", lines=(_how_to_run(kept),), typed=kept.source)


def flow_saved_card(kept: Version, followers: Mapping[str, str]) -> Card:
    return Card(f"Saved {kept.name}, version {kept.version}", lines=(_how_to_run(kept), *followers_lines(followers)))


def distilled_card(distilled: Distilled, approval_id: str) -> Card:
    lines: list[Line] = [("Above is what it would have posted. No model runs in a flow.",)]
    lines += [(Strong("What cannot be replayed"),)] if distilled.caveats else []
    lines += [(f"• {wording.shorten(caveat, 220)}",) for caveat in distilled.caveats[:_CAVEATS]]
    lines += [(f"• and {len(distilled.caveats) - _CAVEATS} more",)] if distilled.caveats[_CAVEATS:] else []
    buttons = (Answer(approval_id, 0).button("Save flow"), Answer(approval_id, 1).button("Never mind"))
    preview = wording.shorten(distilled.preview.strip(), 1_000) or "(nothing)"
    return Card(f"Save this as the flow {distilled.flow.name}?", preview, tuple(lines), distilled.source, buttons)


def _how_to_run(kept: Version) -> Line:
    needed = (f"{key}=VALUE" for key, one in read_flow(kept.source).flow.parameters.items() if one.default is None)
    call = wording.shorten(" ".join([kept.name, *needed]), 300)
    return prose(f"In chat, `flows run {call}` runs it once, and `flow WHEN: {call}` schedules it.")
