"""A chat-completions server that answers at once: a number of tool calls, and then a reply.

It does not parse what it is sent, so that it takes next to nothing from what is being measured.
"""

import json
import re

from aiohttp import web

from benchmarks.loopback import Loopback


class InstantModel(Loopback):
    def __init__(self, tool: str, arguments: dict[str, str], calls: float) -> None:
        self._function = {"name": tool, "arguments": json.dumps(arguments)}
        self._calls = calls
        self.requests = 0
        self.jobs: set[bytes] = set()  # the "job N" of each turn that has asked

    @property
    def url(self) -> str:
        return f"http://{self.host}/v1"

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        try:
            body = await request.read()
        except ConnectionResetError:  # the bot has been stopped
            return web.Response()
        self.requests += 1
        self.jobs.update(re.findall(rb"job \d+", body))
        choice = {"index": 0, "message": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}
        if body.count(b'"tool_call_id"') < self._calls:
            call = {"id": f"call-{self.requests}", "type": "function", "function": self._function}
            choice |= {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        completion = {"id": "c", "object": "chat.completion", "created": 1, "model": "instant"}
        return web.json_response(completion | {"choices": [choice], "usage": usage})
