"""Imports a file's rows: every one or, naming those at fault, none."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from whenbot.config.errors import BadInput, StoreUnavailable, WhenbotError
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.exchange import saving
from whenbot.schedules.exchange.cells import Cells
from whenbot.schedules.exchange.dates import Dates
from whenbot.schedules.exchange.drafting import Drafting
from whenbot.schedules.exchange.exporting import contents_of
from whenbot.schedules.exchange.planning import Planner, Snapshot
from whenbot.schedules.exchange.plans import Plan
from whenbot.schedules.exchange.remembering import remembering
from whenbot.schedules.exchange.rows import Sheet
from whenbot.schedules.exchange.times import Times
from whenbot.schedules.operations import Operations
from whenbot.store import imports
from whenbot.store.states import LIVE
from whenbot.timing import Viewpoint

_SHOWN_PROBLEMS = 20
_TURN = 50  # rows, after which the event loop's other work has a turn


@dataclass(frozen=True)
class Importer:
    operations: Operations
    actor: Actor
    viewpoint: Viewpoint

    async def plan(self, sheet: Sheet, progress: Callable[[int], None] = lambda done: None) -> Plan:
        """Checks everything, and writes nothing."""
        actor, now, checks = self.actor, self.viewpoint.now, remembering(self.operations.checks)
        how = "Add --date-order dmy or mdy" if actor.is_operator else "Say `import dmy` or `import mdy`"
        written = (cell for _, row in sheet.rows for cell in (row.when, row.paused_until) if cell)
        times = Times(self.viewpoint, dates := Dates(written, self.viewpoint.date_order, how))
        tokens = {"slack": checks.settings.slack_bot_token, "discord": checks.settings.discord_token}
        cells = Cells(actor, [platform for platform, token in tokens.items() if token], times, now)
        planner = Planner(
            Drafting(self.operations, checks, actor, cells, now), times, sheet, await self._snapshot(sheet)
        )
        problems: list[str] = []
        for done, (number, row) in enumerate(sheet.rows):
            try:
                await planner.take(number, row)
            except WhenbotError as error:
                if _is_outage(error):
                    raise
                problems.append(f"{sheet.unit} {number}: {error}")
                if len(problems) == _SHOWN_PROBLEMS:
                    break
            if done % _TURN == 0:
                progress(done)
                await asyncio.sleep(0)
        if problems:
            raise BadInput("\n".join(["Nothing was imported.", *problems]))
        unused = f"These columns were not used: {', '.join(sheet.unused)[:300]}." if sheet.unused else ""
        planner.plan.notes += filter(None, (dates.note, unused))
        await checks.database.read(saving.rehearse, actor, planner.plan, now)
        return planner.plan

    async def save(self, plan: Plan) -> None:
        database, settings = self.operations.checks.database, self.operations.checks.settings
        if not plan.is_empty:
            await saving.save(database, settings, self.actor, plan, self.viewpoint.now)

    async def _snapshot(self, sheet: Sheet) -> Snapshot:
        actor, listed = self.actor, rights.scope(self.actor)
        names = {row.name for _, row in sheet.rows if row.name}
        texts = {row.text for _, row in sheet.rows if not row.name}

        def look(connection: Connection) -> Snapshot:
            found = imports.candidates(connection, listed, names, texts)
            retimed = imports.retimed(connection, [one.id for one in found])
            return Snapshot(found, (), contents_of(connection, found), retimed)

        snapshot = await self.operations.checks.database.read(look)
        if actor.is_operator:
            return snapshot
        views = await self.operations.views.of(actor, snapshot.schedules)
        # Of what is not in their lists, only a name that is taken concerns them.
        concerned = [
            view.schedule
            for view in views
            if (view.readable and listed.author in (None, view.schedule.author))
            or (view.schedule.name and view.schedule.status in LIVE)
        ]
        return replace(snapshot, schedules=concerned, unreadable={v.schedule.id for v in views if not v.readable})


def _is_outage(error: WhenbotError) -> bool:
    return isinstance(error, StoreUnavailable) or (isinstance(error, PlatformError) and error.fault is not Fault.TARGET)
