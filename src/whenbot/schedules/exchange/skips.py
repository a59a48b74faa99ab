"""The next times that someone chose to skip, as a row carries them to a schedule that it adds."""

from collections.abc import Iterable
from datetime import datetime

from whenbot.config.errors import BadInput
from whenbot.schedules import routines
from whenbot.schedules.exchange.times import Times, write_instant
from whenbot.store.records import Schedule


def write_skips(slots: Iterable[datetime], zone: str) -> str:
    return "; ".join(write_instant(slot, zone) for slot in slots)


def with_skips(new: Schedule, cell: str, times: Times, now: datetime) -> tuple[Schedule, list[datetime]]:
    """And those of its skipped slots that are still to come."""
    rule = new.rule
    written = {times.instant(one.strip(), rule.zone_name) for one in cell.split(";") if one.strip()}
    skipped, slot = sorted(at for at in written if at > now), rule.next_after(now)
    for at in skipped:
        if not slot or at not in (slot, routines.first_active(new, slot)):
            raise BadInput(
                f"{write_instant(at, rule.zone_name)} is not its next time, so it can't be under “skipped”. "
                "To leave out a later day, add to its “when” something like “except Dec 25”."
            )
        slot = rule.next_after(at)
    if new.next_slot and not slot:
        raise BadInput("Every time that it has left is under “skipped”. Remove one, or the row.")
    return new.but(next_slot=new.next_slot and slot), skipped
