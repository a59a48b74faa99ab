"""Finds the schedule that a row stands for: by its name, or with none by what it sends, where and when."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice

from whenbot.config.errors import BadInput
from whenbot.schedules.exchange.cells import Whose
from whenbot.schedules.exchange.rows import Row
from whenbot.schedules.exchange.times import write_rule
from whenbot.schedules.references import place_by_id
from whenbot.store.records import Place, Schedule
from whenbot.store.states import LIVE, Status
from whenbot.timing import Rule

_TRIED = 10  # of those that differ only in details, so that no file takes quadratic time


def as_known(written: tuple[Place, ...], known: tuple[Place, ...]) -> tuple[Place, ...]:
    """With what the platform has already said about them."""
    if not (written and known) or written == known:
        return written
    found = tuple(next((one for one in known if _is_same(new, one)), new) for new in written)
    return tuple(dict.fromkeys(found)) if len(found) > 1 else found


def _is_same(written: Place, known: Place) -> bool:
    by_name = not known.is_person and written.id == f"#{known.name.lower()}"
    return written.platform == known.platform and (by_name or written.address == known.address)


def was_stopped(one: Schedule) -> bool:
    return all(target.id in one.declined for target in one.targets)


class Existing:
    """Each schedule is taken by one row at most."""

    def __init__(self, found: Sequence[Schedule], as_row: Callable[[Schedule], Row]) -> None:
        """`found` has the oldest first."""
        self._as_row = as_row
        self._named: dict[tuple[str, str], list[Schedule]] = defaultdict(list)
        self._unnamed: list[Schedule] = []
        self._taken: set[str] = set()
        self._names: dict[tuple[str, str], dict[str, str]] = {}
        for one in found:
            if one.name:
                self._named[one.platform, one.name].append(one)
            elif one.sound_rule:
                self._unnamed.append(one)

    def named(self, name: str, whose: Whose, where: str) -> Schedule | None:
        """The live one, or else the latest that has ended."""
        found = [
            one
            for one in self._named.get((whose.platform, name), ())
            if not whose.workspace or one.workspace in ("", whose.workspace)
        ]
        live = [one for one in found if one.status in LIVE]
        if len(live) > 1:
            live = [one for one in live if _is_same(place_by_id(whose.targets[0]), one.targets[0])]
            if len(live) != 1:
                raise BadInput(f"Several workspaces have a schedule named “{name}”. Say which, under “workspace”.")
        workspace = whose.workspace or (live[0].workspace if live else "")
        earlier = self._names.setdefault((whose.platform, name), {})
        for other, there in earlier.items():
            if not (workspace and other) or workspace == other:
                raise BadInput(f"{there} has the same name, “{name}”. Give each its own.")
        earlier[workspace] = where
        return live[0] if live else found[-1] if found else None

    def exported_as(self, row: Row) -> Schedule | None:
        if one := next(self._free(self._by_row.get(row)), None) if self._unnamed else None:
            self.take(one)
        return one

    def like(self, new: Schedule, rule: Rule) -> Iterable[Schedule]:
        if not (self._unnamed and (alike := self._by_work.get(_work(new, new.targets[0].id)))):
            return ()
        phrases = dict.fromkeys((write_rule(rule), _unbounded(rule)))
        return (one for phrase in phrases for one in islice(self._free(alike.get(phrase)), _TRIED))

    def take(self, one: Schedule) -> None:
        self._taken.add(one.id)

    def _free(self, queue: deque[Schedule] | None) -> Iterator[Schedule]:
        while queue and queue[0].id in self._taken:
            queue.popleft()
        return (one for one in queue or () if one.id not in self._taken)

    @cached_property
    def _by_row(self) -> Mapping[Row, deque[Schedule]]:
        index: dict[Row, deque[Schedule]] = defaultdict(deque)
        for one in self._unnamed:
            index[self._as_row(one)].append(one)
        return index

    @cached_property
    def _by_work(self) -> Mapping[Hashable, Mapping[str, deque[Schedule]]]:
        index: dict[Hashable, dict[str, deque[Schedule]]] = defaultdict(lambda: defaultdict(deque))
        for one in self._unnamed:
            for place in {one.targets[0].id, f"#{one.targets[0].name.lower()}"}:
                for phrase in {write_rule(one.rule), _unbounded(one.rule)}:
                    index[_work(one, place)][phrase].append(one)
        return index


def may_come_back(one: Schedule, now: datetime) -> bool:
    """A row brings back what was cancelled, if that has a time left and its recipient did not stop it."""
    if one.status is not Status.CANCELLED or was_stopped(one):
        return False
    return not (rule := one.sound_rule) or rule.next_after(now) is not None


def _work(one: Schedule, place: str) -> Hashable:
    return one.platform, one.kind, one.text, one.options.gate and one.options.gate.model_dump_json(), place


def _unbounded(rule: Rule) -> str:
    return write_rule(replace(rule, start=None, end=None) if rule.start or rule.end else rule)
