"""What happens when a schedule cannot go on, or a run fails: its author is always told, and only once."""

import logging
import zlib
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.cards import notices
from whenbot.config.settings import Settings
from whenbot.platforms.posts import Post
from whenbot.schedules import pauses, rights, trail
from whenbot.schedules.actors import whom_to_tell
from whenbot.store import deliveries, runs, schedules, turns
from whenbot.store.deliveries import NewDelivery
from whenbot.store.records import Run, Schedule
from whenbot.store.remarks import Talk
from whenbot.store.states import Deed, Outcome, Status, Trigger

log = logging.getLogger(__name__)

FAILURES_BEFORE_PAUSE = 5
_TOLD_ALIKE = 3


def halt(connection: Connection, settings: Settings, schedule: Schedule, reason: str, now: datetime) -> None:
    """Pauses a schedule until a person resumes it, with the reason."""
    log.warning("Paused a schedule. `whenbot show` gives the reason.", extra={"schedule": schedule.id})
    pauses.pause(connection, None, schedule.id, now, reason)
    alike = schedules.paused_alike(connection, schedule, reason, now - timedelta(hours=1), _TOLD_ALIKE + 1)
    orphaned = reason in (rights.AUTHOR_LEFT, rights.AUTHOR_BLOCKED)
    if alike > _TOLD_ALIKE or (orphaned and all(target.is_person for target in schedule.targets)):
        return
    if alike == _TOLD_ALIKE:
        reason += " For an hour I won't write about others that pause for this reason; `list` shows them."
    if orphaned:
        notify(connection, settings, schedule.but(author=""), notices.orphaned(schedule, reason), now)
    else:
        notify(connection, settings, schedule, notices.paused(schedule, reason), now)


def fail(
    connection: Connection, settings: Settings, run_id: str, outcome: Outcome, reason: str, halts: bool, now: datetime
) -> None:
    """Ends a run. `halts`: later runs would fail in the same way until a person does something."""
    runs.finish(connection, [run_id], outcome, reason, now)
    run = runs.get(connection, run_id)
    # Not the reason, which may quote a person, a page or a model.
    log.warning("A run failed.", extra={"schedule": run.schedule_id, "run": run_id, "outcome": outcome})
    # One person's run is in the summary, and a preview says nothing of the schedule's health.
    if run.parent_id:
        return
    if run.trigger is Trigger.CONVERSATION:
        _apologise(connection, run, reason, now)
        return
    schedule = schedules.get(connection, run.schedule)
    if run.viewer:
        notify(connection, settings, schedule.but(author=run.viewer), notices.no_preview(schedule, reason), now)
        return
    failures, cause = schedule.failures + 1, f"{zlib.crc32(reason.encode()):x}"
    schedules.set_columns(connection, [schedule.id], failures=failures, causes_told=(*{*schedule.causes_told, cause},))
    once_only = run.trigger is Trigger.RUN_NOW or schedule.status is Status.FINISHED or (run.acted and run.findings)
    # A check costs nothing, and a site that is down for a while is when its watcher is most wanted.
    worn_out = (
        failures >= FAILURES_BEFORE_PAUSE
        and turns.failed_at_work(connection, schedule.id, failures) >= FAILURES_BEFORE_PAUSE
    )
    if schedule.status is Status.ACTIVE and (halts or worn_out):
        why = reason if halts else f"It has failed {failures} times in a row. {reason}"
        halt(connection, settings, schedule, why, now)
    elif cause not in schedule.causes_told or once_only:
        trail.note(connection, None, Deed.FAILED, schedule, now)
        notify(connection, settings, schedule, notices.failed(schedule, reason, run), now)


def recover(connection: Connection, settings: Settings, run_id: str, now: datetime) -> None:
    """A run of a schedule that had been failing has been delivered."""
    schedule = schedules.get(connection, runs.get(connection, run_id).schedule)
    schedules.set_columns(connection, [schedule.id], failures=0, causes_told=())
    if schedule.failures and schedule.status is Status.ACTIVE:
        notify(connection, settings, schedule, notices.recovered(schedule), now)


def notify(connection: Connection, settings: Settings, about: Schedule, notice: Post, now: datetime) -> str | None:
    """The notice's id, if there is anyone to send it to."""
    if (person := whom_to_tell(settings, about)) is None:
        log.warning("There is nobody to tell about a schedule. Set WHENBOT_OWNERS.", extra={"schedule": about.id})
        return None
    return deliveries.tell(connection, about.platform, about.workspace, person, notice, now)


def _apologise(connection: Connection, run: Run, reason: str, now: datetime) -> None:
    """Where they asked; or by DM, if it is the answer that could not be posted there."""
    talk = Talk.of(run)
    if run.result:
        notice = notices.answer_undelivered(run.result, reason)
        deliveries.tell(connection, run.platform, talk.workspace, run.person or "", notice, now)
    else:
        post = notices.no_answer(reason, talk.message if talk.in_public else "")
        deliveries.add(connection, [NewDelivery(None, run.platform, talk.workspace, talk.answer_at, post, now)], now)
