"""One request or click, while it is being answered."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from whenbot.chat.pending import Pending
from whenbot.config.errors import BadInput
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Placement, Reply, Upload
from whenbot.schedules import privacy
from whenbot.schedules.actors import Actor
from whenbot.schedules.views import View


class Unread(BadInput):
    """The grammar can make nothing of it. The agent might."""


@dataclass
class Visit:
    now: datetime
    typed: str  # what a refusal must hand back
    actor: Actor = field(init=False)
    replying: bool = False  # to an agent's post, so only a plain request is taken as one
    correcting: bool = False  # it is worded like “actually make it 8:30am”
    files: tuple[Upload, ...] = ()

    def pending(self, text: str) -> Pending:
        return Pending(text, self.now, self.actor.channel, self.actor.thread, self.actor.in_public)

    def privately(self, card: Card) -> Reply:
        return Reply(card, Placement.PRIVATE if self.actor.in_public else Placement.USUAL)

    def reply(self, card: Card, about: Iterable[View]) -> Reply:
        """In private, unless everyone who would see it may know of these schedules."""
        fit = all(privacy.fit_for_audience(self.actor, view.schedule) for view in about)
        return Reply(card, Placement.USUAL if fit else Placement.PRIVATE)
