"""What every route works with, and who is asking."""

import hashlib
import hmac
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from whenbot.config.errors import NotAllowed
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules.actors import Actor
from whenbot.schedules.operations import Operations
from whenbot.schedules.passes import NotSignedIn, Passes
from whenbot.store.database import Database
from whenbot.store.records import Pass
from whenbot.store.states import PassKind
from whenbot.web.lookups import Lookups

COOKIE = "whenbot"
_BEARER = HTTPBearer(auto_error=False, description="From `whenbot token new NAME`, or the dashboard's Tokens page.")


@dataclass(frozen=True)
class Site:
    database: Database
    settings: Settings
    adapters: Mapping[str, Adapter]  # those connected now
    operations: Operations
    clock: Callable[[], datetime]
    lookups: Lookups = field(default_factory=Lookups)

    @property
    def passes(self) -> Passes:
        return Passes(self.database, self.settings, self.adapters)


@dataclass(frozen=True)
class Visit:
    site: Site
    actor: Actor
    now: datetime
    held: Pass


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def csrf_token(request: Request) -> str:
    """Each form carries it as `csrf`. Another site cannot know it, since it cannot read the cookie."""
    return hashlib.sha256(f"csrf:{request.cookies.get(COOKIE, '')}".encode(errors="replace")).hexdigest()


async def session(request: Request) -> Pass:
    """Enough only for what shows and changes nothing of anyone's. It spares the platform a look-up."""
    site = site_of(request)
    held = await site.passes.find(PassKind.SESSION, request.cookies.get(COOKIE, ""), site.clock())
    if request.method not in ("GET", "HEAD"):
        sent = str((await request.form()).get("csrf", "")).encode(errors="replace")
        if not hmac.compare_digest(sent, csrf_token(request).encode()):
            raise NotAllowed("That form is from an earlier sign-in. Go back, reload the page, and send it again.")
    return held


async def _by_session(request: Request, held: Annotated[Pass, Depends(session)]) -> Visit:
    return await _visit(site_of(request), held)


async def _by_token(request: Request, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> Visit:
    if sent is None:
        raise NotSignedIn("Send a token, as `Authorization: Bearer …`. `whenbot token new NAME` makes one.")
    site = site_of(request)
    return await _visit(site, await site.passes.find(PassKind.TOKEN, sent.credentials, site.clock()))


async def _visit(site: Site, held: Pass) -> Visit:
    now = site.clock()
    return Visit(site, await site.passes.actor_of(held, partial(site.lookups.person, now=now)), now, held)


Visitor = Annotated[Visit, Depends(_by_session)]  # in a browser
Caller = Annotated[Visit, Depends(_by_token)]  # a program; a cookie will not do, so no other site can call for it
