"""A schedule's errand: its instruction, what its gate found, and the conversation that its earlier runs make."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.agents import briefs, routines
from whenbot.agents.thinking import tokens_in
from whenbot.agents.turns import Errand
from whenbot.config.settings import Settings
from whenbot.platforms.mentions import Mention, pieces
from whenbot.store import alerts, remarks, switches, turns
from whenbot.store.records import Run, Schedule
from whenbot.store.states import GateAnswer, Kind
from whenbot.tools.reach import Reach, called

CARRIED_TOKENS = 6_000
_CARRIED_RESULTS = 5
_CLEAR = re.compile(r"(?<!\S)/clear(?!\S)[ \t]*", re.IGNORECASE)


def errand_for(connection: Connection, settings: Settings, schedule: Schedule, run: Run, now: datetime) -> Errand:
    reach = Reach.of(schedule, turns.last_read(connection, schedule, run.person), now)
    if run.gate is GateAnswer.SAY or schedule.kind is Kind.MESSAGE:
        words = run.findings if run.gate is GateAnswer.SAY or schedule.is_watcher else schedule.text
        return Errand(replace(reach, thinks=False), "", "", words=words or "Its check found something.")
    if schedule.kind is Kind.FLOW:
        return Errand(reach, "", "", slot=run.due_at.astimezone(reach.zone), findings=run.findings)
    first, newline, rest = _instruction(schedule).partition("\n")
    first, fresh = _CLEAR.subn("", first)
    earlier = () if fresh else within(CARRIED_TOKENS, _carried(connection, schedule, run, reach))
    brief = briefs.for_schedule(reach, switches.agent(connection, settings.definitions, reach.options.agent), schedule)
    standing = None
    if schedule.kind is Kind.ROUTINE:
        standing = alerts.standing(connection, schedule.id, reach.circle.mark, now)
        brief += f"\n\n{routines.protocol(reach.options.actions, standing)}"
    return Errand(reach, brief, f"{first}{newline}{rest}".strip(), earlier, findings=run.findings, standing=standing)


def within(tokens: int, exchanges: Sequence[Sequence[tuple[str, bool]]]) -> list[tuple[str, bool]]:
    """The newest whole exchanges that fit. A long text is cut, so that the newest always does."""
    kept: list[tuple[str, bool]] = []
    room = tokens
    for exchange in reversed(exchanges):
        most = 3 * tokens // max(2, len(exchange)) - 9
        cut = [(_cut(text, most), by_bot) for text, by_bot in exchange]
        room -= tokens_in(*(text for text, _ in cut))
        if room < 0:
            break
        kept[:0] = cut
    return kept


def _cut(text: str, most: int) -> str:
    whole = text.encode()
    return text if len(whole) <= most else whole[:most].decode(errors="ignore") + "…"


def _carried(connection: Connection, schedule: Schedule, run: Run, reach: Reach) -> list[list[tuple[str, bool]]]:
    earlier = turns.last_results(connection, schedule, run.person, _CARRIED_RESULTS)
    # Those from before it was moved out of a private place stay there.
    earlier = [one for one in earlier if one.circle == reach.circle.mark or reach.circle.admits(one.circle or "")]
    replies = remarks.owners_replies(connection, [one.id for one in earlier]) if earlier else []
    return [
        [
            (f"(The run of {one.due_at.astimezone(reach.zone):%A %d %B %Y, %H:%M}.)", False),
            (one.result or "", True),
            *((f"The owner replied: {reply.text}", False) for reply in replies if reply.about == one.id),
        ]
        for one in earlier
    ]


def _instruction(schedule: Schedule) -> str:
    names = {one.id: called(one) for one in schedule.places}
    return "".join(
        names.get(piece.id) or piece.token if isinstance(piece, Mention) else piece for piece in pieces(schedule.text)
    )
