"""One connection to an MCP server, on the aside loop. The SDK takes a second to import, so only this file does."""

import asyncio
import json
import logging
import math
import os
import re
import shutil
import sys
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from pydantic import JsonValue

from whenbot.config.definitions import Server, expanded, variables_in
from whenbot.config.errors import BadInput
from whenbot.config.secrecy import blanked, longest_first
from whenbot.tools.aside import aside
from whenbot.tools.tool import Effect, NoAnswer, Tool, ToolError, Values

# Their lines quote URLs, and whatever a server printed. "client" is the SDK's too.
for _logger in ("mcp", "client", "httpx2", "httpcore2"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL + 1)

_LONGEST_ERROR = 2_000
_UNSURE = "The call may have taken effect."


class Fault(Exception):
    """Why a server did not start, in our own words: a library's can quote the URL or a header."""

    def __init__(self, cause: str, transient: bool = False) -> None:
        super().__init__(cause)
        self.transient = transient


class Link:
    """Starts as it is made, and must be closed."""

    def __init__(self, name: str, server: Server, home: Path, start_seconds: float, call_seconds: float) -> None:
        self.name = name
        self._server, self._home = server, home
        self._call_seconds = call_seconds
        self._status = 0  # of the latest answer over HTTP
        self._listed: list[Tool] | Fault = Fault(f"It did not answer within {start_seconds:g} seconds.", transient=True)
        self._opened, self._settled = asyncio.Event(), asyncio.Event()
        # The SDK's shutdown is shielded from a scope's cancellation, but a task's would leave the child running.
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + start_seconds)
        self._task = asyncio.create_task(self._hold())

    async def tools(self) -> list[Tool]:
        """Under the server's own names. They may be called from any loop."""
        await self._settled.wait()
        if isinstance(self._listed, Fault):
            raise self._listed
        return self._listed

    async def close(self) -> None:
        await self._opened.wait()  # the SDK looks after a child only once it has finished starting it
        self._scope.cancel()
        await asyncio.wait([self._task])

    async def _hold(self) -> None:
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    client = await self._connect(stack)
                    pages = [await client.list_tools()]
                    while cursor := pages[-1].next_cursor:
                        pages.append(await client.list_tools(cursor=cursor))
                    self._listed = [self._tool(client, tool) for page in pages for tool in page.tools]
                    self._scope.deadline = math.inf
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._listed = self._fault(error)
        finally:
            self._opened.set()
            self._settled.set()

    async def _connect(self, stack: AsyncExitStack) -> Client:
        if self._server.url:
            url = expanded(self._server.url)
            # Making a client imports its transport and loads certificates.
            http = await stack.enter_async_context(await asyncio.to_thread(self._http, url))
            transport = streamable_http_client(url, http_client=http, keep_open_on_network_error=True)
        else:
            transport = stdio_client(self._process(), errlog=stack.enter_context(open(os.devnull, "w")))  # noqa: SIM115
        streams = await stack.enter_async_context(transport)
        self._opened.set()
        # With no callbacks, the SDK refuses requests for sampling, elicitation and roots.
        return await stack.enter_async_context(Client(nullcontext(streams), cache=None, validate_tool_results=False))

    def _process(self) -> StdioServerParameters:
        """The SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER to `env`."""
        env = {name: expanded(value.get_secret_value()) for name, value in self._server.env.items()}
        command = os.path.expanduser(self._server.command or "")
        folders = [env.get("PATH") or os.environ.get("PATH", os.defpath), os.path.dirname(sys.executable)]
        found = shutil.which(
            self._home / command if os.path.dirname(command) else command, path=os.pathsep.join(folders)
        )
        if not found:
            raise Fault(f"There is no program “{self._server.command}”. Install it, or give its path in whenbot.toml.")
        args = [expanded(one) for one in self._server.args]
        return StdioServerParameters(command=os.path.abspath(found), args=args, env=env, cwd=self._home)

    def _http(self, url: str) -> httpx2.AsyncClient:
        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self._status = response.status_code

        headers = {name: expanded(value.get_secret_value()).strip() for name, value in self._server.headers.items()}
        if not re.match("https?://[^/]", url):
            raise Fault("Its url must start with https:// or http://.")
        if not all(re.fullmatch("[!-9;-~]+\n[\t -~]*", f"{name}\n{value}") for name, value in headers.items()):
            raise Fault("One of its headers has a character that HTTP does not allow.")
        return httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [note]})

    def _fault(self, error: BaseException) -> Fault:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Fault | BadInput):
            return Fault(str(error))
        if self._status in (401, 403):
            return Fault(f"It refused the credentials (HTTP {self._status}). Check its headers in whenbot.toml.")
        if self._status >= 300:
            return Fault(f"It answered with HTTP {self._status}. Check that it is up, and its url.", transient=True)
        if isinstance(error, httpx2.InvalidURL):
            return Fault("Its url is not valid.")
        if isinstance(error, OSError) and self._server.command:
            lasting = isinstance(error, FileNotFoundError | PermissionError)
            return Fault(f"Its command could not be run: {error.strerror}.", transient=not lasting)
        if not _is_lost(error):
            return Fault("It did not answer as an MCP server with tools does.", transient=True)
        if self._server.command:
            return Fault("It stopped as it was starting. Run its command by hand to see why.", transient=True)
        return Fault("I could not reach it. Check that it is up, and its url.", transient=True)

    def _tool(self, client: Client, tool: types.Tool) -> Tool:
        async def call(values: Values) -> JsonValue:
            return await aside(self._call(client, tool.name, values))

        # OpenAI refuses an object's schema that has no properties.
        parameters = {"type": "object", "properties": {}} | tool.input_schema
        return Tool(tool.name, tool.description or tool.title or "", parameters, call, Effect.ACTS)

    async def _call(self, client: Client, tool: str, values: Values) -> JsonValue:
        server = f"The MCP server “{self.name}”"
        if self._task.done() or self._scope.cancel_called:
            raise ToolError(f"{server} is no longer connected.")
        try:
            # What cannot be written would break the connection, for every other call too.
            json.dumps(values, ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            raise ToolError("The arguments hold a character or number that JSON does not allow.") from None
        try:
            with anyio.fail_after(self._call_seconds):
                result = await client.call_tool(tool, values)
        except TimeoutError:
            raise NoAnswer(f"{server} did not answer within {self._call_seconds:g} seconds. {_UNSURE}") from None
        except Exception as error:
            if _is_lost(error):
                raise NoAnswer(f"{server} has stopped, or is out of reach. {_UNSURE}") from None
            if 300 <= self._status < 400:
                raise ToolError(f"{server} redirects elsewhere. Check its url in whenbot.toml.") from None
            if self._status > 500:
                raise ToolError(f"{server} answered with HTTP {self._status}. {_UNSURE}") from None
            if isinstance(error, MCPError):
                raise ToolError(f"{server} answered with an error: {self._discreet(error.message)}") from None
            raise ToolError(f"{server} gave an answer that I could not read. {_UNSURE}") from None
        text = "\n".join(map(_text, result.content))
        structured: JsonValue = result.structured_content
        if result.is_error:
            raise ToolError(self._discreet(text or json.dumps(structured or "The tool failed, and gave no reason.")))
        return text if structured is None else structured

    def _discreet(self, error: str) -> str:
        """A server may quote what it was given."""
        server = self._server
        written = [
            server.url or "",
            *(one.get_secret_value() for one in (*server.env.values(), *server.headers.values())),
        ]
        values = [expanded(one) for one in written]
        values += [one.rpartition(" ")[2] for one in values]  # the token of "Bearer …"
        values += [os.environ[name] for one in (*written, *server.args) for name in variables_in(one)]
        return blanked(error, longest_first(values))[:_LONGEST_ERROR]


def _is_lost(error: BaseException) -> bool:
    closed = isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED
    return closed or isinstance(error, httpx2.RequestError | anyio.ClosedResourceError | anyio.BrokenResourceError)


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.EmbeddedResource():
            return f"[a file ({block.resource.mime_type or 'binary'}), not shown]"
        case types.ResourceLink():
            return f"[a link to {block.name}: {block.uri}]"
    return f"[{block.type} ({block.mime_type}), not shown]"
