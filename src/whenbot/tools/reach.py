"""All that one run may touch. It is fixed before the model is asked anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo

from whenbot.schedules import shaping
from whenbot.schedules.circles import Circle
from whenbot.store.options import Options
from whenbot.store.records import Place, Schedule


@dataclass(frozen=True)
class Reach:
    platform: str
    workspace: str
    author: str
    zone: tzinfo
    now: datetime
    options: Options
    circle: Circle
    hosts: tuple[str, ...]  # that the owner named
    sources: tuple[Place, ...]  # just vetted, so the author can read them
    look_back: timedelta  # in a source that has not been read before
    last_read: Mapping[str, datetime] = field(default_factory=dict)
    recipients: tuple[Place, ...] = ()
    schedule_id: str = ""
    unattended: bool = False
    thinks: bool = True  # a model takes part
    link: str = ""  # to the message that began a conversation's run

    @staticmethod
    def of(schedule: Schedule, last_read: Mapping[str, datetime], now: datetime) -> "Reach":
        recipients = tuple(one for one in schedule.recipients if one.id not in schedule.declined)
        return Reach(
            schedule.platform,
            schedule.workspace,
            schedule.author,
            schedule.zone,
            now,
            schedule.options,
            Circle.around(schedule),
            shaping.hosts_of(schedule),
            schedule.sources,
            _one_period(schedule, now),
            last_read,
            recipients,
            schedule.id,
            unattended=True,
            thinks=schedule.kind.uses_a_model,
        )

    def since(self, source: Place) -> datetime:
        return self.last_read.get(source.id, self.now - self.look_back)


def called(place: Place) -> str:
    return f"{'@' if place.is_person else '#'}{place.name or place.id.lstrip('#')}"


def find(places: tuple[Place, ...], written: str) -> Place | None:
    """By name, id or mention. A name that two of them share finds neither."""
    wanted = written.strip().strip("<>").lstrip("#@").partition("|")[0].casefold()
    by_id = [one for one in places if one.id.lstrip("#").casefold() == wanted]
    found = by_id or [one for one in places if one.name.casefold() == wanted]
    found = found if len(found) < 2 else [one for one in found if called(one)[0] == written.strip()[0]]
    return found[0] if len(found) == 1 else None


def listing(places: tuple[Place, ...]) -> str:
    names = [called(one) for one in places]
    return ", ".join(
        name if names.count(name) == 1 else f"{one.id} ({name})" for one, name in zip(places, names, strict=True)
    )


def _one_period(schedule: Schedule, now: datetime) -> timedelta:
    """Within reason."""
    slots = schedule.rule.upcoming(now, 2)
    period = slots[1] - slots[0] if len(slots) == 2 else timedelta(days=7)
    return min(max(period, timedelta(days=1)), timedelta(days=31))
