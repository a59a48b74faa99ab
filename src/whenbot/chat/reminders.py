"""Done and Snooze under a reminder, and "Remind me about this" on any message."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from pydantic import TypeAdapter

from whenbot.cards.actions import Later, OnReminder
from whenbot.cards.reminders import FORM, Reminding, about_message, reminder_form, reminder_form_card
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Placement, Reply, Shortcut, Submit
from whenbot.platforms.posts import File
from whenbot.schedules import late, limits, rights
from whenbot.schedules.drafts import question_for
from whenbot.schedules.views import Views
from whenbot.store import approvals, files, latest
from whenbot.store.database import Database
from whenbot.store.records import Approval, Schedule
from whenbot.store.states import Kind, Status
from whenbot.timing import Rule, Viewpoint, ZoneNeeded, read_phrase

_SUBJECT = "reminder"
_STATE = TypeAdapter(Reminding)
_DOUBLE_CLICK = timedelta(seconds=3)
# Until this hour, "tomorrow" is the morning that is about to come.
_NIGHT = timedelta(hours=4)


@dataclass(frozen=True)
class _Posted:
    """What the post said, which its schedule may no longer say."""

    schedule: Schedule
    text: str
    files: tuple[File, ...]

    def is_same_as(self, schedule: Schedule) -> bool:
        return (self.text, self.files) == (schedule.text, schedule.extras.files)


@dataclass(frozen=True)
class Reminders:
    database: Database
    views: Views
    scheduling: Scheduling

    async def click(self, visit: Visit, click: OnReminder) -> Reply:
        posted = await self._posted(visit, click.schedule_id, click.version)
        if click.later is Later.DONE:
            return Reply(Card("Done", posted.text))
        if click.later is Later.OTHER:
            return await self._ask(visit, Reminding(snoozes=click.schedule_id, version=click.version))
        return await self._snooze(visit, posted, _phrase(click.later, visit.actor.viewpoint(visit.now)))

    async def shortcut(self, visit: Visit, event: Shortcut) -> Reply:
        return await self._ask(visit, Reminding(about_message(UNSENDABLE.sub("", event.text), event.link)))

    async def reopen(self, visit: Visit, approval_id: str) -> Reply:
        return _shown(approval_id, _STATE.validate_json((await self._open(visit, approval_id)).details_json))

    async def submit(self, visit: Visit, event: Submit) -> Reply:
        soon, when, note = (event.values.get(key, "").strip() for key in ("soon", "when", "note"))
        visit.typed = note
        asked = await self._open(visit, event.form.removeprefix(FORM))
        state = replace(_STATE.validate_json(asked.details_json), soon=soon, when=when, note=note)
        if not await self.database.write(approvals.answer, asked.id, "sent", visit.now):
            raise BadInput("That form has already been sent.")
        try:
            phrase = _time_in(state, visit.actor.viewpoint(visit.now))
            if state.snoozes:
                return await self._snooze(visit, await self._posted(visit, state.snoozes, state.version), phrase)
            limits.check_text(Kind.MESSAGE, state.text)
            return await self.scheduling.request(visit, replace(visit.pending(phrase), exact=state.text))
        except BadInput as fault:
            return await self._ask(visit, replace(state, error=str(fault)))

    async def _snooze(self, visit: Visit, posted: _Posted, phrase: str) -> Reply:
        """A one-off that has been sent is moved. Anything else has times of its own to keep, so a one-off is added."""
        pending = replace(visit.pending(phrase), exact=posted.text, files=posted.files, news="Snoozed")
        actor, reminder, unchanged = visit.actor, posted.schedule, posted.is_same_as(posted.schedule)
        with suppress(ZoneNeeded):
            rule = read_phrase(phrase, actor.viewpoint(visit.now))
            if unchanged and isinstance(rule, Rule) and rule.next_after(visit.now) == reminder.next_slot:
                return Reply(Card("It comes again then anyway", posted.text))
        just = await self.database.read(latest.last_saved, actor.platform, actor.id, visit.now - _DOUBLE_CLICK)
        if just and just.schedule.text == posted.text and not (just.schedule.rule.repeats or just.schedule.ran_now_at):
            return await self.scheduling.edit(visit, just.schedule.id, pending)
        if unchanged and reminder.status is Status.FINISHED and not reminder.rule.repeats:
            return await self.scheduling.edit(visit, reminder.id, pending)
        return await self.scheduling.request(visit, pending)

    async def _posted(self, visit: Visit, id: str, version: int) -> _Posted:
        """From here on, they act in its workspace."""
        view, visit.actor = await self.views.find(visit.actor, id)
        reminder = view.schedule
        if not (rights.is_reminder(reminder) and rights.receives(visit.actor, reminder)):
            raise BadInput(f"{id} is no longer a reminder of yours. `show {id}` has it.")
        if reminder.version == version:
            return _Posted(reminder, reminder.text, reminder.extras.files)
        action = OnReminder(Later.DONE, id, version).button("").action
        if (post := await self.database.read(latest.post_with, id, visit.actor.id, action)) is None:
            raise BadInput(f"{id} has been changed, and I no longer have this post's words. `show {id}` has it.")
        kept = {one.id for one in await self.database.read(files.with_content, post.files)}
        return _Posted(reminder, post.text, tuple(one for one in post.files if one.id in kept))

    async def _ask(self, visit: Visit, state: Reminding) -> Reply:
        rights.admit(visit.actor)
        question = question_for(visit.actor, _SUBJECT, _STATE.dump_json(state), visit.now)
        await self.database.write(approvals.add, question)
        return _shown(question.id, state)

    async def _open(self, visit: Visit, id: str) -> Approval:
        asked = await self.database.read(approvals.get, id)
        if asked is None or asked.subject != _SUBJECT or asked.deadline <= visit.now:
            raise BadInput("That form has expired. Open it again.")
        rights.check_decider(visit.actor, asked)
        if asked.answer:
            raise BadInput("That form has already been sent.")
        return asked


def _shown(id: str, state: Reminding) -> Reply:
    return Reply(reminder_form_card(id, state), Placement.PRIVATE, reminder_form(id, state))


def _phrase(later: Later, viewpoint: Viewpoint) -> str:
    if later is not Later.TOMORROW:
        return "in 20 minutes" if later is Later.MINUTES else "in 1 hour"
    if viewpoint.zone is None:
        return "tomorrow at 9am"
    return f"{(viewpoint.now.astimezone(viewpoint.zone) - _NIGHT).date() + timedelta(days=1)} at 9am"


def _time_in(state: Reminding, viewpoint: Viewpoint) -> str:
    """A phrase that can be read, perhaps after a question."""
    if not state.when:
        if state.snoozes or state.soon not in tuple(Later):
            raise BadInput("Say when, like “in 2 hours” or “Friday at 3pm”.")
        return _phrase(Later(state.soon), viewpoint)
    length = state.when.lower().removeprefix("for ")
    phrase = f"in {length}" if late.read_length(length) else state.when
    with suppress(ZoneNeeded):
        reading = read_phrase(phrase, viewpoint)
        if state.snoozes and isinstance(reading, Rule) and reading.repeats:
            raise BadInput("A snooze is for one time, like “in 2 hours” or “Friday at 3pm”.")
    return phrase
