"""The JSON API. Each route hands its caller to an operation, which decides what they may do."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from fastapi.openapi.utils import get_openapi

from whenbot.web.api import runs, schedules, statuses, tasks
from whenbot.web.site import Caller

_ABOUT = "A token acts as its holder could in chat. Times are in UTC."

router = APIRouter(prefix="/api", responses=statuses.ANYWHERE, generate_unique_id_function=lambda route: route.name)
for _part in (schedules, runs, tasks):
    router.include_router(_part.router)


@router.get("/openapi.json", include_in_schema=False)
async def openapi(caller: Caller) -> dict[str, Any]:
    return _described()


@cache
def _described() -> dict[str, Any]:
    return get_openapi(title="Whenbot", version=version("whenbot"), description=_ABOUT, routes=router.routes)
