"""What a program sends. Only the shapes are checked here: the words are read as the form's are."""

from typing import Annotated, Literal

from fastapi import Path
from pydantic import BaseModel, Field

from whenbot.schedules import limits
from whenbot.schedules.sheets import Preset
from whenbot.store.states import Kind

# No database holds a NUL. A string with a pattern is also refused if it has half of a surrogate pair.
STORABLE = r"^[^\x00]*$"
_LONGEST_WORD = 200

Text = Annotated[str, Field(max_length=limits.REQUEST, pattern=STORABLE)]
Word = Annotated[str, Field(max_length=_LONGEST_WORD, pattern=STORABLE)]
Limit = Annotated[int, Field(ge=1, le=200)]
Id = Annotated[str, Path(max_length=_LONGEST_WORD, pattern=STORABLE)]
Reference = Annotated[
    str,
    Path(
        max_length=_LONGEST_WORD,
        pattern=STORABLE,
        description="Its id, or a name with no `/` in it.",
        examples=["standup"],
    ),
]


class Body(BaseModel, extra="forbid"):
    """A field that is misspelt is refused, and not silently left out."""


class ScheduleFields(Body):
    text: Text | None = Field(None, description="The message, the instruction, or a flow's name and parameters.")
    when: Text | None = Field(None, description="As in chat: “every weekday at 9:25am”, an ISO time, or cron.")
    to: Text | None = Field(
        None,
        description="Places, with commas between: `slack:#eng`, `slack:C0123`, `discord:@4567`. People go by ID. "
        "A person's token may also say `#eng` or `me`, and their new schedule goes to their DM unless this is given. "
        "The operator's must name each platform.",
    )
    name: Text | None = Field(None, description="It can stand in for the id, but not in a URL if it has a `/`.")
    description: Text | None = None
    status: Literal["active", "paused"] | None = None
    zone: Text | None = Field(None, description="Like `Europe/Berlin`. The caller's own unless given.")
    start: Text | None = Field(None, description="Of a time that repeats: “1 March”.")
    end: Text | None = Field(None, description="Of a time that repeats: “30 June”, “10 times”.")
    preset: Preset | None = Field(None, description="Repeats the one time in `when`.")
    late: Text | None = Field(None, description="How late it may still be sent: “1 hour”.")
    heads_up: Text | None = Field(None, description="How long before each post to announce it: “15 minutes”.")
    replaces: bool | None = Field(None, strict=True, description="Each post removes the last.")
    above: Text | None = Field(None, description="An exact line over an agent's result.")
    saved: Text | None = Field(None, description="A saved prompt's name, in place of `text`.")
    gate: Text | None = Field(None, description="What decides at each slot whether it runs: “feed https://…”.")
    agent: Text | None = None
    budget: Text | None = Field(None, description="For a month: “$5”.")
    context: Text | None = Field(None, description="Steps to take first, one on each line.")
    routes: Text | None = Field(None, description="Steps that take the result, one on each line.")
    hold: bool | None = Field(None, strict=True, description="An owner approves each result.")
    settings: Text | None = Field(None, description="All the other settings, as in chat, with semicolons between.")
    confirm: Word | None = Field(None, description="From a 409, to agree to what it asked.")


_STANDUP = {"text": "Standup in 5", "when": "every weekday at 9:25am", "to": "slack:C0123", "name": "standup"}


class NewSchedule(ScheduleFields, json_schema_extra={"examples": [_STANDUP]}):
    when: Text = Field(description=ScheduleFields.model_fields["when"].description)
    kind: Kind = Kind.MESSAGE


class ScheduleChange(ScheduleFields, json_schema_extra={"examples": [{"when": "weekdays at 10am", "version": 1}]}):
    """A field that is left out or null keeps its value, and an empty one is cleared."""

    version: int | None = Field(None, ge=1, description="The one that you saw. If there is a later one, it is a 409.")


class Pause(Body, json_schema_extra={"examples": [{"until": "next Monday"}]}):
    until: Word | None = Field(None, description="When it resumes by itself, as in chat.")


class Wake(Body, json_schema_extra={"examples": [{"routine": "default"}]}):
    routine: Word = Field("", description="Its id, name or agent. It is not needed if there is only one.")
