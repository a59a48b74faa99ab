"""Records a routine's phase, and for a run that someone woke, keeps a card in their DM up to date."""

import logging
from dataclasses import dataclass

from whenbot.cards.notices import phase_post
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.posts import Address, PlatformError
from whenbot.store import turns
from whenbot.store.database import Database
from whenbot.store.records import Run, Schedule
from whenbot.store.states import Phase

log = logging.getLogger(__name__)


@dataclass
class Phases:
    database: Database
    adapter: Adapter
    run: Run
    schedule: Schedule
    watcher: str | None
    _card: str | None = None

    async def enter(self, phase: Phase) -> None:
        await self.show(phase.title())
        await self.database.write(turns.set_phase, self.run.id, phase, self._card)

    async def show(self, state: str) -> None:
        """Not through the outbox: a phase that cannot be shown now is not worth showing later."""
        if not self.watcher:
            return
        to, post = Address(self.watcher, is_person=True), phase_post(self.schedule, state)
        try:
            if card := self._card or self.run.card_id:
                self._card = card
                await self.adapter.update(to, card, post)
            else:
                self._card = (await self.adapter.send(to, post, self.run.id, 0)).id
        except PlatformError as error:
            log.warning("A routine's phase could not be shown: %s", error)
