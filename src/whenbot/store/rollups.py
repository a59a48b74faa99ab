"""Counts by day."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import Connection, and_, true

from whenbot.store import counting
from whenbot.store.counting import Counts
from whenbot.store.schedules import Scope


def by_day(connection: Connection, scope: Scope, first: int, now: datetime) -> dict[int, Counts]:
    found: dict[int, Counts] = defaultdict(Counts)
    for count in (counting.runs, counting.charges):
        for cell, counts in count(connection, and_(true(), *scope.clauses()), now).items():
            if cell.day >= first:
                found[cell.day].update(counts)
    return found
