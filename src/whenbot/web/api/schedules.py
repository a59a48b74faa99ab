"""The routes that find, add, change and stop schedules."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from whenbot.config.errors import BadInput, concerning
from whenbot.schedules.descriptions import ScheduleJson, schedule_json
from whenbot.schedules.finding import Finder, words_in
from whenbot.schedules.proposals import unclear
from whenbot.schedules.references import person_by_id, place_by_id
from whenbot.schedules.rights import Act
from whenbot.schedules.views import View
from whenbot.store.finding import Filter
from whenbot.store.states import LIVE, Kind, Status
from whenbot.timing import Question, read_end
from whenbot.web.api import repeats, saving
from whenbot.web.api.inputs import Limit, NewSchedule, Pause, Reference, ScheduleChange, Word
from whenbot.web.api.statuses import refusing
from whenbot.web.checking import editor_of
from whenbot.web.site import Caller, Visit

router = APIRouter(tags=["schedules"])


class Search(BaseModel):
    q: Word = Field("", description="Words, each in its id, name, description, text or what it watches.")
    status: list[Status] = Field(list(LIVE), description="Repeat it for several, like `kind`.")
    kind: list[Kind] = []
    to: Word = Field("", description="A place that it writes to, like `slack:C0123`.")
    author: Word = Field("", description="Like `slack:U0123`.")
    page: int = Field(1, ge=1, le=1_000_000)
    limit: Limit = 50


class ScheduleList(BaseModel):
    schedules: list[ScheduleJson]
    total: int
    total_capped: bool = Field(description="The counting stopped at `total`, and there are more.")
    next_page: int | None


@router.get("/schedules")
async def list_schedules(caller: Caller, search: Annotated[Search, Query()]) -> ScheduleList:
    """The soonest first."""
    site = caller.site
    found = await Finder(site.database, site.adapters, site.operations.views).page(caller.actor, _filter(search))
    return ScheduleList(
        # Past the end a person is shown the last page, which a program would take for more.
        schedules=list(map(schedule_json, found.views)) if found.number == search.page else [],
        total=found.total,
        total_capped=found.more,
        next_page=found.number + 1 if found.number < found.pages else None,
    )


@router.post("/schedules", status_code=201, responses=refusing(400, 404, 409))
async def add_schedule(caller: Caller, new: NewSchedule, response: Response, key: repeats.Key = None) -> ScheduleJson:
    """A repeat of an `Idempotency-Key` gives the schedule that was made, as it is now."""

    async def add(keep: repeats.Keep) -> None:
        await saving.save(caller, "", new, also=lambda connection, saved: keep(connection, saved.id, ""))

    request = ["add", new.model_dump(exclude={"confirm"}, exclude_none=True)]
    done = await repeats.at_most_once(caller, key, request, response, add)
    response.headers["Location"] = f"/api/schedules/{done.schedule_id}"
    return await get_schedule(caller, done.schedule_id)


@router.get("/schedules/{id}", responses=refusing(404))
async def get_schedule(caller: Caller, id: Reference) -> ScheduleJson:
    return schedule_json((await caller.site.operations.views.find(caller.actor, id))[0])


@router.patch("/schedules/{id}", responses=refusing(400, 404, 409))
async def update_schedule(caller: Caller, id: Reference, change: ScheduleChange) -> ScheduleJson:
    """The caller becomes its author, unless they are the operator."""
    return schedule_json(View(await saving.save(caller, id, change, change.version)))


@router.delete("/schedules/{id}", responses=refusing(404))
async def remove_schedule(caller: Caller, id: Reference) -> ScheduleJson:
    """Cancels it. It stays in the history, and `undo` in chat brings it back."""
    return await _apply(caller, Act.CANCEL, id)


@router.post("/schedules/{id}/pause", responses=refusing(400, 404))
async def pause_schedule(caller: Caller, id: Reference, pause: Pause | None = None) -> ScheduleJson:
    until = None
    if pause and pause.until:
        viewpoint = editor_of(caller.site).viewpoint(caller.actor, caller.now)
        with concerning("until"):
            if isinstance(reading := read_end(pause.until, viewpoint), Question):
                raise BadInput(str(unclear(reading)))
        until = reading
    return schedule_json(await caller.site.operations.apply(caller.actor, Act.PAUSE, id, caller.now, until))


@router.post("/schedules/{id}/resume", responses=refusing(404))
async def resume_schedule(caller: Caller, id: Reference) -> ScheduleJson:
    return await _apply(caller, Act.RESUME, id)


async def _apply(caller: Visit, act: Act, id: str) -> ScheduleJson:
    return schedule_json(await caller.site.operations.apply(caller.actor, act, id, caller.now))


def _filter(search: Search) -> Filter:
    filter = Filter(
        kinds=tuple(set(search.kind)),
        statuses=tuple(dict.fromkeys(search.status)),
        words=words_in(search.q),
        offset=(search.page - 1) * search.limit,
        limit=search.limit,
    )
    if search.to:
        with concerning("to"):
            filter = replace(filter, place=place_by_id(search.to).id)
    if search.author:
        with concerning("author"):
            author = person_by_id(search.author)
        filter = replace(filter, platform=author.platform, author=author.id)
    return filter
