"""The one `handle` that adapters are given."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.actions import (
    Answer,
    Decline,
    OnReminder,
    OnSchedule,
    OnTask,
    ReopenReminder,
    SaveAsFlow,
    Say,
    TurnPage,
    read_action,
)
from whenbot.cards.answers import remark_card, who_can_help
from whenbot.cards.readers import for_reader
from whenbot.chat import flows, home, keeping, preferences, reports, routines, tasks
from whenbot.chat.answering import Answering
from whenbot.chat.commands import Answerer, Commands
from whenbot.chat.reminders import Reminders
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.suggestions import Suggestions
from whenbot.chat.talking import Talking, is_clear
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput, StoreUnavailable, WhenbotError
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
)
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import limits, rights, saved_flows
from whenbot.schedules.actors import Actor, identify, viewpoint_of
from whenbot.schedules.keeping import Keeping
from whenbot.schedules.operations import Operations
from whenbot.schedules.saved_flows import SavedFlows
from whenbot.schedules.switching import Switching
from whenbot.schedules.tasks import Tasks
from whenbot.store import events
from whenbot.store.database import Database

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
        self._operations = operations
        switching = Switching(database, settings, operations)
        scheduling = Scheduling(database, adapters, operations, switching)
        self._home = home.Home(database, operations.views)
        self._reminders = Reminders(database, operations.views, scheduling)
        self._suggestions = Suggestions(database, settings, operations.views)
        self._flows = flows.FlowCommands(SavedFlows(database, operations), scheduling)
        self._tasks = tasks.TaskCommands(Tasks(database, operations.views), scheduling)
        for_routines = routines.RoutineCommands(switching)
        others: dict[re.Pattern[str], Answerer] = {
            flows.WORDS: self._flows.answer,
            home.WORDS: self._home.answer,
            preferences.WORDS: preferences.Preferences(database).answer,
            tasks.WORDS: self._tasks.answer,
            routines.WORDS: for_routines.answer,
            reports.WORDS: reports.ReportCommand(database, operations.views).answer,
            keeping.WORDS: keeping.KeepingCommands(Keeping(database, settings, operations)).answer,
        }
        self._commands = Commands(database, operations, scheduling, others)
        self._talking = Talking(database, settings, self._commands)
        questions = {saved_flows.SUBJECT: self._flows.confirm, routines.FREE_MEMORY: for_routines.free_memory}
        self._answering = Answering(database, operations, scheduling, questions)

    async def handle(self, event: Event) -> Reply | None:
        if isinstance(event, RightsChanged):
            try:
                await self._operations.doubt(event.platform, event.workspace, event.person, event.channel)
            except Exception:
                log.exception("Could not note a change of rights; the next regular check will find it")
            return None
        if not rights.is_request(event):
            return None
        # A slash command's text vanishes once it is sent, so a refusal hands it back.
        visit = Visit(self._clock(), event.text if isinstance(event, Typed) and event.via is Via.COMMAND else "")
        try:
            changes = not isinstance(event, HomeOpened | Typing)
            if changes and not await self._database.write(events.is_new, event.platform, event.id, visit.now):
                return None
            visit.actor = await self._identify(event)
            reply = await self._answer(event, visit)
            return reply and await self._for_reader(reply, visit)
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
                return await self._click(event, visit)
            case Submit():
                return await self._reminders.submit(visit, event)
            case Shortcut():
                return await self._reminders.shortcut(visit, event)
            case HomeOpened():
                return await self._home.whole(visit)
            case Typing():
                return Reply(Card(), suggestions=await self._suggestions.offer(visit, event.text))

    async def _for_reader(self, reply: Reply, visit: Visit) -> Reply:
        if not any(
            isinstance(span, Moment) for card in (reply.card, *reply.home) for line in card.lines for span in line
        ):
            return reply
        reader = await self._database.read(viewpoint_of, visit.actor, visit.now)
        return replace(
            reply, card=for_reader(reply.card, reader), home=tuple(for_reader(one, reader) for one in reply.home)
        )

    async def _typed(self, event: Typed, visit: Visit) -> Reply | None:
        if not event.addressed and (visit.actor.role is Role.OUTSIDER or visit.actor.is_blocked):
            return None
        rights.admit(visit.actor)
        limits.check_request(event.text)
        visit.files, pending = event.files, visit.pending(event.text.strip())
        if event.answer_at:
            return await self._talking.answer(visit, event, event.answer_at, pending)
        if is_clear(pending.text):
            return await self._talking.clear(visit, None)
        return await self._commands.scheduling.correct(visit, pending) or await self._commands.answer(visit, pending)

    async def _click(self, event: Click, visit: Visit) -> Reply:
        match read_action(event.action):
            case OnSchedule(act, schedule_id, on_post):
                reply = await self._commands.act(visit, act, schedule_id)
                return replace(reply, placement=Placement.PRIVATE) if on_post else reply
            case TurnPage(number, ended):
                return await self._commands.page(visit, number, ended)
            case Answer(approval_id, position):
                return await self._answering.take(visit, approval_id, position)
            case OnReminder() as click:
                return await self._reminders.click(visit, click)
            case ReopenReminder(approval_id):
                return await self._reminders.reopen(visit, approval_id)
            case Say(word) if self._commands.knows(word):
                rights.admit(visit.actor)
                return replace(await self._commands.answer(visit, visit.pending(word)), placement=Placement.PRIVATE)
            case SaveAsFlow(run_id):
                return await self._flows.offer(visit, run_id)
            case OnTask() as click:
                return await self._tasks.click(visit, click)
            case Decline(schedule_id):
                await self._operations.decline(visit.actor, schedule_id, visit.now)
                return Reply(remark_card("All right, you will get no more of these."), Placement.PRIVATE)
        raise BadInput("That button no longer works. `list` shows your schedules.")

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
