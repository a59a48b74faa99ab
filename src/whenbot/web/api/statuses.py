"""The refusals that a route can give, for its OpenAPI."""

from typing import Any

from whenbot.web.problems import Problem

_MEANINGS = {
    400: "The body cannot be read.",
    401: "The token is missing, wrong or revoked.",
    403: "The token's holder may not do that, or the request came from another site.",
    404: "There is none such, or none that the token's holder may know of.",
    409: "`needs_confirmation`: send it again with `confirm`. `changed`: someone else saved it first.",
    411: "The body came with no Content-Length.",
    413: "The body is too long.",
    421: "The Host is not one of this site's names.",
    422: "It cannot be done as asked; `fields` says where. `key_reused`: the key was for another request.",
    500: "A fault in Whenbot, which is in its log.",
    503: "The database or the chat platform did not answer. Try again.",
}


def refusing(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


ANYWHERE = refusing(401, 403, 411, 413, 421, 422, 500, 503)
