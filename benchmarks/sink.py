"""Just enough of Slack to take posts as fast as they come, and note when each arrived.

The tests' stand-in checks every payload, and would be the slowest thing in the measurement.
"""

import asyncio
import json
import time

from aiohttp import web

from benchmarks.loopback import Loopback
from tests.stages.slack.workspace import TEAM

TOKENS = {"SLACK_BOT_TOKEN": "xoxb-bench", "SLACK_APP_TOKEN": "xapp-bench"}


class Sink(Loopback):
    def __init__(self) -> None:
        self.arrivals: list[tuple[float, bytes]] = []
        self._expected = 0
        self._all_in = asyncio.Event()

    @property
    def url(self) -> str:
        return f"http://{self.host}/api/"

    def expect(self, posts: int) -> asyncio.Event:
        self.arrivals, self._expected, self._all_in = [], posts, asyncio.Event()
        return self._all_in

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == "/api/chat.postMessage":
            self.arrivals.append((time.time(), await request.read()))
            if len(self.arrivals) == self._expected:
                self._all_in.set()
            body = json.dumps({"ok": True, "ts": f"{time.time():.6f}"})
            return web.Response(text=body, content_type="application/json")
        if request.path == "/socket":
            socket = web.WebSocketResponse()
            await socket.prepare(request)
            await socket.send_json({"type": "hello", "num_connections": 1})
            async for _ in socket:
                pass
            return socket
        answers = {
            "auth.test": {"team_id": TEAM, "user_id": "U1", "bot_id": "B1", "url": "https://bench.example/"},
            "apps.connections.open": {"url": f"ws://{self.host}/socket"},
            "conversations.info": {"channel": {"id": request.query.get("channel"), "name": "bench", "is_member": True}},
        }
        return web.json_response({"ok": True, **answers[request.path.removeprefix("/api/")]})
