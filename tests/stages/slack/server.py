"""The stand-in's wire: HTTP, tokens, Socket Mode, and failures on request."""

import asyncio
import json
import mimetypes
import uuid
from collections import defaultdict, deque

from aiohttp import WSMsgType, web

from tests.stages.slack.workspace import Refused

BOT_TOKEN = "xoxb-stage-bot-token"
APP_TOKEN = "xapp-1-stage-app-token"
_TAKE_JSON = ("chat.", "conversations.open", "conversations.join", "auth.", "apps.", "views.")


class Server:
    def __init__(self, methods, files, changed):
        self.tokens = {"bot": BOT_TOKEN, "app": APP_TOKEN}
        self.calls = []  # (method, arguments), refused ones too; "respond" for a reply URL, "upload", "download"
        self.sockets = []
        self.connections = 0
        self.bad_handshakes = 0
        self.acked = set()
        self.sends_scopes = True
        self.middlewares = []  # aiohttp's, if added before the start
        self.choose_socket = lambda sockets: sockets[-1]  # Slack sends each envelope to any one
        self._methods = methods
        self._files = files
        self._changed = changed
        self._on_ack = {}
        self._tickets = set()
        self._hooks = {}
        self._spoilers = defaultdict(deque)
        self._stopping = asyncio.Event()

    async def start(self):
        app = web.Application(middlewares=self.middlewares, client_max_size=2**24)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/link", self._link)
        app.router.add_post("/hooks/{hook}", self._hook)
        app.router.add_post("/upload/{file}", self._upload)
        app.router.add_get("/files-pri/{team}/{file}", self._download)
        app.router.add_get("/", self._sign_in)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        self.url = self._files.url = await self.listen()

    async def listen(self):
        """The URL of one more port on which all is served."""
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        return f"http://127.0.0.1:{self._runner.addresses[-1][1]}"

    async def stop(self):
        self._stopping.set()
        self.drop_sockets()
        await self._runner.cleanup()

    def spoil(self, method, how, times=1):
        """`how` is an HTTP status, an error code, "429:SECONDS", "lost" (done, then no answer), "hang" or "ok".

        The method "outbox" means only those posts that carry metadata.
        """
        self._spoilers[method].extend([how] * times)

    def called(self, method):
        return [args for name, args in self.calls if name == method]

    def hook(self, respond):
        """A new response_url."""
        name = uuid.uuid4().hex
        self._hooks[name] = [respond] * 5
        return f"{self.url}/hooks/{name}"

    async def send(self, kind, payload, attempt=0, on_ack=None):
        envelope = {"envelope_id": str(uuid.uuid4()), "type": kind, "payload": payload}
        envelope["accepts_response_payload"] = kind != "events_api"
        if kind == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        if on_ack:
            self._on_ack[envelope["envelope_id"]] = on_ack
        await self.frame(envelope)
        return envelope["envelope_id"]

    async def frame(self, frame):
        await self.choose_socket(self.sockets)[0].send_json(frame)

    def drop_sockets(self):
        """With no goodbye, as when a network fails."""
        while self.sockets:
            self.sockets.pop()[1].abort()

    async def _api(self, request):
        method = request.match_info["method"]
        args = dict(request.query)
        if request.content_type != "application/json":
            args |= await request.post()
        elif method.startswith(_TAKE_JSON) and request.body_exists:
            args |= await request.json()
        how = self._note(method, args)
        if how not in ("ok", "lost"):
            return await self._spoiled(how)
        try:
            answer = {"ok": True, **self._call(method, args, request.headers.get("Authorization", ""))}
        except Refused as refused:
            answer = refused.answer
        if how == "lost":
            request.transport.abort()
        headers = {"x-oauth-scopes": ",".join(sorted(self._methods.scopes))} if self.sends_scopes else {}
        return web.json_response(answer, headers=headers)

    def _note(self, method, args):
        self.calls.append((method, args))
        self._changed()
        spoilers = self._spoilers[method] or ("metadata" in args and self._spoilers["outbox"])
        return spoilers.popleft() if spoilers else "ok"

    async def _spoiled(self, how):
        if how == "hang":
            await self._stopping.wait()
            return web.Response(status=504)
        if how.startswith("429"):
            headers = {"Retry-After": how.partition(":")[2] or "0.1"}
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)
        if how.isdigit():
            return web.Response(status=int(how), text="<html>Something went wrong</html>", content_type="text/html")
        if how in ("invalid_blocks", "invalid_arguments"):
            why = {"messages": ["[ERROR] failed to match all allowed schemas [json-pointer:/blocks/0]"]}
            return web.json_response({"ok": False, "error": how, "response_metadata": why})
        return web.json_response({"ok": False, "error": how})

    def _call(self, method, args, authorization):
        token = authorization.removeprefix("Bearer ")
        if token not in self.tokens.values():
            raise Refused("invalid_auth" if token else "not_authed")
        if token != self.tokens["app" if method == "apps.connections.open" else "bot"]:
            raise Refused("not_allowed_token_type")
        if method == "apps.connections.open":
            self._tickets.add(ticket := uuid.uuid4().hex)
            return {"url": f"{self.url.replace('http', 'ws')}/link?ticket={ticket}"}
        if "." not in method or not hasattr(self._methods, method.replace(".", "_")):
            raise Refused("unknown_method")
        return getattr(self._methods, method.replace(".", "_"))(args)

    async def _hook(self, request):
        payload = await request.json()
        if (how := self._note("respond", payload)) != "ok":
            return await self._spoiled(how)
        uses = self._hooks.get(request.match_info["hook"])
        if not uses:
            return web.Response(status=404, text="used_url")
        try:
            uses.pop()(payload)
        except Refused as refused:
            return web.Response(status=400, text=refused.answer["error"])
        return web.json_response({"ok": True})

    async def _upload(self, request):
        content, file = await request.read(), self._files.held.get(request.match_info["file"])
        if (how := self._note("upload", dict(request.headers))) != "ok":
            return await self._spoiled(how)
        if file is None or file.complete or len(content) != file.size:
            return web.Response(status=400)
        file.content = content
        return web.Response(text=f"OK - {file.size}")

    async def _download(self, request):
        """Here `how` may also be a URL to redirect to."""
        how = self._note("download", dict(request.headers))
        if how != "ok":
            return web.Response(status=302, headers={"Location": how}) if "/" in how else await self._spoiled(how)
        known = request.headers.get("Authorization") == f"Bearer {self.tokens['bot']}"
        if not known or "files:read" not in self._methods.scopes:
            return web.Response(status=302, headers={"Location": f"/?redir={request.path}"})
        if (file := self._files.held.get(request.match_info["file"])) is None:
            return web.Response(status=404)
        self._methods.scopes_used.add("files:read")
        kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        headers = {"Content-Disposition": "attachment"} if "download" in request.query else {}
        return web.Response(body=file.content, content_type=kind, headers=headers)

    async def _sign_in(self, request):
        return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")

    async def _link(self, request):
        ticket = request.query.get("ticket")
        if ticket not in self._tickets:
            return web.Response(status=401)
        self._tickets.remove(ticket)
        if self.bad_handshakes:
            self.bad_handshakes -= 1
            return web.Response(status=503)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(entry := (socket, request.transport))
        self.connections += 1
        self._changed()
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    ack = json.loads(frame.data)
                    if on_ack := self._on_ack.pop(ack["envelope_id"], None):
                        on_ack(ack.get("payload"))
                    self.acked.add(ack["envelope_id"])
                    self._changed()
        finally:
            if entry in self.sockets:
                self.sockets.remove(entry)
            self._changed()
        return socket
