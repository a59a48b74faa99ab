"""What is stored, as frozen records. `tables` makes a table of each."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated, Any, Self

from sqlalchemy import Result
from sqlmodel import Field, SQLModel

from whenbot.config.errors import BadInput
from whenbot.platforms.posts import Address
from whenbot.store.columns import Instant, Words, named
from whenbot.store.extras import Extras
from whenbot.store.options import Options
from whenbot.store.states import (
    Deed,
    DeliveryStatus,
    GateAnswer,
    Kind,
    Outcome,
    PassKind,
    Phase,
    Priority,
    RunStatus,
    Status,
    TaskStatus,
    Trigger,
)
from whenbot.timing import Rule

At = Annotated[datetime, Field(sa_type=Instant)]
MaybeAt = Annotated[datetime | None, Field(sa_type=Instant)]


class Record(SQLModel):
    model_config = SQLModel.model_config | {"frozen": True}

    @classmethod
    def stored(cls, fields: dict[str, Any]) -> Self:
        """Revived as from a pickle: validating what was validated when it was saved would take most of a claim."""
        record = object.__new__(cls)
        record.__setstate__({"__dict__": fields, "__pydantic_fields_set__": set()})
        return record

    @classmethod
    def all_of(cls, result: Result[*tuple[Any, ...]]) -> list[Self]:
        names = tuple(result.keys())
        return [cls.stored(dict(zip(names, row, strict=True))) for row in result.all()]


# In place of an id: whichever person a run is for.
EACH_PERSON = "each"


class Place(Record):
    """A channel, person or group that a schedule posts to, reads or runs for."""

    platform: str
    id: str  # until it is first checked, perhaps a #name or a link
    is_person: bool = False
    is_group: bool = False
    thread: str = ""
    name: str = ""
    private: bool = True

    @property
    def address(self) -> Address:
        return Address(self.id, self.is_person, self.thread)


class ScheduleColumns(Record):
    id: str = Field(default="", primary_key=True)
    platform: str
    workspace: str  # empty until an import is first checked
    name: str = ""
    kind: Kind = Field(sa_type=named(Kind, checked=True))
    text: str
    rule_json: str
    status: Status = Field(default=Status.ACTIVE, sa_type=named(Status, checked=True))
    reason: str = ""  # why Whenbot paused it
    next_slot: MaybeAt = None  # set only while active
    author: str  # empty for the operator, who has the database and no account
    author_name: str = ""
    origin: str = ""  # the channel where it was typed
    typed_in_public: bool = False
    pings: tuple[str, ...] = Field(default=(), sa_type=Words)
    needs_owner: bool = False  # its author's role on the platform would not allow it
    # The private sources from which an owner has agreed that it may post elsewhere.
    confirmed: tuple[str, ...] = Field(default=(), sa_type=Words)
    checked_at: MaybeAt = None  # when the platform last bore out the author's rights; None asks for a check
    late_limit: int | None = None  # seconds; None for the default policy
    options_json: str = ""
    extras_json: str = ""
    heads_up: int | None = None  # seconds before each slot
    heads_up_at: MaybeAt = None  # `schedules` keeps it in step with the next slot; None once it is claimed
    paused_at: MaybeAt = None  # it outlasts a cancel, so that undoing that leaves it paused
    resume_at: MaybeAt = None
    declined: tuple[str, ...] = Field(default=(), sa_type=Words)  # people who pressed Stop, where it goes on for others
    failures: int = 0  # runs in a row
    causes_told: tuple[str, ...] = Field(default=(), sa_type=Words)  # a hash of each, since the last success
    version: int = 1  # counts edits
    ran_now_at: MaybeAt = None
    created_at: At
    changed_at: At  # by a person, or by being paused

    @property
    def rule(self) -> Rule:
        if rule := self.sound_rule:
            return rule
        raise BadInput(f"The stored time of {self.id} is damaged. Cancel it, and schedule it again.")

    @property
    def sound_rule(self) -> Rule | None:
        """For showing a schedule among others, which one damaged row must not prevent."""
        try:
            return Rule.loads(self.rule_json)
        except Exception:
            return None

    @property
    def options(self) -> Options:
        return Options.loads(self.options_json)

    @property
    def extras(self) -> Extras:
        return Extras.loads(self.extras_json)

    @property
    def uses_tools(self) -> bool:
        """And so is for owners only. A message has options only if it has a gate."""
        return self.kind is not Kind.MESSAGE or bool(self.options_json)

    @property
    def is_watcher(self) -> bool:
        """It has no words of its own, and posts what its gate found."""
        return self.kind is Kind.MESSAGE and not self.text and self.is_gated

    @property
    def is_gated(self) -> bool:
        """Something decides, at each slot, whether there is work to do."""
        return self.kind is Kind.ROUTINE or (self.uses_tools and self.options.gate is not None)

    @property
    def zone(self) -> tzinfo:
        return rule.zone if (rule := self.sound_rule) else UTC


class Schedule(ScheduleColumns):
    targets: tuple[Place, ...]
    sources: tuple[Place, ...] = ()
    recipients: tuple[Place, ...] = ()  # whom its agent may message
    each: tuple[Place, ...] = ()  # the people and groups for whom it runs, one by one; its target gets the summary

    @property
    def places(self) -> tuple[Place, ...]:
        return self.targets + self.sources + self.recipients + self.each

    def but(self, **changes: object) -> "Schedule":
        return self.model_copy(update=changes)


class Run(Record):
    id: str = Field(primary_key=True)
    schedule_id: str | None = Field(foreign_key="schedule.id")  # None in a conversation
    platform: str
    kind: Kind = Field(sa_type=named(Kind))
    trigger: Trigger = Field(sa_type=named(Trigger))
    slot: MaybeAt = None
    lane: str | None = None  # runs in one lane never overlap; None for its schedule's own
    parent_id: str | None = None  # the run that began this one for `person`
    person: str | None = None  # or who is speaking, in a conversation
    person_name: str | None = None
    viewer: str | None = None  # who is shown a preview
    talk_json: str | None = None  # what was said and where, in a conversation
    status: RunStatus = Field(sa_type=named(RunStatus))
    outcome: Outcome | None = Field(default=None, sa_type=named(Outcome))
    reason: str | None = None
    expires_at: MaybeAt = None  # when it becomes too late to start
    holder: str | None = None  # differs for each attempt
    lease_until: MaybeAt = None
    retries: int | None = None
    retry_at: MaybeAt = None
    interruptions: int | None = None
    result: str | None = None
    sources_read: str | None = None  # their ids, with a space on each side
    circle: str | None = None  # the private places that its result may draw on, as in a `Note`
    progress_json: str | None = None  # from when it first acts or waits
    acted: bool | None = None  # on the outside world, so it must never start over
    trace_json: str | None = None
    gating: bool | None = None  # its gate has yet to be asked; None if it has none
    gate: GateAnswer | None = Field(default=None, sa_type=named(GateAnswer))
    gate_calls: int | None = None  # the gate's own tool calls
    findings: str | None = None
    gate_trouble: str | None = None  # some of what it watches could not be checked
    gate_state_json: str | None = None  # becomes the gate's state once the result is stored
    phase: Phase | None = Field(default=None, sa_type=named(Phase))  # of a routine
    card_id: str | None = None  # the post that shows its phase
    transient: bool | None = None  # of a failure: it may well pass by itself
    created_at: At
    started_at: MaybeAt = None
    finished_at: MaybeAt = None

    @property
    def schedule(self) -> str:
        return self.schedule_id or ""

    @property
    def due_at(self) -> datetime:
        return self.slot or self.created_at

    @property
    def state(self) -> str:
        return self.outcome or self.status


class Delivery(Record):
    id: str = Field(primary_key=True)
    run_id: str | None = Field(default=None, foreign_key="run.id")  # None for a notice
    platform: str
    workspace: str
    channel: str  # or person
    is_person: bool
    thread: str
    post_json: str
    due_at: At
    expires_at: MaybeAt = None  # when it becomes too late to begin
    recovers: bool  # its schedule has been failing
    answerable: bool | None = None  # an agent wrote it, so people may reply
    replaces: bool | None = None  # once it is sent, its schedule's last post there is removed
    removes: str | None = None  # it posts nothing, and removes the posts with these ids
    status: DeliveryStatus = Field(sa_type=named(DeliveryStatus))
    part: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    attempts: int = Field(default=0, sa_column_kwargs={"server_default": "0"})  # that failed, at this part
    absences: int | None = None  # times that it was looked for after an attempt, and was not there
    holder: str | None = None
    until: MaybeAt = None  # the end of its lease while sending, or of its wait while early or held
    attempted_at: MaybeAt = None
    unsure_since: MaybeAt = None  # the start of an attempt whose fate is unknown
    possibly_repeated: bool | None = None
    error: str | None = None
    post_id: str | None = None  # of its first part, like the link
    link: str | None = None
    later_ids: str | None = None  # of an answerable post's other parts, with a space on each side
    finished_at: MaybeAt = None


class Approval(Record):
    """A stored question with one decider and one answer."""

    id: str = Field(primary_key=True)
    platform: str
    workspace: str
    decider: str
    subject: str
    details_json: str
    deadline: At
    answer: str | None = None
    run_id: str | None = None  # the run that waits for it


class Profile(Record):
    platform: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    zone: str = ""
    clock24: bool = False
    date_order: str = ""  # dmy or mdy
    granted: bool = False  # may use agents, for their own schedules


class Entry(Record):
    """One line of the audit trail. It holds none of a schedule's words."""

    id: str = Field(primary_key=True)
    platform: str
    workspace: str
    schedule_id: str  # empty for a change to something else
    person: str  # empty for the operator, and for Whenbot
    person_name: str
    deed: Deed = Field(sa_type=named(Deed))
    detail: str
    at: At
    said_in: str | None = None  # the channel where a schedule was saved, until the person does anything else
    untold: bool | None = None  # the log channel has yet to hear of it


class Pass(Record):
    digest: str = Field(primary_key=True)  # of its secret
    kind: PassKind = Field(sa_type=named(PassKind))
    platform: str  # empty for the operator, like the next two
    workspace: str
    person: str
    name: str  # a token's; otherwise its holder's
    created_at: At
    expires_at: MaybeAt = None

    @property
    def id(self) -> str:
        return self.digest[:8]

    @property
    def holder(self) -> str:
        return f"{self.platform}:{self.person}" if self.person else "operator"


class Note(Record):
    """One thing that an agent remembers."""

    id: str = Field(primary_key=True)
    agent: str
    platform: str
    workspace: str
    circle: str  # the ids of the private channels and people that it may draw on, sorted, with spaces between
    schedule_id: str  # empty from a conversation
    author: str  # of that schedule, or the speaker
    text: str
    created_at: At

    @property
    def short_id(self) -> str:
        return self.id[3:13]  # the microsecond at which it was made


class Task(Record):
    """A commitment that an agent came across."""

    id: str = Field(primary_key=True)
    agent: str
    platform: str
    workspace: str
    circle: str  # as in a `Note`, like the next two
    schedule_id: str
    author: str
    title: str
    priority: Priority = Field(sa_type=named(Priority))
    link: str  # to its source; empty where that has none
    status: TaskStatus = Field(default=TaskStatus.OPEN, sa_type=named(TaskStatus))
    created_at: At
    closed_at: MaybeAt = None


class Charge(Record):
    """One model request: reserved at its greatest cost before it is sent, and settled once it is answered."""

    id: str = Field(primary_key=True)
    run_id: str
    schedule_id: str  # empty in a conversation
    for_members: bool
    at: At
    open_until: MaybeAt = None  # past this, one that was never settled counts in full
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float
    assumed: bool  # the model's price is not known


class Remark(Record):
    """One side of an exchange in a conversation."""

    id: str = Field(primary_key=True)
    conversation: str
    platform: str
    person: str
    by_bot: bool
    by_owner: bool
    about: str  # the run whose result it replies to, if any
    text: str
    at: At
    cleared: bool = False
