"""Turns each class of error into one answer: a page for a person, and JSON for a program."""

import logging

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from whenbot.cards import wording
from whenbot.config.errors import NotAllowed, StoreUnavailable, WhenbotError
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules.passes import NotSignedIn
from whenbot.schedules.rights import NeedsConfirmation
from whenbot.schedules.tasks import NoSuchTask
from whenbot.schedules.views import NoSuchSchedule
from whenbot.web import unsaved
from whenbot.web.problems import Problem, Refused, answer, code_of
from whenbot.web.rendering import page

log = logging.getLogger(__name__)

ERRORS = (WhenbotError, HTTPException, RequestValidationError, Exception)
_FOR_PROGRAMS = ("/api/", "/metrics", "/healthz")
_FIELDS = 30


async def refuse(request: Request, error: Exception) -> Response:
    status, message = explained(error)
    if request.url.path.startswith(_FOR_PROGRAMS):
        problem = Problem(error=message, code=code_of(status), fields=_fields(error))
        return answer(status, error.problem if isinstance(error, Refused) else problem, _headers(request, status))
    if isinstance(error, RequestValidationError):
        message = _in_plain_words(request, error)
    posted = await unsaved.posted_in(request) if status in (401, 503) else {}
    template = "signed_out.html" if status == 401 else "refusal.html"
    response = page(request, template, status, message=message, posted=posted, words=unsaved.words_in(posted))
    # A button returns to the page that it was pressed on, and this one's address may take only a POST.
    response.headers["Referrer-Policy"] = "strict-origin"
    return response


def explained(error: Exception) -> tuple[int, str]:
    match error:
        case Refused():
            return error.status, str(error)
        case NotSignedIn():
            return 401, str(error)
        case NotAllowed():
            return 403, str(error)
        case NoSuchSchedule() | NoSuchTask():
            return 404, str(error)
        case NeedsConfirmation():
            return 409, str(error)
        case PlatformError(fault=Fault.RETRY | Fault.UNKNOWN | Fault.INSTALLATION):
            return 503, f"{error} I have changed nothing. Try again in a moment."
        case StoreUnavailable():
            log.error("A web request failed. %s", error)
            return 503, "I can't use my database just now. Try again in a moment."
        case WhenbotError():
            return 422, str(error)
        case RequestValidationError():
            return 422, " ".join(f"{name}: {message}" for name, message in _fields(error).items())
        case HTTPException():
            return error.status_code, "There is no such page." if error.status_code == 404 else error.detail
    log.error("A web request failed", exc_info=error)
    return 500, wording.OUR_FAULT


def _in_plain_words(request: Request, error: RequestValidationError) -> str:
    names = " or ".join(f"“{name}”" for name in _fields(error))
    if request.method == "POST":
        return f"I can't use the {names} in that form, so nothing was saved. Go back, and reload the page."
    return f"I can't use the {names} in that address. Take it out, and choose from the page."


def _headers(request: Request, status: int) -> dict[str, str]:
    def takes(method: str) -> bool:
        scope = {**request.scope, "method": "GET" if method == "HEAD" else method}
        return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)

    if status == 405:
        # The router names only the methods of the first route with this path.
        return {"Allow": ", ".join(filter(takes, ("GET", "HEAD", "POST", "PATCH", "DELETE")))}
    return {"WWW-Authenticate": "Bearer"} if status == 401 else {}


def _fields(error: Exception) -> dict[str, str]:
    if not isinstance(error, RequestValidationError):
        return {error.about: str(error)} if isinstance(error, WhenbotError) and error.about else {}
    # A place is like ("query", "kind", 0), or for JSON that cannot be read, ("body", 17).
    return {
        [part for part in one["loc"] if isinstance(part, str)][:2][-1][:80]: f"{one['msg']}."
        for one in error.errors()[:_FIELDS]
    }
