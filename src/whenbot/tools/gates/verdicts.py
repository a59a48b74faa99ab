"""What a check comes to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from whenbot.config.errors import WhenbotError
from whenbot.store.states import GateAnswer
from whenbot.tools.tool import Values

FINDINGS = 6_000  # characters
STATE = 100_000  # characters, shared among a gate's subjects
_PASSING = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d(?:T(?=\d))?|\d\d?:\d\d:\d\d(?:[.,]\d+)?Z?"  # a date or a time
    r"|\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}[0-9a-f-]{8,}|\b\d{10,}(?:\.\d+)?"  # an address, a request's id, a Unix time
)


@dataclass(frozen=True)
class Verdict:
    answer: GateAnswer
    findings: str  # Markdown: what changed, or else one line on how things stand
    state: JsonValue  # for the next check; never None
    trouble: str = ""  # why some of its subjects, though not all, could not be checked
    all_clear: bool = False  # of a site: nothing has gone down


@dataclass(frozen=True)
class Sighting:
    """The verdict on one subject."""

    state: Values
    summary: str
    answer: GateAnswer = GateAnswer.SKIP
    details: Sequence[str] = ()  # lines under the summary, of which those that do not fit are counted
    noun: str = "line"  # for one of them
    is_diff: bool = False
    is_relief: bool = False


class GateBroken(WhenbotError):
    """A failure, never a skip. The same cause gives the same words, since the owner is told of each once."""

    def __init__(self, message: str, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


def steady(cause: str) -> str:
    """Another program's complaint, less what differs each time that it is made."""
    return _PASSING.sub("…", " ".join(cause[:1_000].split()))[:300]
