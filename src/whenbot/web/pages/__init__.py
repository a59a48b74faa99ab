"""The dashboard's pages."""

from fastapi import FastAPI

from whenbot.web.pages import editing, heartbeat, listing, preview, report, runs, schedule, tasks, tokens


def add_to(app: FastAPI) -> None:
    # `/scheduler/new` must come before `/scheduler/{id}`.
    for part in (listing, preview, editing, schedule, runs, heartbeat, tasks, report, tokens):
        app.include_router(part.router, include_in_schema=False)
