"""A routine's heartbeat: sense, plan, act. What it may do in each phase, and how much, is held by code."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from pydantic import Field

from whenbot.agents.spending import TurnFailed
from whenbot.agents.thinking import Thinker
from whenbot.store.options import Step
from whenbot.store.states import Phase, Priority
from whenbot.tools.journal import Plan
from whenbot.tools.tool import Arguments, Effect, Tool

PROTOCOL = """\
This is a routine: a heartbeat in three phases.
1. Sense. Look at how things stand, and search your memory. Your tools can only read.
2. Plan. Call submit_plan with what needs attention, the most important first: at most {actions} alerts and actions in \
all. If nothing does, submit an empty plan, and nothing is posted.
3. Act. If you planned actions, you get the tools for them. Take them, and reply with a short account.
The owner's instruction follows. Where it differs from this, it comes first."""
_STANDING = "\nYou have already raised these alerts, so do not raise them again. List any that are over as resolved:\n"
_NUDGES = 2
_NAMED = 20  # of those that are over the cap


class Item(Arguments):
    title: str = Field(min_length=1, max_length=300, description="One line.")
    priority: Priority
    detail: str = Field(default="", max_length=1_500)


class Alert(Item):
    key: str = Field(
        min_length=1,
        max_length=80,
        description='Names the matter, and stays the same for as long as it lasts, like "disk-full-db1".',
    )


class SubmitPlan(Arguments):
    """End your sensing, and say what needs attention."""

    alerts: list[Alert] = Field(default=[], description="What people should be told. Each is posted as you write it.")
    actions: list[Item] = Field(default=[], description="What you will do yourself, with tools.")
    resolved: list[str] = Field(default=[], description="The keys of earlier alerts that are over.")
    note: str = Field(default="", description="Anything to remember for your next run.")


def protocol(actions: int, standing: Mapping[str, str]) -> str:
    alerts = "\n".join(f"- {key}: {title}" for key, title in standing.items())
    return PROTOCOL.format(actions=actions) + (alerts and _STANDING + alerts)


@dataclass
class Heartbeat:
    thinker: Thinker
    most: int  # alerts and actions
    standing: Mapping[str, str]
    enter: Callable[[Phase], Awaitable[None]]

    def __post_init__(self) -> None:
        self._steps, self._tools = self.thinker.steps, self.thinker.steps.tools

    async def beat(self) -> str:
        """What to post. Empty if there is nothing."""
        journal = self._steps.journal
        plan = journal.plan or await self._sense_and_plan()
        self._steps.tools, self._steps.most_actions = self._tools, self.most - len(plan.raised)
        if plan.note:
            await self._steps.take({"plan.note": Step(tool="save_to_memory", arguments={"text": plan.note})})
        report = ""
        if plan.acts:
            await self.enter(Phase.ACTING)
            report = await self.thinker.reply()
        left = f"A run can do {self.most}, so these were left: {'; '.join(plan.left_out)}" if plan.left_out else ""
        text = "\n\n".join(filter(None, [plan.alerts, report, left]))
        if not text and journal.quiet is None:
            journal.quiet = "There was nothing new to do."
        return text

    async def _sense_and_plan(self) -> Plan:
        journal, submit = self._steps.journal, {"submit_plan": Tool.of("submit_plan", SubmitPlan, self._submit)}
        await self.enter(Phase.SENSING)
        # Commitments turn up while it looks around, and most runs never act.
        sensing = {name: one for name, one in self._tools.items() if one.effect is Effect.READS or name == "note_task"}
        self._steps.tools = sensing | submit
        await self.thinker.reply(until=lambda: journal.plan is not None)
        for _ in range(_NUDGES):
            if journal.plan is None and journal.quiet is None:
                await self.enter(Phase.PLANNING)
                self._steps.tools = submit
                self.thinker.go_on("Now call submit_plan.")
                await self.thinker.reply(until=lambda: journal.plan is not None)
        if journal.plan is None and journal.quiet is None:
            raise TurnFailed("The model made no plan. A routine needs a model that is good at calling tools.")
        return journal.plan or Plan()

    async def _submit(self, asked: SubmitPlan) -> str:
        if self._steps.journal.plan is not None:
            return "You already have a plan."
        over = {_plain(key) for key in asked.resolved} - {_plain(one.key) for one in asked.alerts}
        known = {word for key, title in self.standing.items() if key not in over for word in (key, _plain(title))}
        fresh: list[Item] = []
        for alert in asked.alerts:
            if known.isdisjoint(names := {_plain(alert.key), _plain(alert.title)}):
                fresh.append(alert)
                known |= names
        ranked = sorted(fresh + asked.actions, key=lambda one: list(Priority).index(one.priority))
        alerts = [one for one in ranked[: self.most] if isinstance(one, Alert)]
        actions = [one for one in ranked[: self.most] if not isinstance(one, Alert)]
        self._steps.journal.plan = Plan(
            alerts="\n".join(f"- **{one.priority.title()}:** {one.title} {one.detail}".rstrip() for one in alerts),
            raised={_plain(one.key): one.title for one in alerts},
            over=over,
            acts=bool(actions),
            left_out=[one.title for one in ranked[self.most :][:_NAMED]],
            note=asked.note.strip(),
        )
        steps = "".join(f"\n{number}. {one.title}" for number, one in enumerate(actions, 1))
        return f"Your alerts will be posted, so leave them out of your reply. Now do these, and nothing else:{steps}"


def _plain(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.casefold().replace("_", " "))) or name
