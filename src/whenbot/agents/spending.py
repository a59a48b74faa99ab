"""Holds a run to its caps: each request's greatest cost is reserved in the database before it is sent."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.cards.wording import dollars
from whenbot.config.definitions import AgentLimits, Price
from whenbot.config.errors import WhenbotError
from whenbot.config.settings import Settings
from whenbot.schedules import budgets
from whenbot.store import charges
from whenbot.store.charges import Settlement, Standing
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.store.records import Charge

# Where a model's price is not known. It is that of a good hosted model, so that the caps still bite.
ASSUMED_PRICE = Price(input=3, output=15)
_SHORTEST_REPLY = 1_000  # tokens; with less left than this, a request is not worth sending
_OPEN_FOR = timedelta(minutes=10)  # the providers' own limit on a request
_LOOK_AGAIN = 0.2  # seconds, while others' reservations fill a budget


class TurnFailed(WhenbotError):
    """The model gave no result."""

    def __init__(self, message: str, transient: bool = False, billed: bool = True) -> None:
        super().__init__(message)
        self.transient = transient
        self.billed = billed  # or may have been


class RunCapReached(TurnFailed):
    """It holds for the run's sub-agents too."""


class CapReached(WhenbotError):
    """A day's or a month's. Nothing is wrong with the schedule, which runs again when the period is over."""

    def __init__(self, message: str, key: str, until: datetime) -> None:
        super().__init__(message)
        self.key = key  # differs for each budget, amount and period
        self.until = until


@dataclass
class Meter:
    database: Database
    settings: Settings
    clock: Callable[[], datetime]
    run_id: str
    limits: AgentLimits = field(default_factory=AgentLimits)
    schedule_id: str = ""
    monthly_cap: float = 0
    for_members: bool = False
    _unsettled: dict[str, Settlement] = field(default_factory=dict)

    async def reserve(self, price: Price | None, input_tokens: int, reply_tokens: int, extra: float) -> Charge:
        """Its `output_tokens` are as many as the reply may have. Unless it is settled, it counts in full."""
        while True:
            settled = self.take_settlements()
            try:
                outcome = await self.database.write(self._reserve, settled, price, input_tokens, reply_tokens, extra)
            except BaseException:
                self._unsettled |= {one.charge_id: one for one in settled}
                raise
            if isinstance(outcome, Charge):
                return outcome
            if outcome:
                raise outcome
            await asyncio.sleep(_LOOK_AGAIN)

    def settle(self, reserved: Charge, input_tokens: int, output_tokens: int, cost: float) -> None:
        """It is stored with the run's next write, which spares a transaction for each request."""
        self._unsettled[reserved.id] = Settlement(reserved.id, input_tokens, output_tokens, cost)

    def take_settlements(self) -> list[Settlement]:
        settled, self._unsettled = list(self._unsettled.values()), {}
        return settled

    def _reserve(
        self,
        connection: Connection,
        settled: list[Settlement],
        price: Price | None,
        input_tokens: int,
        reply_tokens: int,
        extra: float,
    ) -> Charge | WhenbotError | None:
        """None if there may be room once others' requests are answered. An error is returned, so as to commit."""
        charges.settle(connection, settled)
        now, rate = self.clock(), price or ASSUMED_PRICE

        def cost(reply: float) -> float:
            return extra + (input_tokens * rate.input + reply * rate.output) / 1e6

        of_run = charges.of_run(connection, self.run_id, now)
        if of_run.tokens + input_tokens > self.limits.tokens:
            return RunCapReached(f"The run reached its limit of {self.limits.tokens:,} tokens.")
        for standing, cap, reached in self._budgets(connection, of_run, now):
            left = cap - standing.spent
            if cost(min(reply_tokens, _SHORTEST_REPLY)) > left or cap == 0:
                return reached
            if cost(reply_tokens) > left - standing.reserved:
                if standing.reserved:
                    return None
                reply_tokens = int((left - cost(0)) * 1e6 / rate.output)
        reserved = Charge(
            id=new_id(),
            run_id=self.run_id,
            schedule_id=self.schedule_id,
            for_members=self.for_members,
            at=now,
            open_until=now + _OPEN_FOR,
            input_tokens=input_tokens,
            output_tokens=reply_tokens,
            dollars=cost(reply_tokens),
            assumed=price is None,
        )
        charges.add(connection, reserved)
        return reserved

    def _budgets(
        self, connection: Connection, of_run: Standing, now: datetime
    ) -> list[tuple[Standing, float, WhenbotError]]:
        caps = self.settings.definitions.limits
        cap = caps.run if self.limits.run is None else self.limits.run
        reason = f"The run reached its limit of {dollars(cap)}. Ask for less, or raise `run` in whenbot.toml."
        found: list[tuple[Standing, float, WhenbotError]] = [(of_run, cap, RunCapReached(reason))]
        if id := self.schedule_id:
            (start, end), cap = budgets.month_of(self.settings, now), self.monthly_cap
            reason = f"Too little is left of its budget of {dollars(cap)} for {start:%B}. It runs again on {end:%B} 1."
            reached = CapReached(f"{reason} To raise it: `edit {id} budget {dollars(cap * 2)}`.", f"{id}:{cap}", end)
            found.insert(0, (charges.of_schedule(connection, id, start, now), cap, reached))
        (start, end), cap = budgets.day_of(self.settings, now), caps.members_day if self.for_members else caps.day
        key = "members_day" if self.for_members else "day"
        reason = f"Today's model budget of {dollars(cap)} has too little left, until midnight. "
        reason += f"It is `{key}` in whenbot.toml."
        today = charges.of_day(connection, self.for_members, start, now)
        return [(today, cap, CapReached(reason, f"{key}:{cap}", end)), *found]
