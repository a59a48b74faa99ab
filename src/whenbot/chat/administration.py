"""Every word, question and button of administration, for the desk to take up."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from pydantic import TypeAdapter

from whenbot.cards.finding import AdminAct, OnAdmin
from whenbot.chat import audits, bulk, erasure, finding, policies, transfers
from whenbot.chat.kept import Kept
from whenbot.chat.pending import Pending
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.selections import Shown
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules.administration import Administration
from whenbot.schedules.audits import Inquiry
from whenbot.schedules.operations import Operations
from whenbot.schedules.transfers import Offer
from whenbot.store.database import Database
from whenbot.store.records import Approval

T = TypeVar("T")


class AdminCommands:
    def __init__(self, database: Database, operations: Operations, scheduling: Scheduling) -> None:
        def kept(subject: str, details: type[T]) -> Kept[T]:
            return Kept(database, operations.views, subject, TypeAdapter(details))

        admin = Administration(operations)
        self._shown = shown = kept("listing", Shown)
        self._finding = finding.FindingCommands(admin.finder, shown, scheduling)
        self._audits = audits.AuditCommands(admin.audits, admin.finder, kept("audit", Inquiry))
        self._transfers = moving = transfers.TransferCommands(
            admin.transfers, shown, kept("transfer", Offer), kept("whose", transfers.Whose)
        )
        many = bulk.BulkCommands(admin.bulk, shown, kept("many", bulk.Agreed))
        self.erasing = erasing = erasure.EraseCommand(admin.erasure, admin.finder, kept("erase", str))
        self.words: dict[re.Pattern[str], Callable[[Visit, re.Match[str], Pending], Awaitable[Reply]]] = {
            finding.LIST: self._finding.list,
            finding.SEARCH: self._finding.search,
            finding.WHY: self._finding.why,
            bulk.WORDS: many.answer,
            **dict.fromkeys(transfers.WORDS, moving.answer),
            policies.WORDS: policies.PolicyCommands(admin.policies, admin.people).answer,
            audits.WORDS: self._audits.answer,
            erasure.WORDS: erasing.answer,
        }
        self.questions: dict[str, Callable[[Visit, Approval, int], Awaitable[Reply]]] = {
            many.asked.subject: many.confirm,
            moving.offers.subject: moving.accept,
            moving.choices.subject: moving.choose,
            erasing.asked.subject: erasing.confirm,
        }

    async def listed_everything(self, visit: Visit) -> None:
        """After that, "pause them" no longer means an earlier list."""
        if await self._shown.latest(visit.actor, visit.now) not in (None, Shown()):
            await self._shown.keep(visit.actor, Shown(), visit.now)

    async def click(self, visit: Visit, action: str) -> Reply:
        match OnAdmin.read(action):
            case OnAdmin(AdminAct.LIST, kept, page):
                return await self._finding.turn(visit, kept, page)
            case OnAdmin(AdminAct.AUDIT, kept, page):
                return await self._audits.turn(visit, kept, page)
            case OnAdmin(AdminAct.HISTORY, id):
                return await self._finding.history(visit, id)
            case OnAdmin(AdminAct.TAKE, id):
                return replace(await self._transfers.one(visit, id, visit.actor.id), placement=Placement.PRIVATE)
        raise BadInput("That button no longer works. `admin` shows what you can do.")
