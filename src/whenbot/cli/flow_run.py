"""Runs a flow here and now, with no bot: nothing is scheduled or posted."""

import sys

import typer

from whenbot.agents.spending import Meter
from whenbot.agents.turns import Agents, Errand, Turn
from whenbot.cards import wording
from whenbot.cards.approvals import exactly
from whenbot.cli.setup import Offline
from whenbot.config.errors import BadInput
from whenbot.platforms.cards import printable
from whenbot.schedules.decisions import Decision
from whenbot.store.options import Step
from whenbot.store.records import Schedule
from whenbot.tools.reach import Reach
from whenbot.tools.steps import NeedsApproval
from whenbot.tools.toolbox import Toolbox


async def run_here(at: Offline, schedule: Schedule) -> None:
    if schedule.sources:
        raise BadInput("That flow reads a channel, so the bot must run it. Give --to, like --to slack:C0123.")

    async def unstored(progress: str, acted: bool) -> None:
        """Nothing would take it up again."""

    toolbox, reach = Toolbox(at.database, at.settings), Reach.of(schedule, {}, at.now)
    turn = Turn(Meter(at.database, at.settings, at.database.now, ""), unstored, preview=False)
    errand, product = Errand(reach, "", "", slot=at.now.astimezone(reach.zone)), None
    try:
        while product is None:
            try:
                product = await Agents(at.settings, toolbox).take_turn(None, turn, errand)
            except NeedsApproval as need:
                turn.decisions |= {key: _decide(asked) for key, asked in need.asked.items()}
    finally:
        await toolbox.close()
    if product.troubles:
        raise BadInput(" ".join(product.troubles))
    if not product.withheld:
        print(printable(wording.with_messages(product.text, product.journal.messages) or product.journal.quiet or ""))


def _decide(asked: Step | str) -> Decision:
    if not sys.stdin.isatty():
        what = f"allow {asked.tool}" if isinstance(asked, Step) else "hold off"
        raise BadInput(f"It needs approval, and there is no terminal to ask on. Give --settings '{what}'.")
    shown = f"Use {asked.tool} with {exactly(asked)}" if isinstance(asked, Step) else f"{printable(asked)}\nGo on"
    return Decision.APPROVE if typer.confirm(f"{shown}?", err=True) else Decision.DENY
