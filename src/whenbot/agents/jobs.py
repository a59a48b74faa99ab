"""The tools by which a conversation schedules. They call the same operations as chat, which hold the rules.

Only a conversation is given them. The model passes a time phrase, and the grammar reads it.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import Field, JsonValue
from sqlalchemy import Connection

from whenbot.cards import wording
from whenbot.cards.posts import as_post
from whenbot.cards.readers import for_reader
from whenbot.cards.schedule import draft_card, schedule_card
from whenbot.platforms.cards import Card
from whenbot.platforms.posts import Address
from whenbot.schedules import privacy
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import Clauses, read_gate, write_arguments, write_gate
from whenbot.schedules.drafts import OnlyADraft
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.rights import Act
from whenbot.schedules.views import View
from whenbot.store import approvals, deliveries
from whenbot.store.database import Database
from whenbot.store.deliveries import NewDelivery
from whenbot.store.records import Approval, Schedule
from whenbot.store.states import Kind
from whenbot.timing import Change, Question, Rule, Viewpoint, ZoneNeeded, find_zone, read_change, read_phrase
from whenbot.tools.reach import called
from whenbot.tools.tool import Arguments, Effect, Tool, ToolError

Reading = TypeVar("Reading", Rule, Change)

_LISTED = 50
_CHANGES = 10  # in answer to one message


class ScheduleJob(Arguments):
    """Make a new schedule."""

    kind: Literal["message", "prompt", "routine", "flow"] = Field(
        description="A message sends its exact words, like a reminder. A prompt has an AI agent act on its "
        "instructions. A routine has one look around, and act only if need be. A flow runs saved tool "
        "steps, with no model."
    )
    when: str = Field(description='A plain phrase, like "tomorrow at 9am" or "every Friday at 3pm".')
    instructions: str = Field(default="", description="The message's exact text, or the agent's instructions.")
    flow: str = Field(default="", description="A saved flow's name.")
    parameters: dict[str, JsonValue] = Field(default={}, description="The flow's.")
    only_when: str = Field(
        default="",
        description='A check at each time that costs nothing: "URL changes", "URL is down", "URL has new items", '
        '"#channel has new messages" or "price at URL is below 100". A message with no text posts what '
        "the check found.",
    )
    target: str = Field(default="me", description="One of: me, here, a #channel, or a mention just as they wrote it.")
    name: str = ""
    zone: str = Field(default="", description="Only if they named one.")
    test_first: bool = Field(default=False, description="Show them a preview, and ask before activating it.")


class ListScheduledJobs(Arguments):
    """List their schedules, the soonest first."""

    page: int = 1


class UpdateScheduledJob(Arguments):
    """Change a schedule. Give only what is to change."""

    job: str = Field(description="Its id or name.")
    when: str = Field(default="", description='A time alone, like "10am", keeps its days.')
    zone: str = ""
    instructions: str = ""
    target: str = ""
    name: str = ""
    only_when: str = ""
    status: Literal["active", "paused"] | None = None
    skip_next: bool = False


class RemoveScheduledJob(Arguments):
    """Cancel a schedule."""

    job: str = Field(description="Its id or name.")


def _gate(written: str) -> dict[str, object]:
    return {"gate": read_gate(written)} if written.strip() else {}


def show(
    connection: Connection, actor: Actor, to: Address, card: Card, approval: Approval | None, now: datetime
) -> None:
    if approval:
        approvals.add(connection, approval)
    deliveries.add(connection, [NewDelivery(None, actor.platform, actor.workspace, to, as_post(card), now)], now)


@dataclass
class Jobs:
    database: Database
    operations: Operations
    actor: Actor
    viewpoint: Viewpoint
    answer_at: Address
    clock: Callable[[], datetime]
    _changes: int = 0

    def tools(self) -> list[Tool]:
        return [
            Tool.of("schedule_job", ScheduleJob, self._schedule, Effect.ACTS),
            Tool.of("list_scheduled_jobs", ListScheduledJobs, self._list),
            Tool.of("update_scheduled_job", UpdateScheduledJob, self._update, Effect.ACTS),
            Tool.of("remove_scheduled_job", RemoveScheduledJob, self._remove, Effect.ACTS),
        ]

    async def _schedule(self, job: ScheduleJob) -> JsonValue:
        rule = self._read(job.zone, lambda viewpoint: read_phrase(job.when, viewpoint))
        clauses = Clauses(_gate(job.only_when), name=job.name or None, test_first=job.test_first)
        text = (
            f"{job.flow} {write_arguments(job.parameters)}".strip() if job.kind == Kind.FLOW.value else job.instructions
        )
        proposal = Proposal(Kind(job.kind), rule, text, [job.target.strip() or "me"], self.viewpoint.now, clauses)
        return await self._carry_out("Scheduled", lambda now: self.operations.create(self.actor, proposal, now))

    async def _update(self, job: UpdateScheduledJob) -> JsonValue:
        current, rule = await self._find(job.job, Act.PAUSE), None  # the operation checks the rest
        changes = any((job.when, job.zone, job.instructions, job.target, job.name, job.only_when))
        if job.skip_next:
            if changes or job.status == "paused":
                raise ToolError("Skip in a call of its own.")
            return await self._apply(Act.SKIP, job.job)
        if job.status and job.status != current.status.value:
            if changes:
                raise ToolError("Change its status in a call of its own.")
            return await self._apply(Act.PAUSE if job.status == "paused" else Act.RESUME, job.job)
        if not changes:
            raise ToolError(f"That changes nothing. It is {current.status}.")
        if phrase := f"{job.when} {job.zone}".strip():
            read = self._read("", lambda viewpoint: read_change(phrase, viewpoint, current.rule))
            if read.target or read.text:
                raise ToolError("`when` takes only a time.")
            rule = read.rule
        change = Change(rule, job.target.strip() or None, job.instructions or None)
        revision = Revision(
            self.viewpoint.now, change, Clauses(_gate(job.only_when), name=job.name or None), version=current.version
        )
        return await self._carry_out("Changed", lambda now: self.operations.edit(self.actor, current.id, revision, now))

    async def _remove(self, job: RemoveScheduledJob) -> JsonValue:
        return await self._apply(Act.CANCEL, job.job)

    async def _list(self, asked: ListScheduledJobs) -> JsonValue:
        page = await self.operations.views.page(self.actor, asked.page, _LISTED, ended=False)
        shown = [one.schedule for one in page.views if self._may_know(one)]
        listed: dict[str, JsonValue] = {"schedules": [self._described(one) for one in shown], "pages": page.pages}
        if hidden := len(page.views) - len(shown):
            listed["hidden"] = f"{hidden} more are private to other places. They can ask in a DM, or use `list`."
        return listed

    async def _apply(self, act: Act, reference: str) -> JsonValue:
        id = (await self._find(reference, act)).id

        async def apply(now: datetime) -> Schedule:
            return (await self.operations.apply(self.actor, act, id, now)).schedule

        return await self._carry_out("Resumed" if act is Act.RESUME else "", apply)

    async def _find(self, reference: str, act: Act) -> Schedule:
        view, _ = await self.operations.views.find(self.actor, reference.strip(" `"), act)
        if not view.readable:
            raise ToolError(f"{view.schedule.id} is private. They can use `{act} {view.schedule.id}` themselves.")
        return view.schedule

    async def _carry_out(self, news: str, operation: Callable[[datetime], Awaitable[Schedule]]) -> JsonValue:
        """The card is sent at once, so that the person sees what was really done whatever the model then says."""
        if self._changes >= _CHANGES:
            raise ToolError(f"One message can make {_CHANGES} changes, and no more.")
        now, approval = self.clock(), None
        try:
            schedule = await operation(now)
            card = schedule_card(await self.operations.views.in_full(View(schedule), now), now, news)
        except OnlyADraft as only:
            schedule, approval = only.draft.schedule, only.draft.to_approval(self.actor, now)
            card = draft_card(only.draft, approval.id, now)
        self._changes += 1
        card = for_reader(card, self.viewpoint)
        fit = self._may_know(View(schedule))
        to = self.answer_at if fit else Address(self.actor.id, is_person=True)
        await self.database.change(show, self.actor, to, card, approval, now)
        shown = "They have been shown a card" + ("." if fit else " in their DM.")
        if approval:
            return f"Nothing has changed yet: this is a draft. {shown} It takes effect when they press Confirm."
        return {"done": shown, "schedule": self._described(schedule) if fit else schedule.id}

    def _may_know(self, view: View) -> bool:
        return view.readable and privacy.fit_for_model(self.actor, view.schedule)

    def _read(self, zone: str, read: Callable[[Viewpoint], Reading | Question]) -> Reading:
        try:
            reading = read(replace(self.viewpoint, zone=find_zone(zone)) if zone else self.viewpoint)
        except ZoneNeeded:
            raise ToolError("Their time zone is not known. Ask them for it.") from None
        if isinstance(reading, Question):
            readings = " or ".join(choice.label for choice in reading.choices)
            raise ToolError(f"{reading.prompt} It could be {readings}. Ask them, unless they have already said.")
        return reading

    def _described(self, one: Schedule) -> JsonValue:
        rule, zone = one.sound_rule, self.viewpoint.zone or one.zone
        return {
            "id": one.id,
            "name": one.name,
            "kind": one.kind,
            "text": wording.shorten(one.text, 1_000),
            "only": write_gate(one.options.gate) if one.options.gate else None,
            "when": f"{rule.describe()} ({rule.zone_name})" if rule else None,
            "next": f"{one.next_slot.astimezone(zone):%a %Y-%m-%d %H:%M}" if one.next_slot else None,
            "to": ", ".join(map(called, one.targets)),
            "status": f"{one.status}. {one.reason}" if one.reason else one.status,
            "author": wording.author(one),
            "made": f"{one.created_at.astimezone(zone):%Y-%m-%d %H:%M}",
        }
