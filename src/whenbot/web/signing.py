"""Signing in by a link, and signing out."""

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from whenbot.schedules.passes import SESSION_LASTS
from whenbot.store.states import PassKind
from whenbot.web.rendering import page
from whenbot.web.site import COOKIE, session, site_of

router = APIRouter(include_in_schema=False)


@router.get("/signin/{link}")
async def offer(request: Request, link: str) -> Response:
    """A link preview fetches this too, so it takes a press of the button to use the link up."""
    site = site_of(request)
    return page(request, "signin.html", name=(await site.passes.find(PassKind.LINK, link, site.clock())).name)


@router.post("/signin/{link}")
async def sign_in(request: Request, link: str) -> Response:
    site = site_of(request)
    secret = await site.passes.sign_in(link, site.clock())
    response, secure = RedirectResponse("/scheduler", 303), (site.settings.site or "").startswith("https:")
    response.set_cookie(COOKIE, secret, int(SESSION_LASTS.total_seconds()), secure=secure, httponly=True)
    return response


@router.post("/signout", dependencies=[Depends(session)])
async def sign_out(request: Request) -> Response:
    await site_of(request).passes.sign_out(request.cookies[COOKIE])
    response = RedirectResponse("/scheduler", 303)
    response.delete_cookie(COOKIE)
    return response
