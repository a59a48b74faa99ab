"""The tables and their indexes. A change here needs a migration, and a test holds the two equal."""

from collections.abc import Callable

from sqlalchemy import ColumnElement, Index, literal_column, text
from sqlmodel import Field, SQLModel

from whenbot.store.records import (
    Approval,
    At,
    Charge,
    Delivery,
    Entry,
    MaybeAt,
    Note,
    Pass,
    Place,
    Profile,
    Remark,
    Run,
    ScheduleColumns,
    Task,
)

# As text, since a query can use a partial index only if it repeats its words.
_as_written: Callable[[str], ColumnElement[bool]] = literal_column
TROUBLED = _as_written("(failures > 0 OR reason != '') AND status IN ('active', 'paused')")
USES_TOOLS = _as_written("(kind != 'message' OR options_json != '')")
PLACED = _as_written("workspace != ''")  # it also keeps SQLite from choosing that index for other queries
UNSLOTTED = _as_written("coalesce(slot, 0) = 0")  # for IS NULL, SQLite would choose `run_slot`
WAS_IDLE = _as_written("gate IN ('baseline', 'skip', 'asleep')")
IS_BEAT = _as_written("kind = 'routine' AND coalesce(gate, '') NOT IN ('baseline', 'skip', 'asleep')")


def _index_where(condition: object, name: str, *columns: str) -> Index:
    """It costs nothing for rows that it leaves out, as most of these do a fixed message's."""
    words = text(str(condition))
    return Index(name, *columns, sqlite_where=words, postgresql_where=words)


def _index_of_those_with(column: str, name: str, *columns: str) -> Index:
    return _index_where(f"{column} IS NOT NULL", name, *columns)


class _Schedule(ScheduleColumns, table=True):
    __tablename__ = "schedule"
    __table_args__ = (
        Index("schedule_due", "platform", "status", "next_slot", "created_at"),
        _index_where(PLACED, "schedule_listed", "platform", "workspace", "status", "next_slot", "created_at"),
        _index_where(USES_TOOLS, "schedule_tools", "kind", "status", "next_slot", "created_at"),
        Index("schedule_author", "platform", "workspace", "author"),
        Index("schedule_name", "name"),
        Index("schedule_checked", "platform", "status", "checked_at"),
        _index_where(TROUBLED, "schedule_troubled", "platform", "workspace", "changed_at"),
        _index_of_those_with("heads_up_at", "schedule_heads_up", "platform", "heads_up_at"),
        _index_of_those_with("resume_at", "schedule_resume", "platform", "resume_at"),
    )


class _Place(Place, table=True):
    __tablename__ = "place"
    __table_args__ = (Index("place_named", "id"),)
    schedule_id: str = Field(primary_key=True, foreign_key="schedule.id")
    position: int = Field(primary_key=True)
    role: str  # the field of `Schedule` that holds it


class _Run(Run, table=True):
    __tablename__ = "run"
    __table_args__ = (
        # The database itself refuses to fire a slot twice.
        Index("run_slot", "schedule_id", "slot", unique=True),
        Index("run_status", "platform", "status"),
        _index_of_those_with("parent_id", "run_parent", "parent_id"),
        _index_where(UNSLOTTED, "run_unslotted", "schedule_id", "created_at", "id"),
        _index_of_those_with("result", "run_result", "schedule_id", "id"),
        _index_where(WAS_IDLE, "run_idle", "schedule_id", "created_at"),
        _index_where(IS_BEAT, "run_beat", "schedule_id", "finished_at", "outcome", "trigger", "parent_id"),
    )


class _Delivery(Delivery, table=True):
    __tablename__ = "delivery"
    __table_args__ = (
        Index("delivery_queue", "platform", "status", "id"),
        Index("delivery_run", "run_id"),
        _index_where("run_id IS NULL", "delivery_notice", "platform", "status", "run_id", "due_at"),
        _index_of_those_with("answerable", "delivery_answerable", "platform", "id"),
    )


class _Approval(Approval, table=True):
    __tablename__ = "approval"
    __table_args__ = (Index("approval_decider", "platform", "decider"), Index("approval_run", "run_id"))


class _Note(Note, table=True):
    __tablename__ = "note"
    __table_args__ = (Index("note_circle", "platform", "workspace", "agent", "circle"),)


class _Task(Task, table=True):
    __tablename__ = "task"
    __table_args__ = (Index("task_status", "status", "platform", "workspace"),)


class _GateState(SQLModel, table=True):
    __tablename__ = "gate_state"
    schedule_id: str = Field(primary_key=True)
    gate_json: str  # the gate that it is the state of
    state_json: str
    woken: bool  # ever
    last_woken: str | None = None  # that run


class _Alert(SQLModel, table=True):
    """One that a routine has raised."""

    __tablename__ = "alert"
    schedule_id: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    title: str
    circle: str
    run_id: str
    raised_at: At


class _Flow(SQLModel, table=True):
    __tablename__ = "flow"
    name: str = Field(primary_key=True)
    version: int = Field(primary_key=True)
    source: str
    saved_at: At


class _Switch(SQLModel, table=True):
    __tablename__ = "switch"
    name: str = Field(primary_key=True)
    on: bool


class _Charge(Charge, table=True):
    __tablename__ = "charge"
    __table_args__ = (
        Index("charge_day", "at"),
        Index("charge_month", "schedule_id", "at"),
        Index("charge_run", "run_id"),
    )


class _Remark(Remark, table=True):
    __tablename__ = "remark"
    __table_args__ = (
        Index("remark_conversation", "conversation", "id"),
        Index("remark_person", "platform", "person", "at"),
        Index("remark_about", "about"),
    )


class _SavedPrompt(SQLModel, table=True):
    __tablename__ = "saved_prompt"
    name: str = Field(primary_key=True)
    text: str


class _Workspace(SQLModel, table=True):
    __tablename__ = "workspace"
    platform: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    policy_json: str


class _Person(Profile, table=True):
    __tablename__ = "person"


class _Entry(Entry, table=True):
    __tablename__ = "entry"
    __table_args__ = (
        Index("entry_workspace", "platform", "workspace", "id"),
        Index("entry_person", "platform", "person", "id"),
        Index("entry_schedule", "schedule_id", "id"),
        _index_of_those_with("untold", "entry_untold", "platform", "id"),
    )


class _Pass(Pass, table=True):
    __tablename__ = "pass"


class _Once(SQLModel, table=True):
    """What an API request with an idempotency key did, so that repeating it does no more."""

    __tablename__ = "once"
    key: str = Field(primary_key=True)  # a digest of the caller and their key
    request: str  # a digest
    schedule_id: str
    run_id: str
    at: At


class _Pulse(SQLModel, table=True):
    """When a platform's duties were last known to be well, in any process."""

    __tablename__ = "pulse"
    platform: str = Field(primary_key=True)
    claimed_at: MaybeAt = None
    connected_at: MaybeAt = None


class _File(SQLModel, table=True):
    __tablename__ = "file"
    id: str = Field(primary_key=True)
    size: int
    person: str  # who last stored it
    stored_at: At
    content: bytes  # last, so that SQLite reaches the rest without reading it


class _Event(SQLModel, table=True):
    __tablename__ = "event"
    platform: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    seen_at: At


class _Miss(SQLModel, table=True):
    __tablename__ = "miss"
    __table_args__ = (Index("miss_untold", "platform", "notice_id"),)
    run_id: str = Field(primary_key=True)
    platform: str
    author: str
    schedule_id: str
    slot: At
    notice_id: str  # empty until one is written


class _Pace(SQLModel, table=True):
    """For a platform that limits the whole installation: when the posts taken so far will have used up their share."""

    __tablename__ = "pace"
    platform: str = Field(primary_key=True)
    until: At


class _Rollup(SQLModel, table=True):
    """One day's counts for an author, a workspace or, with no platform, the whole installation."""

    __tablename__ = "rollup"
    id: str = Field(primary_key=True)  # the next four, in one
    day: int
    platform: str | None
    workspace: str | None
    author: str | None
    counts_json: str


class _Watermark(SQLModel, table=True):
    __tablename__ = "watermark"
    source: str = Field(primary_key=True)  # a table's name
    id: str


class _Straggler(SQLModel, table=True):
    """An exception to a watermark."""

    __tablename__ = "straggler"
    source: str = Field(primary_key=True)
    id: str = Field(primary_key=True)


metadata = SQLModel.metadata
schedule = metadata.tables["schedule"]
place = metadata.tables["place"]
run = metadata.tables["run"]
delivery = metadata.tables["delivery"]
approval = metadata.tables["approval"]
note = metadata.tables["note"]
task = metadata.tables["task"]
gate_state = metadata.tables["gate_state"]
alert = metadata.tables["alert"]
flow = metadata.tables["flow"]
switch = metadata.tables["switch"]
charge = metadata.tables["charge"]
remark = metadata.tables["remark"]
saved_prompt = metadata.tables["saved_prompt"]
workspace = metadata.tables["workspace"]
person = metadata.tables["person"]
entry = metadata.tables["entry"]
pass_ = metadata.tables["pass"]
once = metadata.tables["once"]
pulse = metadata.tables["pulse"]
file = metadata.tables["file"]
event = metadata.tables["event"]
miss = metadata.tables["miss"]
pace = metadata.tables["pace"]
rollup = metadata.tables["rollup"]
watermark = metadata.tables["watermark"]
straggler = metadata.tables["straggler"]
