"""The Tokens tab."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from whenbot.config.errors import BadInput
from whenbot.schedules.passes import NotSignedIn
from whenbot.store.states import PassKind
from whenbot.web.pages import news
from whenbot.web.pages.frame import framed
from whenbot.web.site import Visit, Visitor

router = APIRouter()
_MADE = "token"


@router.get("/tokens")
async def show(request: Request, visit: Visitor) -> Response:
    return await _page(request, visit, secret=await _just_made(request, visit))


@router.post("/tokens")
async def make(request: Request, visit: Visitor, name: Annotated[str, Form()] = "") -> Response:
    try:
        return news.redirect("/tokens", _MADE, await visit.site.passes.new_token(visit.actor, name, visit.now))
    except BadInput as error:
        return await _page(request, visit, name=name, error=str(error))


@router.post("/tokens/{id}/revoke")
async def revoke(visit: Visitor, id: str) -> Response:
    await visit.site.passes.revoke(visit.actor, id, visit.now)
    return news.redirect("/tokens", "revoked")


async def _just_made(request: Request, visit: Visit) -> str:
    what, secret = news.carried(request)
    with suppress(NotSignedIn):
        if what == _MADE:
            token = await visit.site.passes.find(PassKind.TOKEN, secret, visit.now)
            return secret if token.holder == visit.held.holder else ""
    return ""


async def _page(request: Request, visit: Visit, secret: str = "", name: str = "", error: str = "") -> Response:
    site = visit.site
    shown = {"tokens": await site.passes.tokens(visit.actor), "address": site.settings.site, "secret": secret}
    return await framed(request, visit, "tokens.html", 422 if error else 200, name=name, error=error, **shown)
