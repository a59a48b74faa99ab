"""Carries the schedule form from its opening until it is saved."""

import re
from dataclasses import dataclass, replace
from functools import partial

from whenbot.cards.fields import with_answers
from whenbot.cards.forms import Layout, OnPage, Page, SaveSheet, read_sheet_action
from whenbot.cards.schedule import schedule_card
from whenbot.chat import sheets
from whenbot.chat.pending import Pending
from whenbot.chat.sheets import AlreadySaved, OpenSheet
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.events import Placement, Reply, Submit
from whenbot.platforms.forms import FormLimits
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.rights import Act
from whenbot.schedules.sheets import Checked, Editor, Faulty, Key, Sheet
from whenbot.schedules.views import View
from whenbot.store import approvals
from whenbot.store.records import Approval, Schedule

WORDS = re.compile(r"new(?: schedule)?", re.IGNORECASE)
_EXPIRED = "That form has expired, so nothing was saved. `new` or `edit ID` opens another."


@dataclass(frozen=True)
class Forms:
    editor: Editor

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        return await self.open(visit)

    async def open(self, visit: Visit, reference: str = "") -> Reply:
        """With no reference, for a new schedule."""
        if visit.files:
            raise BadInput("A form takes no files. Fill it in first, and then send them with `edit ID`.")
        actor = visit.actor
        opened = OpenSheet(await self.editor.open(actor, reference, visit.now), actor.channel, actor.thread, visit.now)
        id = await self.editor.database.write(sheets.add, actor, opened, visit.now)
        return await self._form(actor, id, opened, Page.MAIN)

    async def submit(self, visit: Visit, event: Submit) -> Reply:
        visit.typed = event.values.get(Key.TEXT, "")
        action = read_sheet_action(event.button or event.form)
        if not isinstance(action, OnPage):
            raise BadInput(_EXPIRED)
        return await self.take(visit, action, event)

    async def take(self, visit: Visit, action: OnPage | SaveSheet, sent: Submit | None = None) -> Reply:
        """One step: a button on a card, or else a form that was `sent`."""
        approval = await self._approval(visit, action.sheet_id)
        opened = OpenSheet.of(approval)
        if sent:
            sheet = with_answers(opened.sheet, sent.values, self._limits(visit.actor))
            opened = replace(opened, sheet=sheet, typed_at=visit.now, errors={})
        visit.typed = opened.sheet.values[Key.TEXT] if Key.TEXT in opened.sheet.changed else ""
        if approval.answer is None and approval.deadline <= visit.now:
            raise BadInput(_EXPIRED)
        actor = replace(visit.actor, channel=opened.channel, thread=opened.thread, in_public=False)
        actor = await self.editor.operations.views.as_known_in(approval.workspace, actor)
        try:
            if approval.answer is not None:
                raise AlreadySaved
            if isinstance(action, SaveSheet) or (sent and not sent.button):
                return await self._settle(visit, actor, approval.id, opened, action)
            if sent:
                await self.editor.database.write(sheets.keep, approval.id, opened)
            return await self._form(actor, approval.id, opened, action.page)
        except AlreadySaved:
            saved = (await self._approval(visit, approval.id)).answer or ""
            view = await self.editor.operations.apply(actor, Act.VIEW, saved, visit.now)
            return visit.privately(schedule_card(view, visit.now, "Already saved"))

    async def _settle(self, visit: Visit, actor: Actor, id: str, opened: OpenSheet, by: OnPage | SaveSheet) -> Reply:
        """Saves it if it is sound, and the person has seen all that they would be agreeing to."""
        in_pages = self._limits(actor).fields is not None
        outcome: Checked | Faulty | Schedule = await self.editor.check(actor, opened.sheet, opened.typed_at, visit.now)
        if isinstance(outcome, Checked):
            agreed = by.seal == outcome.seal if isinstance(by, SaveSheet) else not (in_pages or outcome.question)
            if agreed:
                outcome = await self.editor.save(outcome, visit.now, partial(sheets.close, id=id, now=visit.now))
        if isinstance(outcome, Schedule):
            view = await self.editor.operations.views.in_full(View(outcome), visit.now)
            return visit.privately(schedule_card(view, visit.now, _news(opened.sheet)))
        opened = replace(opened, errors=outcome.errors if isinstance(outcome, Faulty) else {})
        await self.editor.database.write(sheets.keep, id, opened)
        if outcome.sheet.version != opened.sheet.version:
            # Under its old id, a second sending of the old form would undo what was just merged in.
            opened = replace(opened, sheet=outcome.sheet)
            id = await self.editor.database.write(sheets.add, actor, opened, visit.now)
        if isinstance(by, OnPage) and opened.errors and not in_pages:
            return await self._form(actor, id, opened, by.page)
        layout = await self._layout(actor, id, opened)
        card = layout.preview(outcome, visit.now) if isinstance(outcome, Checked) else layout.errors_card()
        return visit.privately(card)

    async def _approval(self, visit: Visit, id: str) -> Approval:
        approval = await self.editor.database.read(approvals.get, id)
        if approval is None or approval.subject != sheets.SUBJECT:
            raise BadInput(_EXPIRED)
        rights.check_decider(visit.actor, approval)
        return approval

    async def _form(self, actor: Actor, id: str, opened: OpenSheet, page: Page) -> Reply:
        layout = await self._layout(actor, id, opened)
        return Reply(layout.opener(page), Placement.PRIVATE, layout.form(page))

    async def _layout(self, actor: Actor, id: str, opened: OpenSheet) -> Layout:
        offer = await self.editor.offer(actor, opened.sheet)
        return Layout(id, opened.sheet, offer, self._limits(actor), opened.errors)

    def _limits(self, actor: Actor) -> FormLimits:
        return self.editor.adapters[actor.platform].form_limits


def _news(sheet: Sheet) -> str:
    return "Scheduled" if not sheet.schedule_id else "Changed" if sheet.changed else "Nothing was changed"
