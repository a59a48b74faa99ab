"""A loopback web server that answers as a test tells it to."""

from aiohttp import web


class Site:
    def __init__(self):
        self.handlers = {}
        self.requests = []
        self.bodies = []

    async def __aenter__(self):
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def serve(self, path, body=b"", content_type="text/plain", status=200, **headers):
        headers = {"Content-Type": content_type} | {name.replace("_", "-"): value for name, value in headers.items()}

        async def answer(_):
            return web.Response(body=body.encode() if isinstance(body, str) else body, status=status, headers=headers)

        return self.handle(path, answer)

    def handle(self, path, handler):
        self.handlers[path] = handler
        return self.url + path

    async def _handle(self, request):
        self.requests.append(request)
        self.bodies.append(await request.read())
        return await self.handlers[request.path](request)
