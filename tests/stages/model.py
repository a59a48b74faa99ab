"""A loopback model that plays a script, in the chat-completions, Responses and Anthropic formats."""

import asyncio
import inspect
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass

from aiohttp import web

_numbers = itertools.count(1)


@dataclass
class Call:
    name: str
    arguments: dict | str  # a string is sent as it is, which only the OpenAI formats can do

    @property
    def written(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


class ModelServer:
    """Each request takes the next line of `script`, or else `otherwise`.

    A line is a text, a `Call`, a list of calls, an HTTP status, an event to wait for before taking the next line, or a
    function from the request to a line. A request that the real API would refuse gets a 400, and takes no line.
    """

    def __init__(self):
        self.script = deque()
        self.otherwise = "All quiet."
        self.usage = (100, 20)  # input and output tokens; None leaves them out, except for Anthropic, which never does
        self.requests = []
        self.headers = []
        self.refusals = []  # why each 400 was given
        self.asked = asyncio.Event()
        self._formats = []

    async def __aenter__(self):
        app = web.Application(client_max_size=10**7)
        for wire in (_Completions(), _Responses(), _Anthropic()):
            app.router.add_post(wire.path, self._route(wire))
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def told(self, role, request=-1):
        """The text from system, user, assistant or tool in a request, given by its index or as itself."""
        wire, asked = self._find(request)
        return "\n".join(text for who, content in wire.said(asked) if who == role and (text := _text(content)))

    def tools(self, request=-1):
        """The names of the functions that a request offered, and the types of the provider's own tools."""
        wire, asked = self._find(request)
        return [tool["type"] if (name := wire.name(tool)) is None else name for tool in asked.get("tools") or []]

    def _find(self, request):
        index = request if isinstance(request, int) else self.requests.index(request)
        return self._formats[index], self.requests[index]

    def _route(self, wire):
        async def route(request):
            asked = await request.json()
            self.requests.append(asked)
            self.headers.append(request.headers)
            self._formats.append(wire)
            self.asked.set()
            if fault := next(itertools.chain(_faults_of_tools(wire, asked), wire.faults(asked)), None):
                self.refusals.append(fault)
                return _error(400, {"type": "invalid_request_error", "message": fault})
            line = await self._line(asked)
            if isinstance(line, int):
                return _error(line, {"message": f"Refused: {request.headers.get('Authorization')}"})
            return wire.answer([line] if isinstance(line, Call) else line, asked, self.usage)

        return route

    async def _line(self, asked):
        while True:
            line = self.script.popleft() if self.script else self.otherwise
            while callable(line):
                if inspect.isawaitable(line := line(asked)):
                    line = await line
            if not isinstance(line, asyncio.Event):
                return line
            await line.wait()


class _Completions:
    path = "/v1/chat/completions"

    def name(self, tool):
        return tool["function"]["name"] if tool["type"] == "function" else None

    def said(self, asked):
        return [(_role(message), message.get("content")) for message in asked["messages"]]

    def faults(self, asked):
        calls = []
        for are_results, messages in itertools.groupby(asked["messages"], lambda message: message["role"] == "tool"):
            if are_results:
                yield from _unmatched(calls, [message["tool_call_id"] for message in messages])
                calls = []
                continue
            for message in messages:
                yield from _unmatched(calls, [])
                calls = [call["id"] for call in message.get("tool_calls") or []]
        yield from _unmatched(calls, [])

    def answer(self, line, asked, usage):
        message, ending = {"role": "assistant", "content": line}, "stop"
        if isinstance(line, list):
            functions = [{"name": call.name, "arguments": call.written} for call in line]
            calls = [{"id": _id("call"), "type": "function", "function": function} for function in functions]
            message, ending = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
        body = {"id": _id("chatcmpl"), "object": "chat.completion", "created": 1, "model": asked["model"]}
        if usage:
            body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
        return web.json_response(body | {"choices": [{"index": 0, "message": message, "finish_reason": ending}]})


class _Responses:
    path = "/v1/responses"

    def name(self, tool):
        return tool["name"] if tool["type"] == "function" else None

    def said(self, asked):
        yield "system", asked.get("instructions")
        for item in self._items(asked):
            if item.get("type") == "function_call_output":
                yield "tool", item["output"]
            elif "role" in item:
                yield _role(item), item["content"]

    def faults(self, asked):
        def ids(kind):
            return [item["call_id"] for item in self._items(asked) if item.get("type") == kind]

        return _unmatched(ids("function_call"), ids("function_call_output"))

    def answer(self, line, asked, usage):
        if isinstance(line, list):
            functions = [{"name": call.name, "arguments": call.written} for call in line]
            output = [{"id": _id("fc"), "type": "function_call", "call_id": _id("call")} | one for one in functions]
        else:
            content = [{"type": "output_text", "text": line, "annotations": []}]
            output = [{"id": _id("msg"), "type": "message", "role": "assistant", "content": content}]
        body = {"id": _id("resp"), "object": "response", "created_at": 1, "model": asked["model"]}
        body |= {"status": "completed", "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        if usage:
            body["usage"] = {"input_tokens": usage[0], "output_tokens": usage[1], "total_tokens": sum(usage)}
        return web.json_response(body | {"output": [item | {"status": "completed"} for item in output]})

    def _items(self, asked):
        return [{"role": "user", "content": asked["input"]}] if isinstance(asked["input"], str) else asked["input"]


class _Anthropic:
    path = "/v1/messages"

    def name(self, tool):
        return tool["name"] if tool.get("type", "custom") == "custom" else None

    def said(self, asked):
        yield "system", asked.get("system")
        for message in asked["messages"]:
            for block in self._blocks(message):
                yield ("tool", block.get("content")) if block["type"] == "tool_result" else (message["role"], [block])

    def faults(self, asked):
        if not asked["messages"] or not all(message["content"] for message in asked["messages"]):
            yield "all messages must have non-empty content"
        calls = []
        # The API joins neighbouring messages of one role into a turn.
        for _, turn in itertools.groupby(asked["messages"], lambda message: message["role"]):
            blocks = [block for message in turn for block in self._blocks(message)]
            results = [block for block in blocks if block["type"] == "tool_result"]
            inner = [block for result in results for block in self._blocks(result)]
            if any(block["type"] == "text" and not block["text"].strip() for block in blocks + inner):
                yield "text content blocks must contain non-whitespace text"
            if any(result.get("is_error") and not result.get("content") for result in results):
                yield "a tool_result's content cannot be empty if is_error is true"
            if blocks[: len(results)] != results:
                yield "tool_result blocks must come first in their turn"
            yield from _unmatched(calls, [result["tool_use_id"] for result in results])
            calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        yield from _unmatched(calls, [])

    def answer(self, line, asked, usage):
        blocks, ending = [{"type": "text", "text": line}], "end_turn"
        if isinstance(line, list):
            assert not any(isinstance(call.arguments, str) for call in line), "Anthropic's arguments are an object"
            uses = [{"name": call.name, "input": call.arguments} for call in line]
            blocks, ending = [{"type": "tool_use", "id": _id("toolu")} | use for use in uses], "tool_use"
        usage = dict(zip(("input_tokens", "output_tokens"), usage or (0, 0), strict=True))
        message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": asked["model"], "usage": usage}
        if not asked.get("stream"):
            return web.json_response(message | {"content": blocks, "stop_reason": ending})
        events = [
            {"type": "message_start", "message": message | {"content": []}},
            *(event | {"index": index} for index, block in enumerate(blocks) for event in self._streamed(block)),
            {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
            {"type": "message_stop"},
        ]
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return web.Response(text=stream, content_type="text/event-stream")

    def _streamed(self, block):
        if block["type"] == "text":
            start, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "content_block": block | start}
        yield {"type": "content_block_delta", "delta": delta}
        yield {"type": "content_block_stop"}

    def _blocks(self, holder):
        content = holder.get("content") or []
        return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _faults_of_tools(wire, asked):
    tools = asked.get("tools") or []
    # Anthropic's own tools have a name too, which a function may not share.
    names = [name for tool in tools if (name := tool.get("name", wire.name(tool))) is not None]
    for name in names:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
            yield f"the tool name {name!r} is invalid"
        if names.count(name) > 1:
            yield f"the tool name {name!r} is repeated"


def _unmatched(calls, results):
    if sorted(calls) != sorted(results) or len(set(calls)) < len(calls):
        yield f"each tool call needs exactly one result: the calls are {calls}, and the results {results}"


def _role(message):
    return "system" if message["role"] == "developer" else message["role"]


def _text(content):
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content or [] if "text" in part)


def _id(prefix):
    return f"{prefix}_{next(_numbers)}"


def _error(status, error):
    return web.json_response({"type": "error", "error": error}, status=status, headers={"x-should-retry": "false"})
