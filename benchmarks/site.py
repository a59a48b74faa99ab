"""A site whose every page is 100 kB of markup, and differs from the others."""

from aiohttp import web

from benchmarks.loopback import Loopback

_ROW = '<tr class="row"><td><a href="/service/{0}">Service {0}</a></td><td><span class="ok">Working</span></td></tr>\n'
_ROWS = "".join(_ROW.format(n) for n in range(1_000))[:100_000].encode()


class Site(Loopback):
    def __init__(self) -> None:
        self.requests = 0

    @property
    def url(self) -> str:
        return f"http://{self.host}"

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        self.requests += 1
        return web.Response(body=f"<h1>Page {request.path}</h1><table>".encode() + _ROWS, content_type="text/html")
