"""The Tasks tab."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from whenbot.schedules.tasks import Tasks
from whenbot.store.states import TaskStatus
from whenbot.web.pages import news
from whenbot.web.pages.frame import framed
from whenbot.web.pages.paging import PageNumber, paged
from whenbot.web.site import Site, Visitor

router = APIRouter()


@router.get("/tasks")
async def show(request: Request, visit: Visitor, page: PageNumber = 1) -> Response:
    return await framed(request, visit, "tasks.html", tasks=paged(await _tasks(visit.site).open(visit.actor), page))


@router.post("/tasks/{id}")
async def close(
    request: Request, visit: Visitor, id: str, status: Annotated[Literal["completed", "dismissed"], Form()]
) -> Response:
    await _tasks(visit.site).close(visit.actor, id, TaskStatus(status), visit.now)
    return news.redirect(news.came_from(request, visit, "/tasks"), status)


def _tasks(site: Site) -> Tasks:
    return Tasks(site.database, site.operations.views)
