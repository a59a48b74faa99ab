"""`/healthz`. It needs no sign-in, so it says only which checks fail, and callers share one look at the database."""

import asyncio
import logging
from datetime import datetime, timedelta

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from whenbot.schedules import vitals
from whenbot.schedules.vitals import Vital
from whenbot.web.site import Site

log = logging.getLogger(__name__)

STARTING_FOR = timedelta(seconds=15)
PATIENCE = 4.0
_HOLDS_FOR = timedelta(seconds=1)


def router(site: Site) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    routes.add_api_route("/healthz", _Health(site).answer, methods=["GET", "HEAD"])
    return routes


class _Health:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._starting_until: datetime | None = site.clock() + STARTING_FOR
        self._look: asyncio.Task[list[Vital]] | None = None
        self._looked_at = site.clock()
        self._logged: list[Vital] = []

    async def answer(self) -> JSONResponse:
        now = self._site.clock()
        if self._look is None or (self._look.done() and abs(now - self._looked_at) >= _HOLDS_FOR):
            self._look, self._looked_at = asyncio.create_task(self._failing(now)), now
        look = self._look
        await asyncio.wait([look], timeout=PATIENCE)
        failing = look.result() if look.done() else [Vital.DATABASE]
        if failing and Vital.DATABASE not in failing and self._starting_until and now < self._starting_until:
            return JSONResponse({"status": "starting", "failing": failing})
        self._starting_until = None
        if failing != self._logged:
            self._logged = failing
            log.log(logging.WARNING if failing else logging.INFO, "Failing checks: %s.", ", ".join(failing) or "none")
        return JSONResponse({"status": "failing" if failing else "ok", "failing": failing}, 503 if failing else 200)

    async def _failing(self, now: datetime) -> list[Vital]:
        site = self._site
        try:
            return await site.database.read(vitals.failing, {*site.settings.platforms, *site.adapters}, now)
        except Exception:
            return [Vital.DATABASE]
