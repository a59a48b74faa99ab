"""The dashboard's pages."""

from fastapi import APIRouter

from whenbot.web.pages import editing, heartbeat, listing, preview, report, runs, schedule, tasks, tokens

router = APIRouter(include_in_schema=False)
# `/scheduler/new` must come before `/scheduler/{id}`.
for _pages in (listing, preview, editing, schedule, runs, heartbeat, tasks, report, tokens):
    router.include_router(_pages.router)
