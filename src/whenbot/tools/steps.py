"""Takes steps: a model's calls, context and routes alike, under the same approvals and guards."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from whenbot.config.errors import BadInput, NotAllowed
from whenbot.config.secrecy import Secrets
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules.decisions import Decision
from whenbot.store.options import Step
from whenbot.tools.journal import Entry, Journal, State
from whenbot.tools.tool import Effect, Tool, ToolError

T = TypeVar("T")

APPROVALS = 20  # that one run may ask for
_SHOWN_ARGUMENTS = 12_000  # characters that an owner can be expected to read
_REFUSALS = {
    Decision.DENY: "The owner denied this, so it was not done. Go on without it, and say so.",
    None: "Nobody approved this in time, so it was not done. Go on without it, and say so.",
}
_INTERRUPTED = "Whenbot was interrupted during this, so it may or may not have happened. It has not been repeated."


class NeedsApproval(Exception):
    """The run must wait. Taking the same steps again, once there are decisions, goes on from here."""

    def __init__(self, asked: Mapping[str, Step | str]) -> None:
        self.asked = asked  # an action, or a result to post


@dataclass
class Steps:
    tools: Mapping[str, Tool]
    secrets: Secrets
    journal: Journal = field(default_factory=Journal)
    keep: Callable[[], Awaitable[None]] | None = None  # stores the journal; without it, nothing may act
    allowed: Collection[str] = ()  # the tools that act without approval
    decisions: Mapping[str, Decision | None] = field(default_factory=dict)  # by key; None if time ran out
    preview: bool = False
    most_actions: int | None = None  # of those that an owner did not write

    async def take(self, steps: Mapping[str, Step], agreed: bool = False, together: bool = False) -> list[Entry]:
        """Each once, whatever becomes of the process. `agreed`: an owner wrote these very steps.

        Steps that change something are taken in order, unless `together`.
        """
        if not agreed and self.most_actions is not None:
            self._hold_to_cap(steps, self.most_actions)
        if not agreed and (asked := {key: step for key, step in steps.items() if self._must_ask(key, step)}):
            raise NeedsApproval(asked)
        if len(steps) == 1 or not (together or all(self._effect(step) is Effect.READS for step in steps.values())):
            return [await self._take(key, step) for key, step in steps.items()]
        return await all_of([self._take(key, step) for key, step in steps.items()])

    def _effect(self, step: Step) -> Effect:
        return self.tools[step.tool].effect if step.tool in self.tools else Effect.READS

    def _hold_to_cap(self, steps: Mapping[str, Step], most: int) -> None:
        """What was denied or failed counts too, or a model could go on asking."""
        counted = self.journal.counted
        for key, step in steps.items():
            if self._effect(step) in (Effect.ACTS, Effect.SENDS) and key not in {*counted, *self.journal.entries}:
                if len(counted) < most:
                    counted.add(key)
                else:
                    why = "This run has taken all the actions that it may, so this was not done."
                    self.journal.entries[key] = Entry(step=step, state=State.SKIPPED, result=why)

    def _must_ask(self, key: str, step: Step) -> bool:
        entries = self.journal.entries
        if self._effect(step) is not Effect.ACTS or step.tool in self.allowed or self.preview or key in entries:
            return False
        entries[key] = entry = Entry(step=step, state=State.ASKED)
        if len(self.decisions) + sum(one.state is State.ASKED for one in entries.values()) > APPROVALS:
            entry.state, entry.result = State.SKIPPED, f"A run can ask for {APPROVALS} approvals, so this was not done."
        elif len(step.model_dump_json()) > _SHOWN_ARGUMENTS:
            entry.state, entry.result = State.SKIPPED, "The arguments are too long to be shown for approval."
        return entry.state is State.ASKED

    async def _take(self, key: str, step: Step) -> Entry:
        earlier, effect = self.journal.entries.get(key), self._effect(step)
        if earlier and earlier.state not in (State.ASKED, State.BEGUN):
            return earlier
        if earlier and earlier.state is State.BEGUN:
            entry, self.journal.acted = Entry(step=step, state=State.FAILED, result=_INTERRUPTED), True
        elif earlier and (decision := self.decisions.get(key)) is not Decision.APPROVE:
            entry = Entry(step=step, state=State.SKIPPED, result=_REFUSALS[decision])
        elif self.preview and effect in (Effect.KEEPS, Effect.ACTS):
            entry = Entry(step=step, state=State.SKIPPED, result="This is a preview. Go on as if that had been done.")
        elif effect is Effect.ACTS and self.keep:
            self.journal.entries[key] = Entry(step=step, state=State.BEGUN)
            await self.keep()
            self.journal.entries[key] = entry = await self._call(step)
            self.journal.acted |= entry.state is State.DONE or entry.transient
            await self.keep()
        elif effect is Effect.ACTS:
            raise NotAllowed(f"{step.tool} cannot be used here.")
        else:
            entry = await self._call(step)
        self.journal.entries[key] = entry
        return entry

    async def _call(self, step: Step) -> Entry:
        transient = False
        try:
            if step.tool not in self.tools:
                raise BadInput(f"There is no tool called {step.tool[:64]}. There are: {', '.join(self.tools)}.")
            if "INVALID_JSON" in step.arguments:  # how the model library passes on what it could not read
                raise BadInput("The arguments were not valid JSON, or were cut off. Keep them shorter.")
            state, result = State.DONE, await self.tools[step.tool].call(step.arguments)
        except (BadInput, NotAllowed) as error:
            state, result = State.FAILED, str(error)
            transient = isinstance(error, ToolError) and error.transient
        except PlatformError as error:
            # An outage is worth another attempt, where a guess with nothing read is not.
            if error.fault is not Fault.TARGET:
                raise
            state, result = State.FAILED, str(error)
        return Entry(step=step, state=state, result=self.secrets.hidden_in(result), transient=transient)


async def all_of(work: list[Awaitable[T]]) -> list[T]:
    """Like `gather`, but the first error stops the rest, which would otherwise go on spending."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
