"""A schedule's settings in words, such as `agent analyst; budget $5`. Pure: whether a name exists is not checked."""

from whenbot.schedules.clauses.amounts import read_amount, write_amount
from whenbot.schedules.clauses.keywords import opens_with_clause
from whenbot.schedules.clauses.reading import Clauses, read_clauses
from whenbot.schedules.clauses.taking import take_clauses
from whenbot.schedules.clauses.writing import write_clauses
from whenbot.schedules.late import write_length

__all__ = [
    "Clauses",
    "opens_with_clause",
    "read_amount",
    "read_clauses",
    "take_clauses",
    "write_amount",
    "write_clauses",
    "write_length",
]
