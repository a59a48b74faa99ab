"""The one `handle` that adapters are given."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.cards import wording
from whenbot.cards.answers import remark_card, who_can_help
from whenbot.cards.forms import read_sheet_action
from whenbot.cards.readers import for_reader
from whenbot.chat import clicks, erasure
from whenbot.chat.parts import Parts
from whenbot.chat.talking import is_clear
from whenbot.chat.visit import Visit
from whenbot.config.errors import StoreUnavailable, WhenbotError
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.cards import Card, Moment
from whenbot.platforms.directory import Role
from whenbot.platforms.events import (
    Click,
    Doing,
    Event,
    HomeOpened,
    Placement,
    Reply,
    RightsChanged,
    Shortcut,
    Submit,
    Typed,
    Typing,
    Via,
    opens_form,
)
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import limits, rights
from whenbot.schedules.actors import Actor, identify
from whenbot.schedules.operations import Operations
from whenbot.store import events, latest
from whenbot.store.database import Database
from whenbot.timing import is_correction

log = logging.getLogger(__name__)


class Desk:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        adapters: Mapping[str, Adapter],
        operations: Operations,
        clock: Callable[[], datetime],
    ) -> None:
        self._database = database
        self._settings = settings
        self._adapters = adapters
        self._clock = clock
        self._parts = Parts(database, settings, adapters, operations)

    async def handle(self, event: Event) -> Reply | None:
        if isinstance(event, RightsChanged):
            try:
                await self._parts.operations.doubt(event.platform, event.workspace, event.person, event.channel)
            except Exception:
                log.exception("Could not note a change of rights; the next regular check will find it")
            return None
        if not rights.is_request(event):
            return None
        # A slash command's text vanishes once it is sent, so a refusal hands it back.
        visit = Visit(self._clock(), event.text if isinstance(event, Typed) and event.via is Via.COMMAND else "")
        try:
            visit.correcting = isinstance(event, Typed) and is_correction(event.text.strip()[: limits.REQUEST])
            changes = not isinstance(event, HomeOpened | Typing)
            if changes and not await self._database.write(_is_new, event, visit):
                return None
            visit.actor = await self._identify(event)
            reply = await self._answer(event, visit)
            return reply and _for_reader(reply, visit)
        except Exception as error:
            return Reply(self._refusal(error, event, visit), Placement.PRIVATE)

    async def _identify(self, event: Doing) -> Actor:
        adapter = self._adapters[event.platform]
        actor = await identify(adapter, self._database, self._settings, event.workspace, event.person)
        mentioned = isinstance(event, Typed) and event.via is Via.MENTION
        in_public = mentioned or (isinstance(event, Click) and event.in_public)
        return replace(actor, channel=event.channel, thread=event.thread, in_public=in_public)

    async def _answer(self, event: Doing, visit: Visit) -> Reply | None:
        match event:
            case Typed():
                return await self._typed(event, visit)
            case Click():
                return await clicks.take(self._parts, visit, event.action)
            case Submit() if read_sheet_action(event.form):
                return await self._parts.forms.submit(visit, event)
            case Submit():
                return await self._parts.reminders.submit(visit, event)
            case Shortcut():
                return await self._parts.reminders.shortcut(visit, event)
            case HomeOpened():
                return await self._parts.home.whole(visit)
            case Typing():
                return Reply(Card(), suggestions=await self._parts.suggestions.offer(visit, event.text))

    async def _typed(self, event: Typed, visit: Visit) -> Reply | None:
        if not event.addressed and (visit.actor.role is Role.OUTSIDER or visit.actor.is_blocked):
            return None
        visit.files, pending = event.files, visit.pending(event.text.strip())
        if visit.actor.is_blocked and (said := erasure.WORDS.fullmatch(pending.text)):
            return await self._parts.admin.erasing.answer(visit, said, pending)
        rights.admit(visit.actor)
        limits.check_request(event.text)
        if opens_form(event) and not event.text:
            return await self._parts.forms.open(visit)
        if event.answer_at:
            return await self._parts.talking.answer(visit, event, event.answer_at, pending)
        if is_clear(pending.text):
            return await self._parts.talking.clear(visit, None)
        return await self._parts.corrections.answer(visit, pending) or await self._parts.commands.answer(visit, pending)

    def _refusal(self, error: Exception, event: Doing, visit: Visit) -> Card:
        match error:
            case rights.OwnersOnly():
                return remark_card(str(error), visit.typed, who_can_help(self._settings, event.platform, event.person))
            case PlatformError(fault=Fault.RETRY | Fault.UNKNOWN):
                return remark_card(f"{error} I have changed nothing. Try again in a moment.", visit.typed)
            case StoreUnavailable():
                log.error("A request on %s failed. %s", event.platform, error)
                return remark_card("I can't use my database just now. Try again in a moment.", visit.typed)
            case WhenbotError():
                return remark_card(str(error), visit.typed)
        log.error("A request on %s failed", event.platform, exc_info=error)
        return remark_card(f"{wording.OUR_FAULT} Try again.", visit.typed)


def _for_reader(reply: Reply, visit: Visit) -> Reply:
    cards = (reply.card, *reply.home)
    if not any(isinstance(span, Moment) for card in cards for line in card.lines for span in line):
        return reply
    reader = visit.actor.viewpoint(visit.now)
    card, *home = (for_reader(one, reader) for one in cards)
    return replace(reply, card=card, home=tuple(home))


def _is_new(connection: Connection, event: Doing, visit: Visit) -> bool:
    new = events.is_new(connection, event.platform, event.id, visit.now)
    if new and not visit.correcting:
        latest.move_on(connection, event.platform, event.person)
    return new
