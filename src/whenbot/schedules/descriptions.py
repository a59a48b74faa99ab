"""A schedule and a run as JSON, the same for the command line and the API. Their keys are public names."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, Field, JsonValue

from whenbot.schedules.inspection import RunInFull
from whenbot.schedules.late import write_policy
from whenbot.schedules.references import write_place
from whenbot.schedules.shaping import write_settings
from whenbot.schedules.views import View
from whenbot.store.records import Delivery, Place
from whenbot.store.runs import PastRun
from whenbot.store.states import DeliveryStatus, GateAnswer, Kind, Outcome, RunStatus, Status, Trigger


class ScheduleJson(BaseModel, title="Schedule", json_schema_serialization_defaults_required=True):
    id: str = Field(examples=["k3m9xq"])
    kind: Kind
    status: Status
    author: str | None = Field(description="Null for the operator.", examples=["slack:U0123"])
    readable: bool = Field(description="If not, it is in a conversation that you can't read, and the rest is null.")
    name: str | None = Field(default=None, examples=["standup"])
    description: str | None = None
    text: str | None = Field(default=None, examples=["Standup in 5"])
    to: str | None = Field(default=None, description="With commas between.", examples=["slack:C0123"])
    when: str | None = Field(default=None, examples=["every weekday at 9:25am"])
    zone: str | None = Field(default=None, examples=["Europe/Berlin"])
    next: datetime | None = None
    resumes: datetime | None = Field(default=None, description="When its pause ends by itself.")
    reason: str | None = Field(default=None, description="Why Whenbot paused it.")
    late: str | None = Field(default=None, description="How late it may be sent, if not by the usual policy.")
    settings: str | None = None
    failures: int | None = Field(default=None, description="Runs in a row.")
    version: int | None = Field(default=None, description="It counts edits.")


class RunJson(BaseModel, title="Run"):
    id: str
    schedule: str = Field(examples=["k3m9xq"])
    trigger: Trigger
    person: str | None = Field(description="Whom it was for, if it runs for each of several.")
    slot: datetime | None
    status: RunStatus
    outcome: Outcome | None = Field(description="Null until it has ended.")
    reason: str | None
    possibly_repeated: bool
    finished: datetime | None
    seconds: float | None = Field(description="How long it took.")
    seconds_late: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None = Field(description="In US dollars.")
    cost_assumed: bool | None = Field(description="The model's price is not known.")
    gate: GateAnswer | None
    gate_calls: int | None


class DeliveryJson(BaseModel, title="Delivery"):
    to: str = Field(examples=["slack:C0123"])
    status: DeliveryStatus
    link: str | None
    error: str | None


class RunInFullJson(RunJson, title="RunInFull"):
    result: str | None
    steps: list[dict[str, JsonValue]] = Field(description="Each has `key`, `tool`, `arguments`, `state` and `result`.")
    links: list[str]
    deliveries: list[DeliveryJson]
    withheld: bool = Field(description="There is more, which you may not read.")


def schedule_json(view: View) -> ScheduleJson:
    schedule = view.schedule
    author = f"{schedule.platform}:{schedule.author}" if schedule.author else None
    outside = ScheduleJson(id=schedule.id, kind=schedule.kind, status=schedule.status, author=author, readable=False)
    if not view.readable:
        return outside
    rule = schedule.sound_rule
    inside = {
        "readable": True,
        "name": schedule.name or None,
        "description": schedule.extras.description or None,
        "text": schedule.text,
        "to": ",".join(map(write_place, schedule.targets)),
        "when": rule and rule.describe(),
        "zone": rule and rule.zone_name,
        "next": schedule.next_slot,
        "resumes": schedule.resume_at,
        "reason": schedule.reason or None,
        "late": write_policy(schedule.late_limit) or None,
        "settings": write_settings(schedule) or None,
        "failures": schedule.failures,
        "version": schedule.version,
    }
    return outside.model_copy(update=inside)


def run_json(past: PastRun) -> RunJson:
    """What anyone may read who may know of the run."""
    run, spent = past.run, past.spent
    return RunJson(
        id=run.id,
        schedule=run.schedule,
        trigger=run.trigger,
        person=run.person,
        slot=run.slot,
        status=run.status,
        outcome=run.outcome,
        reason=past.explanation or None,
        possibly_repeated=past.possibly_repeated,
        finished=run.finished_at,
        seconds=_seconds(past.duration),
        seconds_late=_seconds(past.lateness),
        input_tokens=spent.input_tokens if spent else None,
        output_tokens=spent.output_tokens if spent else None,
        cost=round(spent.dollars, 6) if spent else None,
        cost_assumed=bool(spent.assumed) if spent else None,
        gate=run.gate,
        gate_calls=run.gate_calls,
    )


def run_in_full_json(past: PastRun, seen: RunInFull | None) -> RunInFullJson:
    """As far as it is in `seen`. None is for the operator, who sees all."""
    posts: Sequence[Delivery] = past.deliveries
    if seen:
        places = {(one.place.platform, one.place.id) for one in seen.deliveries}
        posts = [one for one in posts if (one.platform, one.channel) in places]
    return RunInFullJson(
        **vars(run_json(past)),
        result=past.run.result if not seen or seen.output else None,
        steps=json.loads(past.run.trace_json or "[]") if not seen or seen.trace else [],
        links=[one.link for one in posts if one.link],
        deliveries=list(map(_delivery_json, posts)),
        withheld=bool(seen and seen.withheld),
    )


def _delivery_json(one: Delivery) -> DeliveryJson:
    to = write_place(Place(platform=one.platform, id=one.channel, is_person=one.is_person, thread=one.thread))
    return DeliveryJson(to=to, status=one.status, link=one.link or None, error=one.error)


def _seconds(length: timedelta | None) -> float | None:
    return None if length is None else round(length.total_seconds(), 3)
