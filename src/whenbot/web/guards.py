"""What is checked before any route sees a request, and the headers that every answer carries."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whenbot.web.problems import Problem, answer, code_of

BODY_LIMIT = 256_000  # bytes: the longest texts, with every character escaped
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guards:
    def __init__(self, app: ASGIApp, site: str) -> None:
        self._app = app
        self._site = urlsplit(site)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        app = answer(refusal[0], Problem(error=refusal[1], code=code_of(refusal[0]))) if refusal else self._app
        await app(scope, receive, with_headers)

    def _refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            return 421, "I don't answer to that name. To use it, set WHENBOT_WEB_URL."
        if method not in ("GET", "HEAD") and origin and origin.partition("://")[2] not in (host, self._site.netloc):
            return 403, "That request came from another site."
        if "transfer-encoding" in headers:
            return 411, "Send the body with a Content-Length."
        if int(headers.get("content-length", 0)) > BODY_LIMIT:
            return 413, f"A request can be {BODY_LIMIT:,} bytes long."
        return None

    def _is_ours(self, host: str) -> bool:
        """A stranger can point a public name at this machine, but not an address or a name with no dot."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            return bool(ipaddress.ip_address(name))
        except ValueError:
            return name == self._site.hostname or bool(name and "." not in name)
