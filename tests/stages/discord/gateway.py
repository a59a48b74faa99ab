"""The gateway: identify, heartbeats, events by intent, and resuming."""

import asyncio
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

GUILDS, MEMBERS, PRESENCES, GUILD_MESSAGES, DIRECT_MESSAGES, CONTENT = (1 << bit for bit in (0, 1, 8, 9, 12, 15))


@dataclass
class Session:
    intents: int
    frames: list[str] = field(default_factory=list)
    outgoing: asyncio.Queue | None = None  # None while it is disconnected

    def dispatch(self, event, data):
        self.frames.append(json.dumps({"op": 0, "t": event, "s": len(self.frames) + 1, "d": data}))
        if self.outgoing:
            self.outgoing.put_nowait(self.frames[-1])


class Gateway:
    def __init__(self, stage):
        self._stage = stage
        self._sockets = set()
        self.sessions: dict[str, Session] = {}
        self.identifies = self.resumes = 0
        self.down = False
        self.refuse_with = None  # a close code for every identify
        self.refuse_resume_with = None

    @property
    def live(self):
        return [session for session in self.sessions.values() if session.outgoing]

    def dispatch(self, event, data, intent=0):
        for session in self.sessions.values():
            if session.intents & intent == intent:
                session.dispatch(event, data(session) if callable(data) else data)

    async def drain(self):
        while any(not session.outgoing.empty() for session in self.live):
            await asyncio.sleep(0.001)

    def expire_sessions(self):
        """Those that are disconnected can no longer be resumed."""
        self.sessions = {name: session for name, session in self.sessions.items() if session.outgoing}

    async def hang_up(self, code=4000):
        for session in self.live:
            session.outgoing = None
        await asyncio.gather(*(socket.close(code=code) for socket in list(self._sockets)))

    async def serve(self, request):
        if self.down:
            return web.Response(status=503)
        socket, outgoing = web.WebSocketResponse(timeout=1), asyncio.Queue()
        await socket.prepare(request)
        self._sockets.add(socket)
        writer = asyncio.create_task(_write(socket, outgoing, request.query.get("compress")))
        outgoing.put_nowait(json.dumps({"op": 10, "d": {"heartbeat_interval": 41250}}))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT and (code := self._receive(frame.json(), outgoing)):
                    await socket.close(code=code)
                self._stage.changed()
        finally:
            writer.cancel()
            self._sockets.discard(socket)
            for session in self.live:
                if session.outgoing is outgoing:
                    session.outgoing = None
            self._stage.changed()
        return socket

    def _receive(self, frame, outgoing):
        """Returns the code to close with, if the frame is refused."""
        op, data = frame["op"], frame["d"]
        if op == 1:
            outgoing.put_nowait(json.dumps({"op": 11}))
        elif op not in (2, 6):
            return 4001
        elif data["token"] != self._stage.token:
            return 4004
        elif op == 2:
            return self._identify(data["intents"], outgoing)
        elif self.refuse_resume_with:
            return self.refuse_resume_with
        elif session := self.sessions.get(data["session_id"]):
            self.resumes += 1
            session.outgoing = outgoing
            for missed in session.frames[data["seq"] :]:
                outgoing.put_nowait(missed)
            session.dispatch("RESUMED", {})
        else:
            outgoing.put_nowait(json.dumps({"op": 9, "d": False}))
        return None

    def _identify(self, intents, outgoing):
        stage, world = self._stage, self._stage.world
        self.identifies += 1
        if intents & (MEMBERS | PRESENCES | (0 if stage.content_intent else CONTENT)):
            return 4014
        if self.refuse_with:
            return self.refuse_with
        name = f"session-{self.identifies}"
        session = self.sessions[name] = Session(intents, outgoing=outgoing)
        ready = {"session_id": name, "resume_gateway_url": stage.env["DISCORD_GATEWAY_URL"]}
        ready |= {"user": world.users[world.bot], "guilds": [{"id": world.id, "unavailable": True}]}
        session.dispatch("READY", ready | {"application": {"id": world.bot, "flags": 0}})
        session.dispatch("GUILD_CREATE", world.guild())
        return None


async def _write(socket, outgoing, compression):
    """One stream lasts for the connection. The SDK asks for zstd instead where it has it, and then gets text."""
    stream = zlib.compressobj(1) if compression == "zlib-stream" else None
    with suppress(ConnectionError):
        while True:
            frame = await outgoing.get()
            if stream:
                await socket.send_bytes(stream.compress(frame.encode()) + stream.flush(zlib.Z_SYNC_FLUSH))
            else:
                await socket.send_str(frame)
