"""The ways that a schedule stops and starts again, each within one transaction. Rights are checked before."""

from datetime import date, datetime, time, timedelta

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.schedules import privacy, rights, room, routines, trail, waiting
from whenbot.schedules.actors import Actor
from whenbot.store import deliveries, facts, runs, schedules, slots
from whenbot.store.records import Schedule
from whenbot.store.states import LIVE, Deed, Outcome, Status
from whenbot.timing import format_instant

PASSED = "Its time passed while it was paused."
_TICK = timedelta(microseconds=1)


def pause(
    connection: Connection, by: Actor | None, id: str, now: datetime, reason: str = "", until: datetime | None = None
) -> Schedule:
    """`by` is None for Whenbot itself, which gives a reason."""
    current = waiting.unclaimed(connection, id)
    if current.status is Status.PAUSED:
        if until and current.reason:
            raise BadInput(f"{id} is already paused. {current.reason} So it can only be resumed by hand.")
        if until == current.resume_at:
            return current
    elif not waiting.drop_slots(connection, id, reason or "It was paused.", now) and current.status not in LIVE:
        if runs.live(connection, id):
            raise BadInput(f"Its last run has already begun. `cancel {id}` stops whatever has not gone out.")
        raise waiting.ended(current)
    detail = f"until {format_instant(until, current.zone, now)}" if until else reason
    trail.note(connection, by, Deed.PAUSED, current, now, detail)
    return _stop(connection, current, Status.PAUSED, reason, now, paused_at=current.paused_at or now, resume_at=until)


def cancel(connection: Connection, by: Actor, id: str, now: datetime) -> Schedule:
    current = waiting.unclaimed(connection, id)
    live = [run.id for run in runs.live(connection, id)]
    if current.status is Status.CANCELLED:
        return current
    if current.status is Status.FINISHED and not live:
        raise waiting.ended(current)
    begun = [id for id in live if not deliveries.withdraw(connection, id)]
    runs.finish(connection, begun, Outcome.CANCELLED, "It was cancelled in mid-send, and may have been posted.", now)
    runs.finish(connection, live, Outcome.CANCELLED, "The schedule was cancelled.", now)
    deliveries.cancel(connection, begun, now)
    trail.note(connection, by, Deed.CANCELLED, current, now)
    # Whoever stops what is sent to them has the last word.
    stopped = rights.receives(by, current) and not rights.is_author(by, current)
    declined = (*current.declined, by.id) if stopped and by.id not in current.declined else current.declined
    return _stop(connection, current, Status.CANCELLED, "", now, declined=declined)


def resume(connection: Connection, by: Actor, checked: Schedule, now: datetime) -> Schedule:
    facts.set_facts(connection, [checked], checked)
    current = schedules.get(connection, checked.id)
    if current.status not in LIVE:
        raise waiting.ended(current)
    if current.status is Status.ACTIVE:
        return current
    # Resuming is agreement only to what the owner was shown as the reason for the pause.
    if (exposure := privacy.exposure(current)) and current.reason.startswith(exposure):
        current = privacy.with_exposure_agreed(current)
    if resumed := _start(connection, by, current, now, now):
        return resumed
    raise BadInput(
        f"{PASSED} Send it now with `run {current.id}`, "
        f"or give it a new time with `edit {current.id} tomorrow at 9am` and resume it."
    )


def end_pause(connection: Connection, paused: Schedule, now: datetime) -> Schedule:
    """At the time that was set. With no slot left, it stays paused."""
    if paused.status is not Status.PAUSED:
        return schedules.save(connection, paused.but(paused_at=None, resume_at=None))
    after = (paused.resume_at or now) - _TICK
    if paused.sound_rule and (resumed := _start(connection, None, paused.but(checked_at=None), after, now)):
        return resumed
    return schedules.save(connection, paused.but(resume_at=None, reason=PASSED))


def skip(connection: Connection, by: Actor, id: str, now: datetime) -> Schedule:
    current = waiting.unclaimed(connection, id)
    if current.status is Status.PAUSED:
        raise BadInput(f"{id} is paused, so it has no next time to skip.")
    if (slot := current.next_slot) is None:
        raise waiting.ended(current)
    slot = routines.first_active(current, slot)
    runs.record(connection, current, slot, Outcome.SKIPPED, f"{by.name or 'The operator'} chose to skip it.", now)
    waiting.drop_heads_up(connection, id, "What it was about was skipped.", now)
    trail.note(connection, by, Deed.SKIPPED, current, now, format_instant(slot, current.zone, now))
    slots.advance(connection, [(id, current.rule.next_after(slot))])
    schedules.set_columns(connection, [id], changed_at=now)
    return schedules.get(connection, id)


def carry_skips(connection: Connection, before: Schedule, edited: Schedule, now: datetime) -> datetime | None:
    """Gives the edited rule's next slot. A skip stays with its day, if there is one slot on that day either way."""
    skipped, slot = runs.skipped_ahead(connection, before.id, now), edited.next_slot
    runs.unskip(connection, before.id, now)
    days = {_only_day(before, one) for one in skipped if edited.rule.repeats} - {None}
    while slot and edited.rule.repeats and (slot in skipped or _only_day(edited, slot) in days):
        runs.record(connection, edited, slot, Outcome.SKIPPED, "It was skipped before its time was changed.", now)
        slot = edited.rule.next_after(slot)
    return slot


def _only_day(of: Schedule, slot: datetime) -> date | None:
    day = slot.astimezone(of.zone).date()
    slots = of.rule.upcoming(datetime.combine(day, time.min, of.zone) - _TICK, 2)
    return day if [one for one in slots if one.astimezone(of.zone).date() == day] == [slot] else None


def undo(connection: Connection, by: Actor, checked: Schedule, now: datetime) -> Schedule:
    """Takes back a cancel, or else the latest skip that is still to come."""
    facts.set_facts(connection, [checked], checked)
    current = waiting.unclaimed(connection, checked.id)
    skipped = runs.skipped_ahead(connection, current.id, now)
    if current.status is Status.CANCELLED:
        if all(target.id in current.declined for target in current.targets):
            raise BadInput(f"{current.targets[0].name or 'Its recipient'} pressed Stop, so it stays cancelled.")
        slot = current.rule.next_after(max([now, *skipped]))
    elif skipped:
        runs.unskip(connection, current.id, (slot := skipped[-1]) - _TICK)
    else:
        raise BadInput(f"{current.id} is not cancelled and has no time skipped, so there is nothing to undo.")
    if current.status not in LIVE:
        room.check_quota(connection, by)
        room.check_names(connection, [current] if current.name else [])
    trail.note(connection, by, Deed.RESTORED, current, now)
    if current.paused_at or slot is None:
        reason = current.reason if slot else "Its time passed while it was cancelled."
        changes = {"status": Status.PAUSED, "paused_at": current.paused_at or now, "reason": reason}
        return schedules.save(connection, current.but(changed_at=now, **changes))
    return schedules.save(connection, current.but(status=Status.ACTIVE, next_slot=slot, changed_at=now))


def _start(
    connection: Connection, by: Actor | None, paused: Schedule, after: datetime, now: datetime
) -> Schedule | None:
    rule, since = paused.rule, paused.paused_at
    if (next_slot := rule.next_after(max([after, *runs.skipped_ahead(connection, paused.id, after)]))) is None:
        return None
    if since and (first := rule.next_after(since)) and first <= after:
        start, end = (format_instant(at.replace(second=0), rule.zone, now) for at in (since, after + _TICK))
        runs.record(connection, paused, first, Outcome.SKIPPED, f"It was paused from {start} to {end}.", now)
    trail.note(connection, by, Deed.RESUMED, paused, now)
    fresh = {"reason": "", "failures": 0, "causes_told": (), "changed_at": now, "paused_at": None, "resume_at": None}
    return schedules.save(connection, paused.but(status=Status.ACTIVE, next_slot=next_slot, **fresh))


def _stop(
    connection: Connection, current: Schedule, status: Status, reason: str, now: datetime, **more: object
) -> Schedule:
    if current.next_slot and current.next_slot <= now:
        runs.record(connection, current, current.next_slot, Outcome.CANCELLED, reason or f"It was {status}.", now)
    stopped = {"status": status, "next_slot": None, "reason": reason, "changed_at": now, **more}
    schedules.set_columns(connection, [current.id], **stopped)
    return current.but(**stopped)
