"""What falls due between a schedule's slots: a heads-up, and the end of a pause."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.cards import notices
from whenbot.cards.posts import heads_up_post
from whenbot.config.settings import Settings
from whenbot.engine import setbacks
from whenbot.schedules import pauses, rights
from whenbot.store import deliveries, runs, schedules, slots
from whenbot.store.deliveries import NewDelivery
from whenbot.store.records import Schedule
from whenbot.store.states import Kind, Outcome, RunStatus, Status, Trigger

_BATCH = 100
_TOO_NEAR = timedelta(seconds=30)


def ring(connection: Connection, settings: Settings, platform: str, now: datetime) -> None:
    for paused in slots.reached(connection, "resume_at", platform, now, _BATCH):
        if pauses.end_pause(connection, paused, now).status is Status.PAUSED:
            setbacks.notify(connection, settings, paused, notices.passed(paused), now)
    due = slots.reached(connection, "heads_up_at", platform, now, _BATCH)
    for schedule in due:
        if not rights.has_lost_ownership(schedule, settings.owners_on(platform)):
            _give_heads_up(connection, schedule, now)
    schedules.set_columns(connection, [one.id for one in due], heads_up_at=None)


def _give_heads_up(connection: Connection, of: Schedule, now: datetime) -> None:
    slot = of.next_slot or now
    latest = runs.before(connection, of.id, now, 4)
    # An edit arms it again.
    if any(one.trigger is Trigger.HEADS_UP and one.expires_at == slot for one in latest):
        return
    run = runs.new(of, of.heads_up_at, now, RunStatus.DELIVERING, slot)
    if not runs.add(connection, [run._replace(kind=Kind.MESSAGE, trigger=Trigger.HEADS_UP, gating=None)]):
        return
    last = next((one for one in latest if one.trigger is Trigger.SLOT), None)
    capped = last and last.outcome is Outcome.SKIPPED and last.started_at
    if capped or slot - now < _TOO_NEAR:
        why = "Its last run was stopped at a budget." if capped else "The post itself was due by then."
        runs.finish(connection, [run.id], Outcome.SKIPPED, why, now)
        return
    posts = [(to, heads_up_post(of, to, slot - now)) for to in of.targets]
    new = [NewDelivery(run.id, to.platform, of.workspace, to.address, post, now, slot) for to, post in posts]
    deliveries.add(connection, new, now)
