"""Which notes and earlier results a run may draw on, so that nothing private surfaces elsewhere.

What a run keeps is marked with its circle: every private channel and DM that it reads or writes to.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from whenbot.schedules import privacy
from whenbot.store.records import Place, Schedule


@dataclass(frozen=True)
class Circle:
    mark: str
    known: frozenset[str]  # the private places whose content may reach this run's audience

    @staticmethod
    def of(sources: Sequence[Place], audience: Sequence[Place], confined: bool) -> "Circle":
        """`confined`: nothing leaves but through `audience`. A private source's exposure has been agreed to."""
        private = {one.id for one in (*sources, *audience) if one.private}
        alone = confined and len({one.id for one in audience}) == 1
        known = private if alone else {one.id for one in sources if one.private}
        return Circle(" ".join(sorted(private)), frozenset(known))

    @staticmethod
    def around(schedule: Schedule) -> "Circle":
        audience = schedule.targets + schedule.recipients
        # An author can read and preview its results, and a grant does not open another person's DM.
        if not schedule.needs_owner and any(one.is_person for one in audience):
            audience += (Place(platform=schedule.platform, id=schedule.author, is_person=True),)
        return Circle.of(schedule.sources, audience, privacy.is_confined(schedule))

    def admits(self, mark: str) -> bool:
        return self.known.issuperset(mark.split())
