"""A site whose every page is 100 kB of markup, and differs from the others."""

from aiohttp import web

_ROW = '<tr class="row"><td><a href="/service/{0}">Service {0}</a></td><td><span class="ok">Working</span></td></tr>\n'
_ROWS = "".join(_ROW.format(n) for n in range(1_000))[:100_000].encode()


class Site:
    def __init__(self) -> None:
        self.requests = 0

    async def __aenter__(self) -> "Site":
        self._runner = web.ServerRunner(web.Server(self._answer, access_log=None), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        self.requests += 1
        return web.Response(body=f"<h1>Page {request.path}</h1><table>".encode() + _ROWS, content_type="text/html")
