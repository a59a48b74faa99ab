"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alert",
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("circle", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("raised_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("schedule_id", "key"),
    )
    op.create_table(
        "approval",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("decider", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("details_json", sa.String(), nullable=False),
        sa.Column("deadline", sa.BigInteger(), nullable=False),
        sa.Column("answer", sa.String(), nullable=True),
        sa.Column("run_id", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("approval_decider", "approval", ["platform", "decider"])
    op.create_index("approval_run", "approval", ["run_id"])
    op.create_table(
        "charge",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("for_members", sa.Boolean(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("open_until", sa.BigInteger(), nullable=True),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("dollars", sa.Float(), nullable=False),
        sa.Column("assumed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("charge_day", "charge", ["at"])
    op.create_index("charge_month", "charge", ["schedule_id", "at"])
    op.create_index("charge_run", "charge", ["run_id"])
    op.create_table(
        "entry",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("person_name", sa.String(), nullable=False),
        sa.Column(
            "deed",
            sa.Enum(
                "created",
                "edited",
                "moved",
                "ran",
                "stopped",
                "skipped",
                "paused",
                "resumed",
                "cancelled",
                "restored",
                "failed",
                "transferred",
                "imported",
                "set",
                "erased",
                name="deed",
                native_enum=False,
                length=20,
            ),
            nullable=False,
        ),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("said_in", sa.String(), nullable=True),
        sa.Column("untold", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("entry_person", "entry", ["platform", "person", "id"])
    op.create_index("entry_schedule", "entry", ["schedule_id", "id"])
    op.create_index(
        "entry_untold",
        "entry",
        ["platform", "id"],
        sqlite_where=sa.text("untold IS NOT NULL"),
        postgresql_where=sa.text("untold IS NOT NULL"),
    )
    op.create_index("entry_workspace", "entry", ["platform", "workspace", "id"])
    op.create_table(
        "event",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "id"),
    )
    op.create_table(
        "file",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("stored_at", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "flow",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("saved_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", "version"),
    )
    op.create_table(
        "gate_state",
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("gate_json", sa.String(), nullable=False),
        sa.Column("state_json", sa.String(), nullable=False),
        sa.Column("woken", sa.Boolean(), nullable=False),
        sa.Column("last_woken", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("schedule_id"),
    )
    op.create_table(
        "miss",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("slot", sa.BigInteger(), nullable=False),
        sa.Column("notice_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("run_id"),
    )
    op.create_index("miss_untold", "miss", ["platform", "notice_id"])
    op.create_table(
        "note",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("circle", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("note_circle", "note", ["platform", "workspace", "agent", "circle"])
    op.create_table(
        "once",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "pace",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("platform"),
    )
    op.create_table(
        "pass",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column(
            "kind", sa.Enum("link", "session", "token", name="passkind", native_enum=False, length=20), nullable=False
        ),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "person",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("zone", sa.String(), nullable=False),
        sa.Column("clock24", sa.Boolean(), nullable=False),
        sa.Column("date_order", sa.String(), nullable=False),
        sa.Column("granted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "id"),
    )
    op.create_table(
        "pulse",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("claimed_at", sa.BigInteger(), nullable=True),
        sa.Column("connected_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("platform"),
    )
    op.create_table(
        "remark",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("conversation", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("by_bot", sa.Boolean(), nullable=False),
        sa.Column("by_owner", sa.Boolean(), nullable=False),
        sa.Column("about", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("cleared", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("remark_about", "remark", ["about"])
    op.create_index("remark_conversation", "remark", ["conversation", "id"])
    op.create_index("remark_person", "remark", ["platform", "person", "at"])
    op.create_table(
        "rollup",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("platform", sa.String(), nullable=True),
        sa.Column("workspace", sa.String(), nullable=True),
        sa.Column("author", sa.String(), nullable=True),
        sa.Column("counts_json", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "saved_prompt",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "schedule",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum(
                "message",
                "prompt",
                "routine",
                "flow",
                name="kind",
                native_enum=False,
                create_constraint=True,
                length=20,
            ),
            nullable=False,
        ),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("rule_json", sa.String(), nullable=False),
        sa.Column(
            "status",
            sa.Enum(
                "active",
                "paused",
                "finished",
                "cancelled",
                name="status",
                native_enum=False,
                create_constraint=True,
                length=20,
            ),
            nullable=False,
        ),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("next_slot", sa.BigInteger(), nullable=True),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("author_name", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("typed_in_public", sa.Boolean(), nullable=False),
        sa.Column("pings", sa.Text(), nullable=False),
        sa.Column("needs_owner", sa.Boolean(), nullable=False),
        sa.Column("confirmed", sa.Text(), nullable=False),
        sa.Column("checked_at", sa.BigInteger(), nullable=True),
        sa.Column("late_limit", sa.Integer(), nullable=True),
        sa.Column("options_json", sa.String(), nullable=False),
        sa.Column("extras_json", sa.String(), nullable=False),
        sa.Column("heads_up", sa.Integer(), nullable=True),
        sa.Column("heads_up_at", sa.BigInteger(), nullable=True),
        sa.Column("paused_at", sa.BigInteger(), nullable=True),
        sa.Column("resume_at", sa.BigInteger(), nullable=True),
        sa.Column("declined", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("causes_told", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("ran_now_at", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("changed_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("schedule_author", "schedule", ["platform", "workspace", "author"])
    op.create_index("schedule_checked", "schedule", ["platform", "status", "checked_at"])
    op.create_index("schedule_due", "schedule", ["platform", "status", "next_slot", "created_at"])
    op.create_index(
        "schedule_heads_up",
        "schedule",
        ["platform", "heads_up_at"],
        sqlite_where=sa.text("heads_up_at IS NOT NULL"),
        postgresql_where=sa.text("heads_up_at IS NOT NULL"),
    )
    op.create_index(
        "schedule_listed",
        "schedule",
        ["platform", "workspace", "status", "next_slot", "created_at"],
        sqlite_where=sa.text("workspace != ''"),
        postgresql_where=sa.text("workspace != ''"),
    )
    op.create_index("schedule_name", "schedule", ["name"])
    op.create_index(
        "schedule_resume",
        "schedule",
        ["platform", "resume_at"],
        sqlite_where=sa.text("resume_at IS NOT NULL"),
        postgresql_where=sa.text("resume_at IS NOT NULL"),
    )
    op.create_index(
        "schedule_tools",
        "schedule",
        ["kind", "status", "next_slot", "created_at"],
        sqlite_where=sa.text("(kind != 'message' OR options_json != '')"),
        postgresql_where=sa.text("(kind != 'message' OR options_json != '')"),
    )
    op.create_index(
        "schedule_troubled",
        "schedule",
        ["platform", "workspace", "changed_at"],
        sqlite_where=sa.text("(failures > 0 OR reason != '') AND status IN ('active', 'paused')"),
        postgresql_where=sa.text("(failures > 0 OR reason != '') AND status IN ('active', 'paused')"),
    )
    op.create_table(
        "straggler",
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("source", "id"),
    )
    op.create_table(
        "switch",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("on", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "task",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("circle", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column(
            "priority", sa.Enum("high", "medium", "low", name="priority", native_enum=False, length=20), nullable=False
        ),
        sa.Column("link", sa.String(), nullable=False),
        sa.Column(
            "status",
            sa.Enum("open", "completed", "dismissed", name="taskstatus", native_enum=False, length=20),
            nullable=False,
        ),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("closed_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("task_status", "task", ["status", "platform", "workspace"])
    op.create_table(
        "watermark",
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("source"),
    )
    op.create_table(
        "workspace",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("policy_json", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "id"),
    )
    op.create_table(
        "place",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("is_person", sa.Boolean(), nullable=False),
        sa.Column("is_group", sa.Boolean(), nullable=False),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["schedule_id"],
            ["schedule.id"],
        ),
        sa.PrimaryKeyConstraint("schedule_id", "position"),
    )
    op.create_index("place_named", "place", ["id"])
    op.create_table(
        "run",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("schedule_id", sa.String(), nullable=True),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum("message", "prompt", "routine", "flow", name="kind", native_enum=False, length=20),
            nullable=False,
        ),
        sa.Column(
            "trigger",
            sa.Enum(
                "slot",
                "run_now",
                "preview",
                "conversation",
                "baseline",
                "heads_up",
                name="trigger",
                native_enum=False,
                length=20,
            ),
            nullable=False,
        ),
        sa.Column("slot", sa.BigInteger(), nullable=True),
        sa.Column("lane", sa.String(), nullable=True),
        sa.Column("parent_id", sa.String(), nullable=True),
        sa.Column("person", sa.String(), nullable=True),
        sa.Column("person_name", sa.String(), nullable=True),
        sa.Column("viewer", sa.String(), nullable=True),
        sa.Column("talk_json", sa.String(), nullable=True),
        sa.Column(
            "status",
            sa.Enum(
                "queued", "running", "waiting", "delivering", "done", name="runstatus", native_enum=False, length=20
            ),
            nullable=False,
        ),
        sa.Column(
            "outcome",
            sa.Enum(
                "succeeded",
                "quiet",
                "skipped",
                "missed",
                "failed",
                "timed_out",
                "cancelled",
                "interrupted",
                name="outcome",
                native_enum=False,
                length=20,
            ),
            nullable=True,
        ),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("expires_at", sa.BigInteger(), nullable=True),
        sa.Column("holder", sa.String(), nullable=True),
        sa.Column("lease_until", sa.BigInteger(), nullable=True),
        sa.Column("retries", sa.Integer(), nullable=True),
        sa.Column("retry_at", sa.BigInteger(), nullable=True),
        sa.Column("interruptions", sa.Integer(), nullable=True),
        sa.Column("result", sa.String(), nullable=True),
        sa.Column("sources_read", sa.String(), nullable=True),
        sa.Column("circle", sa.String(), nullable=True),
        sa.Column("progress_json", sa.String(), nullable=True),
        sa.Column("acted", sa.Boolean(), nullable=True),
        sa.Column("trace_json", sa.String(), nullable=True),
        sa.Column("gating", sa.Boolean(), nullable=True),
        sa.Column(
            "gate",
            sa.Enum(
                "baseline", "skip", "wake", "say", "broken", "asleep", name="gateanswer", native_enum=False, length=20
            ),
            nullable=True,
        ),
        sa.Column("gate_calls", sa.Integer(), nullable=True),
        sa.Column("findings", sa.String(), nullable=True),
        sa.Column("gate_trouble", sa.String(), nullable=True),
        sa.Column("gate_state_json", sa.String(), nullable=True),
        sa.Column(
            "phase", sa.Enum("sensing", "planning", "acting", name="phase", native_enum=False, length=20), nullable=True
        ),
        sa.Column("card_id", sa.String(), nullable=True),
        sa.Column("transient", sa.Boolean(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=True),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["schedule_id"],
            ["schedule.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "run_beat",
        "run",
        ["schedule_id", "finished_at", "outcome", "trigger", "parent_id"],
        sqlite_where=sa.text("kind = 'routine' AND coalesce(gate, '') NOT IN ('baseline', 'skip', 'asleep')"),
        postgresql_where=sa.text("kind = 'routine' AND coalesce(gate, '') NOT IN ('baseline', 'skip', 'asleep')"),
    )
    op.create_index(
        "run_idle",
        "run",
        ["schedule_id", "created_at"],
        sqlite_where=sa.text("gate IN ('baseline', 'skip', 'asleep')"),
        postgresql_where=sa.text("gate IN ('baseline', 'skip', 'asleep')"),
    )
    op.create_index(
        "run_parent",
        "run",
        ["parent_id"],
        sqlite_where=sa.text("parent_id IS NOT NULL"),
        postgresql_where=sa.text("parent_id IS NOT NULL"),
    )
    op.create_index(
        "run_result",
        "run",
        ["schedule_id", "id"],
        sqlite_where=sa.text("result IS NOT NULL"),
        postgresql_where=sa.text("result IS NOT NULL"),
    )
    op.create_index("run_slot", "run", ["schedule_id", "slot"], unique=True)
    op.create_index("run_status", "run", ["platform", "status"])
    op.create_index(
        "run_unslotted",
        "run",
        ["schedule_id", "created_at", "id"],
        sqlite_where=sa.text("coalesce(slot, 0) = 0"),
        postgresql_where=sa.text("coalesce(slot, 0) = 0"),
    )
    op.create_table(
        "delivery",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=True),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("is_person", sa.Boolean(), nullable=False),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("post_json", sa.String(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=True),
        sa.Column("recovers", sa.Boolean(), nullable=False),
        sa.Column("answerable", sa.Boolean(), nullable=True),
        sa.Column("replaces", sa.Boolean(), nullable=True),
        sa.Column("removes", sa.String(), nullable=True),
        sa.Column(
            "status",
            sa.Enum(
                "early",
                "pending",
                "sending",
                "held",
                "sent",
                "failed",
                "cancelled",
                name="deliverystatus",
                native_enum=False,
                length=20,
            ),
            nullable=False,
        ),
        sa.Column("part", sa.Integer(), server_default="0", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("absences", sa.Integer(), nullable=True),
        sa.Column("holder", sa.String(), nullable=True),
        sa.Column("until", sa.BigInteger(), nullable=True),
        sa.Column("attempted_at", sa.BigInteger(), nullable=True),
        sa.Column("unsure_since", sa.BigInteger(), nullable=True),
        sa.Column("possibly_repeated", sa.Boolean(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("post_id", sa.String(), nullable=True),
        sa.Column("link", sa.String(), nullable=True),
        sa.Column("later_ids", sa.String(), nullable=True),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"],
            ["run.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "delivery_answerable",
        "delivery",
        ["platform", "id"],
        sqlite_where=sa.text("answerable IS NOT NULL"),
        postgresql_where=sa.text("answerable IS NOT NULL"),
    )
    op.create_index(
        "delivery_notice",
        "delivery",
        ["platform", "status", "run_id", "due_at"],
        sqlite_where=sa.text("run_id IS NULL"),
        postgresql_where=sa.text("run_id IS NULL"),
    )
    op.create_index("delivery_queue", "delivery", ["platform", "status", "id"])
    op.create_index("delivery_run", "delivery", ["run_id"])
