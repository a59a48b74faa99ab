"""The words and buttons for flows, routines, tasks, switches and the report."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from whenbot.cards import flows as flow_cards
from whenbot.cards import tasks as task_cards
from whenbot.cards.actions import OnTask, TaskAct
from whenbot.cards.answers import question_card, remark_card
from whenbot.cards.heartbeats import heartbeats_card
from whenbot.cards.reports import report_card
from whenbot.cards.schedule import schedule_card
from whenbot.chat.pending import Pending
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.visit import Visit
from whenbot.config.definitions import DEFAULT_AGENT
from whenbot.config.settings import Settings
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Placement, Reply
from whenbot.schedules import saved_flows
from whenbot.schedules.clauses import cleaned
from whenbot.schedules.drafts import question_for
from whenbot.schedules.heartbeats import heartbeats
from whenbot.schedules.operations import Operations
from whenbot.schedules.reports import DAYS, report
from whenbot.schedules.rights import Act
from whenbot.schedules.routines import MemoryInUse
from whenbot.schedules.saved_flows import SavedFlows
from whenbot.schedules.switching import Switching
from whenbot.schedules.tasks import Tasks
from whenbot.store import approvals
from whenbot.store.database import Database
from whenbot.store.records import Approval, TaskStatus

FREE_MEMORY = "memory"  # the subject of an approval
_WORDS = re.compile(
    r"(?P<feature>memory|tasks)\s+(?P<state>on|off)(?:\s+(?P<agent>\S+))?"
    r"|(?P<tasks>tasks)"
    r"|(?P<report>report)(?:\s+(?P<days>[1-9]\d{0,3})(?:\s*days?)?)?"
    r"|(?P<routines>routines)(?:\s+(?P<all>on|off))?"
    r"|(?P<wake>wake)(?:\s+`?(?P<routine>[^\s`]+)`?)?"
    r"|(?P<flows>flows)(?:\s+save\b:?(?P<source>.*)|\s+run\s+(?P<call>.+)|\s+(?P<forget>forget\s+)?`?(?P<name>[^\s`]+)`?)?",
    re.IGNORECASE | re.DOTALL,
)


def is_automation(text: str) -> bool:
    return bool(_WORDS.fullmatch(text))


@dataclass
class Automation:
    database: Database
    settings: Settings
    operations: Operations
    scheduling: Scheduling

    def __post_init__(self) -> None:
        self._switching = Switching(self.database, self.settings, self.operations)
        self._flows = SavedFlows(self.database, self.operations)
        self._tasks = Tasks(self.database, self.operations.views)

    async def answer(self, visit: Visit, pending: Pending) -> Reply | None:
        """None if it is not one of these."""
        if not (said := _WORDS.fullmatch(pending.text)):
            return None
        if said["wake"]:
            id = await self._switching.to_wake(visit.actor, said["routine"] or "")
            view = await self.operations.apply(visit.actor, Act.RUN, id, visit.now)
            return visit.reply(schedule_card(view, visit.now, "Waking"), [view])
        if said["call"]:
            # A one-off whose time has just come, so that it has history and approvals like any other run.
            once = replace(
                pending, text=f"flow in 1 second to me: {said['call']}", typed_at=visit.now - timedelta(seconds=1)
            )
            return await self.scheduling.request(visit, once)
        return visit.privately(await self._card(visit, said))

    async def on_task(self, visit: Visit, click: OnTask) -> Reply:
        actor, before = visit.actor, [one.id for one in await self._tasks.open(visit.actor)]
        start = (
            before.index(click.task_id) // task_cards.PAGE_SIZE * task_cards.PAGE_SIZE if click.task_id in before else 0
        )
        news = ""
        if click.act in (TaskAct.COMPLETE, TaskAct.DISMISS):
            status = TaskStatus.COMPLETED if click.act is TaskAct.COMPLETE else TaskStatus.DISMISSED
            await self._tasks.close(actor, click.task_id, status, visit.now)
            news = status.title()
        elif click.act is not TaskAct.LIST:
            task = await self._tasks.find(actor, click.task_id)
            if click.act is TaskAct.REMIND:
                return Reply(task_cards.reminder_card(task), Placement.PRIVATE)
            text = f"remind me {task_cards.REMINDERS[click.act]} saying: {task.title} {task.link}".strip()
            return await self.scheduling.request(visit, Pending(text, visit.now, actor.channel, actor.thread, False))
        tasks = await self._tasks.open(actor)
        return Reply(task_cards.tasks_card(tasks, start if start < len(tasks) else 0, news))

    async def offer_flow(self, visit: Visit, run_id: str) -> Reply:
        distilled = await self._flows.from_run(visit.actor, run_id)
        question = question_for(visit.actor, saved_flows.SUBJECT, distilled.source.encode(), visit.now)
        await self.database.write(approvals.add, question)
        return Reply(flow_cards.distilled_card(distilled, question.id), Placement.PRIVATE)

    async def confirm_flow(self, visit: Visit, approval: Approval, position: int) -> Reply:
        if position:
            return Reply(remark_card("All right, nothing is saved."))
        return Reply(flow_cards.flow_saved_card(*await self._flows.save(visit.actor, approval.details_json, visit.now)))

    async def free_memory(self, visit: Visit, approval: Approval, position: int) -> Reply:
        if position == 2:
            return Reply(remark_card("All right, its memory stays on."))
        await self._switching.free_memory(visit.actor, approval.details_json, position == 1, visit.now)
        return Reply(remark_card(f"They are now {'prompts' if position else 'paused'}, and its memory is off."))

    async def _card(self, visit: Visit, said: re.Match[str]) -> Card:
        actor, now, views = visit.actor, visit.now, self.operations.views
        if said["feature"]:
            return await self._switch(visit, said)
        if said["tasks"]:
            return task_cards.tasks_card(await self._tasks.open(actor), 0)
        if said["report"]:
            return report_card(await report(self.database, views, actor, int(said["days"] or DAYS), now))
        if said["routines"]:
            on = await self._switching.routines_on(actor, said["all"].lower() == "on" if said["all"] else None, now)
            return heartbeats_card(await heartbeats(self.database, views, actor, now), on, now)
        if said["source"] is not None:
            return flow_cards.flow_saved_card(*await self._flows.save(actor, cleaned(said["source"].strip()), now))
        if said["forget"]:
            await self._flows.forget(actor, said["name"])
            return remark_card(f"Forgot {said['name']}.")
        if said["name"]:
            return flow_cards.flow_card(await self._flows.get(actor, said["name"]))
        return flow_cards.flows_card(await self._flows.newest(actor))

    async def _switch(self, visit: Visit, said: re.Match[str]) -> Card:
        agent, on = (said["agent"] or DEFAULT_AGENT).lower(), said["state"].lower() == "on"
        memory = said["feature"].lower() == "memory"
        try:
            await self._switching.set_for_agent(visit.actor, agent, "memory" if memory else "tasks", on)
        except MemoryInUse as refusal:
            question = question_for(visit.actor, FREE_MEMORY, agent.encode(), visit.now)
            await self.database.write(approvals.add, question)
            return question_card(str(refusal), question.id, ("Pause them", "Make them prompts", "Never mind"))
        doing = "uses its memory" if memory else "notes the commitments that it finds, which `tasks` lists"
        kept = "" if on else " What it has noted is kept."
        return remark_card(f"The agent {agent} {'now' if on else 'no longer'} {doing}.{kept}")
