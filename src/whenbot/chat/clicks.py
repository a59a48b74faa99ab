"""Hands each click to the part that its button belongs to."""

from dataclasses import replace

from whenbot.cards import actions
from whenbot.cards.answers import remark_card
from whenbot.cards.finding import ADMIN
from whenbot.cards.forms import read_sheet_action
from whenbot.chat.parts import Parts
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules import rights
from whenbot.schedules.rights import Act


async def take(parts: Parts, visit: Visit, action: str) -> Reply:
    if step := read_sheet_action(action):
        return await parts.forms.take(visit, step)
    if action.startswith(ADMIN):
        return await parts.admin.click(visit, action)
    match actions.read_action(action):
        case actions.OpenForm(schedule_id):
            return await parts.forms.open(visit, schedule_id)
        case actions.OnSchedule(act, schedule_id, on_post):
            reply = await parts.commands.act(visit, act, schedule_id)
            return replace(reply, placement=Placement.PRIVATE) if on_post else reply
        case actions.Skip(schedule_id, skipped):
            view, _ = await parts.operations.views.find(visit.actor, schedule_id, Act.SKIP)
            again = len((await parts.operations.views.in_full(view, visit.now)).skipped) > skipped
            return await parts.commands.act(visit, Act.VIEW if again else Act.SKIP, schedule_id)
        case actions.TurnPage(number, ended):
            return await parts.commands.page(visit, number, ended)
        case actions.Answer(approval_id, position):
            return await parts.answering.take(visit, approval_id, position)
        case actions.OnReminder() as click:
            return await parts.reminders.click(visit, click)
        case actions.ReopenReminder(approval_id):
            return await parts.reminders.reopen(visit, approval_id)
        case actions.Say(word) if parts.commands.knows(word):
            rights.admit(visit.actor)
            return replace(await parts.commands.answer(visit, visit.pending(word)), placement=Placement.PRIVATE)
        case actions.SaveAsFlow(run_id):
            return await parts.flows.offer(visit, run_id)
        case actions.OnTask() as click:
            return await parts.tasks.click(visit, click)
        case actions.Decline(schedule_id):
            await parts.operations.decline(visit.actor, schedule_id, visit.now)
            return Reply(remark_card("All right, you will get no more of these."), Placement.PRIVATE)
    raise BadInput("That button no longer works. `list` shows your schedules.")
