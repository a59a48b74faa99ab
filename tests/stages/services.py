"""The outside world on loopback: pages, a push service, and an MCP server over HTTP with one tool that acts."""

import asyncio

from aiohttp import web

_TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
_TOOLS = [
    {"name": "open", "description": "Open a ticket.", "inputSchema": _TEXT, "annotations": {"readOnlyHint": True}},
    {"name": "count", "description": "Count the tickets.", "inputSchema": {"type": "object"}},
]


class Services:
    def __init__(self):
        self.pages = {}
        self.fetched = []
        self.pushed = []
        self.push_status = 200
        self.tickets = []
        self.opened = asyncio.Event()
        self.answer = None  # an event for which `open` waits, once it has taken effect

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/mcp", self._mcp)
        app.router.add_get("/mcp", self._no_stream)
        app.router.add_post("/push", self._push)
        app.router.add_get("/{path:.*}", self._page)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.web = '[http]\nprivate = ["127.0.0.1", "localhost"]\n'
        self.mcp = f'[mcp.tickets]\nurl = "{self.url}/mcp"\nread_only = ["count"]\n'
        self.push = f'[push]\nphone = "json://127.0.0.1:{self.port}/push"\n'
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _page(self, request):
        self.fetched.append(request.path_qs)
        if request.path not in self.pages:
            raise web.HTTPNotFound
        return web.Response(text=self.pages[request.path], content_type="text/html")

    async def _push(self, request):
        if self.push_status == 200:
            self.pushed.append((await request.json())["message"])
        return web.Response(status=self.push_status)

    async def _no_stream(self, request):
        return web.Response(status=405)

    async def _mcp(self, request):
        asked = await request.json()
        if "id" not in asked:
            return web.Response(status=202)
        answer = {"error": {"code": -32601, "message": "Method not found"}}
        match asked["method"], asked.get("params", {}):
            case "initialize", {"protocolVersion": version}:
                about = {"serverInfo": {"name": "tickets", "version": "1"}, "capabilities": {"tools": {}}}
                answer = {"result": {"protocolVersion": version, **about}}
            case "tools/list", _:
                answer = {"result": {"tools": _TOOLS}}
            case "tools/call", {"name": name} as call:
                if name == "open":
                    self.tickets.append(call["arguments"]["text"])
                    self.opened.set()
                    if self.answer:
                        await self.answer.wait()
                answer = {"result": {"content": [{"type": "text", "text": f"Tickets: {len(self.tickets)}"}]}}
        return web.json_response({"jsonrpc": "2.0", "id": asked["id"], **answer})
