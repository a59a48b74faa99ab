"""A schedule's settings in words, such as `agent analyst; budget $5`. Pure: whether a name exists is not checked."""

from whenbot.schedules.clauses.amounts import read_amount, write_amount
from whenbot.schedules.clauses.extras import read_heads_up, write_extras
from whenbot.schedules.clauses.gate_writing import write_gate
from whenbot.schedules.clauses.gates import read_gate
from whenbot.schedules.clauses.keywords import opens_with_clause
from whenbot.schedules.clauses.reading import Clauses, read_clauses
from whenbot.schedules.clauses.steps import read_arguments, write_arguments
from whenbot.schedules.clauses.taking import take_clauses
from whenbot.schedules.clauses.watchers import Watcher, read_watcher
from whenbot.schedules.clauses.writing import write_clauses
from whenbot.schedules.late import write_length

__all__ = [
    "Clauses",
    "Watcher",
    "opens_with_clause",
    "read_amount",
    "read_arguments",
    "read_clauses",
    "read_gate",
    "read_heads_up",
    "read_watcher",
    "take_clauses",
    "write_amount",
    "write_arguments",
    "write_clauses",
    "write_extras",
    "write_gate",
    "write_length",
]
