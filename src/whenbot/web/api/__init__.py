"""The JSON API. Each route hands its caller to an operation, which decides what they may do."""

from typing import Any

from fastapi import FastAPI

from whenbot.web.api import runs, schedules, statuses, tasks
from whenbot.web.site import Caller

ABOUT = "A token acts as its holder could in chat. Times are in UTC."


def add_to(app: FastAPI) -> None:
    for part in (schedules, runs, tasks):
        app.include_router(
            part.router, prefix="/api", responses=statuses.ANYWHERE, generate_unique_id_function=lambda one: one.name
        )

    @app.get("/api/openapi.json", include_in_schema=False)
    async def openapi(caller: Caller) -> dict[str, Any]:
        return app.openapi()
