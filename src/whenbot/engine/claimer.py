"""Turns due slots into runs, and fixed messages into deliveries, a batch in each transaction."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import Connection

from whenbot.cards.posts import message_post, preview_post
from whenbot.config.settings import Settings
from whenbot.engine import alarms, lateness, misses, setbacks
from whenbot.platforms.posts import Address
from whenbot.schedules import rights
from whenbot.store import deliveries, runs, schedules, slots, turns
from whenbot.store.database import Database
from whenbot.store.deliveries import NewDelivery
from whenbot.store.records import Schedule
from whenbot.store.states import Kind, Outcome, RunStatus, Status
from whenbot.timing import Rule, format_instant

log = logging.getLogger(__name__)

BATCH = 500
# Messages are claimed this far ahead, so that a burst's rows are written before its first post is due.
# It must stay short: meanwhile a one-off counts as finished, so lists, `pause all` and checks of rights pass it by.
LEAD = timedelta(seconds=3)


@dataclass
class Claimer:
    database: Database
    settings: Settings
    platform: str

    async def step(self, now: datetime) -> datetime | None:
        claimed, again = await self.database.write(self._claim, now)
        if claimed:
            self.database.announce()
        return again

    def _claim(self, connection: Connection, now: datetime) -> tuple[bool, datetime | None]:
        _rewind(connection, now)
        claimed = self._start_queued_messages(connection, now)
        # Before the slots, since a pause may have ended with one due.
        if (alarm := slots.next_alarm(connection, self.platform)) and alarm <= now:
            alarms.ring(connection, self.settings, self.platform, now)
            claimed = True
        if due := slots.due(connection, self.platform, now, now + LEAD, BATCH):
            self._fire(connection, due, now)
            return True, now
        # Only once nothing is overdue, so that all of an outage's misses are in one notice.
        claimed |= misses.account(connection, self.settings, self.platform, now)
        earliest = slots.earliest_slot(connection, self.platform)
        earliest = earliest - LEAD if earliest and earliest - LEAD > now else earliest
        return claimed, min(filter(None, (earliest, alarm)), default=None)

    def _start_queued_messages(self, connection: Connection, now: datetime) -> bool:
        queued = turns.startable(connection, self.platform, turns.Pool.MESSAGES, BATCH, now)
        for run in queued:
            schedule = schedules.get(connection, run.schedule)
            posts = _posts(schedule, run.id, run.due_at, run.expires_at)
            if run.viewer:
                to, post = Address(run.viewer, is_person=True), preview_post(schedule, schedule.text)
                posts = [NewDelivery(run.id, run.platform, schedule.workspace, to, post, now)]
            deliveries.add(connection, posts, now)
            runs.set_columns(connection, [run.id], status=RunStatus.DELIVERING)
        return bool(queued)

    def _fire(self, connection: Connection, due: list[Schedule], now: datetime) -> None:
        @cache  # many schedules share a rule
        def settle(rule_json: str, kind: Kind, late_limit: int | None, oldest: datetime) -> lateness.Settlement:
            return lateness.settle(Rule.loads(rule_json), kind, late_limit, oldest, now)

        owners = self.settings.owners_on(self.platform)
        fired: list[runs.NewRun] = []
        posts: list[NewDelivery] = []
        next_slots: list[tuple[str, datetime | None]] = []
        missed: dict[str, str] = {}
        working: list[str] = []
        made_up: set[str] = set()
        for schedule in due:
            oldest = schedule.next_slot or now
            if rights.has_lost_ownership(schedule, owners) or not schedule.targets:
                reason = rights.NO_LONGER_OWNER if schedule.targets else "Its stored target is damaged."
                setbacks.halt(connection, self.settings, schedule, reason, now)
                continue
            try:
                settled = settle(schedule.rule_json, schedule.kind, schedule.late_limit, oldest)
            except Exception:
                log.exception("A rule cannot be read.", extra={"schedule": schedule.id})
                setbacks.halt(connection, self.settings, schedule, "I can't work out its next time.", now)
                continue
            next_slots.append((schedule.id, settled.next_slot))
            if settled.last_missed:
                fired.append(run := runs.new(schedule, oldest, now))
                missed[run.id] = _why_missed(schedule, oldest, settled.last_missed, now)
                # A gate's next check sees whatever the missed ones would have.
                made_up |= {run.id} if settled.next_slot and schedule.options.gate else set()
            if settled.run and not schedule.uses_tools:
                fired.append(run := runs.new(schedule, settled.run, now, RunStatus.DELIVERING, settled.expires_at))
                posts += _posts(schedule, run.id, settled.run, settled.expires_at)
            elif settled.run:
                working.append(schedule.id)
                fired.append(runs.new(schedule, settled.run, now, expires_at=settled.expires_at))
        # One that runs for longer than its period must not build up a queue of paid turns.
        if working and (waiting := turns.unbegun_slots(connection, self.platform, working)):
            runs.finish(connection, waiting, Outcome.SKIPPED, "Its next time came before it could start.", now)
        added = runs.add(connection, fired)
        deliveries.add(connection, [post for post in posts if post.run_id in added], now)
        slots.advance(connection, next_slots)
        misses.record(connection, missed, missed.keys() - made_up, now)


def _posts(of: Schedule, run_id: str, due_at: datetime, expires_at: datetime | None) -> list[NewDelivery]:
    rest = due_at, expires_at, bool(of.causes_told), None, of.extras.replaces or None
    return [
        NewDelivery(run_id, to.platform, of.workspace, to.address, message_post(of, to), *rest) for to in of.targets
    ]


def _rewind(connection: Connection, now: datetime) -> None:
    """A clock that jumped ahead and was put right has left schedules waiting for a slot that is too far off."""
    if future := runs.from_the_future(connection, now):
        log.warning("The clock has been set back, so the schedules that ran meanwhile go back with it.")
        for one in schedules.get_many(connection, list({run.schedule for run in future if run.slot})):
            rule = one.sound_rule
            if one.status in (Status.ACTIVE, Status.FINISHED) and rule and (slot := rule.next_after(now)):
                schedules.set_columns(connection, [one.id], next_slot=slot, status=Status.ACTIVE)


def _why_missed(schedule: Schedule, first: datetime, last: datetime, now: datetime) -> str:
    span = f", or for any later time up to {format_instant(last, schedule.rule.zone, now)}" if last > first else ""
    return f"Whenbot was not running or not connected, so nothing was sent then{span}."
