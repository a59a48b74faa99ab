"""Opens, checks and saves sheets. It keeps nothing between calls, and checks the person's rights at each."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from whenbot.config.errors import BadInput, NotAllowed, StoreUnavailable, WhenbotError
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import rights, room, waiting
from whenbot.schedules.actors import Actor
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.rights import Act, NeedsConfirmation
from whenbot.schedules.sheets import blame
from whenbot.schedules.sheets.merging import merged
from whenbot.schedules.sheets.offers import OF_AGENTS, Offer, offer_for
from whenbot.schedules.sheets.reading import read_sheet
from whenbot.schedules.sheets.saving import Checked, commit
from whenbot.schedules.sheets.sheet import Errors, Key, Sheet
from whenbot.schedules.sheets.times import with_whole_phrase
from whenbot.schedules.sheets.writing import blank_sheet, sheet_of
from whenbot.store import saved_prompts, schedules
from whenbot.store.database import Database
from whenbot.store.records import Place, Schedule
from whenbot.store.states import Status
from whenbot.timing import Viewpoint, find_zone, zone_name


@dataclass(frozen=True)
class Faulty:
    sheet: Sheet  # of a later version than the one given, if someone else has changed the schedule
    errors: Errors
    cause: WhenbotError | None = None  # where the schedule was refused as a whole


@dataclass(frozen=True)
class Editor:
    database: Database
    settings: Settings
    adapters: Mapping[str, Adapter]
    operations: Operations

    async def open(self, actor: Actor, reference: str, now: datetime) -> Sheet:
        """With no reference, for a new schedule."""
        before, actor = await self._find(actor, reference)
        if before:
            return sheet_of(before, actor.platform)
        zone = self.viewpoint(actor, now).zone
        return blank_sheet(actor.platform, await self._usual_targets(actor), zone_name(zone) if zone else "", now)

    async def amended(self, actor: Actor, reference: str, sent: Mapping[str, str], now: datetime) -> Sheet:
        """Opened and filled at once, for someone who has not seen the fields that they leave out."""
        sheet = await self.open(actor, reference, now)
        if sheet.schedule_id and Key.WHEN in sent:
            before = await self.database.read(schedules.get, sheet.schedule_id)
            if rule := before.sound_rule:
                sent = with_whole_phrase(sent, rule, self.viewpoint(actor, now))
        return sheet.filled(sent)

    async def offer(self, actor: Actor, sheet: Sheet) -> Offer:
        return await self._offer((await self._find(actor, sheet.schedule_id))[1], sheet)

    def viewpoint(self, actor: Actor, now: datetime) -> Viewpoint:
        """For `read_rule`."""
        viewpoint = actor.viewpoint(now)
        return replace(viewpoint, zone=find_zone(self.settings.timezone)) if actor.is_operator else viewpoint

    async def check(self, actor: Actor, sheet: Sheet, typed_at: datetime, now: datetime) -> Checked | Faulty:
        """Saves nothing. Raises only what no field can mend."""
        before, actor = await self._find(actor, sheet.schedule_id)
        if before and before.version != sheet.version:
            return Faulty(*merged(sheet, sheet_of(before, actor.platform)))
        offer, viewpoint = await self._offer(actor, sheet), self.viewpoint(actor, typed_at)

        async def attempt(one: Sheet) -> Checked | Faulty:
            reading = read_sheet(actor, one, offer, before, viewpoint)
            if isinstance(reading, dict):
                return Faulty(one, reading)
            return await self._checked(actor, one, reading, before, now)

        async def objection_to(one: Sheet) -> str:
            try:
                return " ".join(outcome.errors.values()) if isinstance(outcome := await attempt(one), Faulty) else ""
            except WhenbotError as other:
                return str(other)

        try:
            return await attempt(sheet)
        except StoreUnavailable:
            raise
        except WhenbotError as error:
            if isinstance(error, PlatformError) and error.fault in (Fault.RETRY, Fault.UNKNOWN):
                return Faulty(sheet, {Key.TEXT: f"{error} Nothing is saved yet. Try again in a moment."}, error)
            return Faulty(sheet, {await blame.field_at_fault(error, sheet, objection_to): str(error)}, error)

    async def save(
        self, checked: Checked, now: datetime, also: Callable[[Connection, Schedule], None] = lambda *_: None
    ) -> Schedule | Faulty:
        """The person must have agreed to its `question`, if it has one. `also` is done in the same transaction."""

        def all_of_it(connection: Connection) -> Schedule:
            also(connection, saved := commit(connection, self.settings, checked, now))
            return saved

        sheet = checked.sheet
        try:
            return await self.database.change(all_of_it)
        except BadInput as error:
            current, actor = await self._find(checked.actor, sheet.schedule_id)
            if current and current.version != sheet.version:
                return Faulty(*merged(sheet, sheet_of(current, actor.platform)))
            return Faulty(sheet, {blame.named_by(error, sheet): str(error)})

    async def _checked(
        self, actor: Actor, sheet: Sheet, reading: Proposal | Revision, before: Schedule | None, now: datetime
    ) -> Checked:
        if before and sheet.changed <= {Key.STATUS}:
            resuming = sheet.changed and sheet.values[Key.STATUS] == Status.ACTIVE
            return Checked(actor, sheet, await self.operations.checks.to_start(before, now) if resuming else before)
        try:
            checked = await self._prepared(actor, sheet, reading, now)
        except NeedsConfirmation as need:
            agreed = await self._prepared(actor, sheet, replace(reading, confirmed=True), now)
            checked = replace(agreed, question=str(need))
        if checked.schedule.name not in ("", before and before.name):
            await self.database.read(room.check_names, [checked.schedule])
        return checked

    async def _prepared(self, actor: Actor, sheet: Sheet, reading: Proposal | Revision, now: datetime) -> Checked:
        if isinstance(reading, Proposal):
            return Checked(actor, sheet, await self.operations.prepare(actor, reading, now))
        editor, draft = await self.operations.prepare_edit(actor, sheet.schedule_id, reading, now)
        return Checked(editor, sheet, draft.schedule, draft.new_rule)

    async def _find(self, actor: Actor, reference: str) -> tuple[Schedule | None, Actor]:
        if not reference:
            rights.admit(actor)
            return None, actor
        view, actor = await self.operations.views.find(actor, reference, Act.EDIT)
        if view.schedule.status is Status.CANCELLED:
            raise waiting.ended(view.schedule)
        return view.schedule, actor

    async def _offer(self, actor: Actor, sheet: Sheet) -> Offer:
        if sheet.changed & OF_AGENTS:
            rights.check_agents(actor, "set up a schedule that uses an agent")
        prompts = await self.database.read(saved_prompts.everything) if actor.uses_agents else {}
        return offer_for(actor, sheet, self.settings.definitions, prompts)

    async def _usual_targets(self, actor: Actor) -> tuple[Place, ...]:
        if actor.is_operator:
            return ()
        adapter = self.adapters[actor.platform]
        with suppress(NotAllowed, PlatformError):
            channel = await adapter.channel(actor.workspace, actor.channel) if actor.channel else None
            if channel and not channel.dm_with:
                rights.check_channel(actor, channel, await adapter.access(channel, actor.id))
                return (Place(platform=actor.platform, id=channel.id),)
        return (Place(platform=actor.platform, id=actor.id, is_person=True),)
