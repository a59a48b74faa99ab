"""The routes that start runs, and show what came of them."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from whenbot.schedules import routines
from whenbot.schedules.descriptions import (
    RunInFullJson,
    RunJson,
    ScheduleJson,
    run_in_full_json,
    run_json,
    schedule_json,
)
from whenbot.schedules.inspection import Inspection, NoSuchRun, RunLine
from whenbot.schedules.rights import Act
from whenbot.schedules.switching import Switching
from whenbot.store import runs
from whenbot.store.runs import PastRun
from whenbot.store.states import Phase
from whenbot.web.api import repeats
from whenbot.web.api.inputs import Id, Limit, Reference, Wake, Word
from whenbot.web.api.statuses import refusing
from whenbot.web.site import Caller, Visit

router = APIRouter(tags=["runs"])

_UPCOMING = 5
_LOOKED_AHEAD = 500  # slots, since a routine sleeps through those outside its hours


class Started(BaseModel):
    schedule: str = Field(examples=["k3m9xq"])
    run: str = Field(description="`/api/runs/{id}` tells how it goes.")


class Paging(BaseModel):
    cursor: Word = Field("", description="The `next_cursor` of the page before.")
    limit: Limit = 50
    idle: bool = Field(True, description="With the slots at which a gate found nothing to do.")


class RunList(BaseModel):
    runs: list[RunJson] = Field(description="The newest first. There may be more even if the page is short.")
    next_cursor: str | None


class ScheduleStatus(BaseModel, json_schema_serialization_defaults_required=True):
    schedule: ScheduleJson
    running: bool = Field(default=False, description="A turn, a flow or a check is under way, or about to be.")
    phase: Phase | None = Field(default=None, description="Of a routine that is running.")
    upcoming: list[datetime] = Field(default=[], description="Its next five times.")
    last_run: RunJson | None = None


@router.post("/schedules/{id}/run", status_code=202, responses=refusing(404))
async def run_schedule(caller: Caller, id: Reference, response: Response, key: repeats.Key = None) -> Started:
    """Now, besides its own times."""

    async def which() -> str:
        return id

    return await _start(caller, which, key, ["run", id], response)


@router.post("/wake", status_code=202, responses=refusing(400, 404))
async def wake(caller: Caller, response: Response, body: Wake | None = None, key: repeats.Key = None) -> Started:
    """Runs a routine now. For owners."""
    site, routine = caller.site, body.routine if body else ""
    switching = Switching(site.database, site.settings, site.operations)
    return await _start(caller, lambda: switching.to_wake(caller.actor, routine), key, ["wake", routine], response)


@router.get("/schedules/{id}/status", responses=refusing(404))
async def get_status(caller: Caller, id: Reference) -> ScheduleStatus:
    views = caller.site.operations.views
    view, actor = await views.find(caller.actor, id)
    if not view.readable:
        return ScheduleStatus(schedule=schedule_json(view))
    view = await views.in_full(view, caller.now)
    (latest,) = await _inspection(caller).latest(actor, [view], caller.now)
    schedule, slots = view.schedule, []
    if schedule.next_slot and (rule := schedule.sound_rule):
        ahead = _LOOKED_AHEAD if schedule.options.hours else _UPCOMING
        slots = [schedule.next_slot, *rule.upcoming(schedule.next_slot, ahead)]
    return ScheduleStatus(
        schedule=schedule_json(view),
        running=view.running,
        phase=view.phase,
        upcoming=[slot for slot in slots if routines.is_active(schedule, slot)][:_UPCOMING],
        last_run=next(map(run_json, await _stored(caller, [latest.last] if latest.last else [])), None),
    )


@router.get("/schedules/{id}/runs", responses=refusing(404))
async def list_its_runs(caller: Caller, id: Reference, paging: Annotated[Paging, Query()]) -> RunList:
    return await _page(caller, id, paging)


@router.get("/runs")
async def list_runs(caller: Caller, paging: Annotated[Paging, Query()]) -> RunList:
    """Of all the schedules in the caller's list."""
    return await _page(caller, None, paging)


@router.get("/runs/{id}", responses=refusing(404))
async def get_run(caller: Caller, id: Id) -> RunInFullJson:
    seen = await _inspection(caller).run(caller.actor, id)
    for past in await _stored(caller, [seen.line]):
        return run_in_full_json(past, seen)
    raise NoSuchRun("That run has just left the history.")


async def _start(
    caller: Visit, which: Callable[[], Awaitable[str]], key: str | None, request: object, response: Response
) -> Started:
    async def start(keep: repeats.Keep) -> None:
        await caller.site.operations.apply(caller.actor, Act.RUN, await which(), caller.now, queued=keep)

    done = await repeats.at_most_once(caller, key, request, response, start)
    response.headers["Location"] = f"/api/runs/{done.run_id}"
    return Started(schedule=done.schedule_id, run=done.run_id)


async def _page(caller: Visit, id: str | None, paging: Paging) -> RunList:
    page = await _inspection(caller).runs(caller.actor, id, paging.limit, paging.cursor or None, paging.idle)
    return RunList(runs=list(map(run_json, await _stored(caller, page.runs))), next_cursor=page.cursor)


async def _stored(caller: Visit, shown: Sequence[RunLine]) -> list[PastRun]:
    """A line is cut down for a page, and the JSON has more."""
    return await caller.site.database.read(runs.in_full, [line.id for line in shown])


def _inspection(caller: Visit) -> Inspection:
    return Inspection(caller.site.database, caller.site.operations.views)
