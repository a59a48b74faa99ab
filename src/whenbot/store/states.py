"""The kinds and states that stored records can have. Their values are in people's databases."""

from enum import StrEnum, auto

from whenbot.config.errors import BadInput


class Kind(StrEnum):
    MESSAGE = auto()
    PROMPT = auto()
    ROUTINE = auto()
    FLOW = auto()

    @property
    def uses_a_model(self) -> bool:
        return self in (Kind.PROMPT, Kind.ROUTINE)

    @classmethod
    def named(cls, name: str) -> "Kind":
        if name not in tuple(cls):
            raise BadInput(f"I can't schedule a “{name[:80]}”. A schedule is a message, prompt, routine or flow.")
        return cls(name)


class Status(StrEnum):
    ACTIVE = auto()
    PAUSED = auto()
    FINISHED = auto()
    CANCELLED = auto()


LIVE = (Status.ACTIVE, Status.PAUSED)


class Trigger(StrEnum):
    SLOT = auto()
    RUN_NOW = auto()
    PREVIEW = auto()
    CONVERSATION = auto()
    BASELINE = auto()  # a new gate's first check, ahead of its first slot
    HEADS_UP = auto()  # its slot is when it was due itself


class RunStatus(StrEnum):
    """queued → running → delivering → done. A message is never running.

    A retry or an edit queues it again, and so does the end of a wait.
    """

    QUEUED = auto()
    RUNNING = auto()
    WAITING = auto()  # for approvals, or for the runs that it began for each person
    DELIVERING = auto()
    DONE = auto()


class Outcome(StrEnum):
    SUCCEEDED = auto()
    QUIET = auto()
    SKIPPED = auto()
    MISSED = auto()
    FAILED = auto()
    TIMED_OUT = auto()
    CANCELLED = auto()
    INTERRUPTED = auto()


WENT_WRONG = (Outcome.FAILED, Outcome.TIMED_OUT, Outcome.INTERRUPTED)


class GateAnswer(StrEnum):
    BASELINE = auto()
    SKIP = auto()
    WAKE = auto()
    SAY = auto()
    BROKEN = auto()
    ASLEEP = auto()  # a routine's slot, outside its hours or while routines are off


IDLE = (GateAnswer.BASELINE, GateAnswer.SKIP, GateAnswer.ASLEEP)


class Phase(StrEnum):
    SENSING = auto()
    PLANNING = auto()
    ACTING = auto()


class Priority(StrEnum):
    HIGH = auto()
    MEDIUM = auto()
    LOW = auto()


class TaskStatus(StrEnum):
    OPEN = auto()
    COMPLETED = auto()
    DISMISSED = auto()


class Deed(StrEnum):
    """What the audit trail records."""

    CREATED = auto()
    EDITED = auto()
    MOVED = auto()  # an edit that gave it another place
    RAN = auto()
    STOPPED = auto()  # a run; or for one person, what was sent to them
    SKIPPED = auto()
    PAUSED = auto()
    RESUMED = auto()
    CANCELLED = auto()
    RESTORED = auto()
    FAILED = auto()
    TRANSFERRED = auto()
    IMPORTED = auto()
    SET = auto()  # a grant, or a rule of the workspace
    ERASED = auto()


class DeliveryStatus(StrEnum):
    """(early →) pending → sending → sent or failed; or from sending back to pending, at once or after being held."""

    EARLY = auto()  # written just ahead of its slot
    PENDING = auto()
    SENDING = auto()
    HELD = auto()
    SENT = auto()
    FAILED = auto()
    CANCELLED = auto()
