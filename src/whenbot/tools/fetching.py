"""The `fetch` tool."""

import asyncio
import json
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from http.client import responses
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import Field, JsonValue

from whenbot.tools.http import Fetched, Web
from whenbot.tools.tool import Arguments, Tool, ToolError, Values

if TYPE_CHECKING:
    from whenbot.tools.feeds import Feed

CHARACTERS = 30_000
# One: a second would read no faster, and each busy thread makes the event loop wait for the interpreter.
READERS = ThreadPoolExecutor(1, "whenbot-reader")


class Fetch(Arguments):
    """Get a web page as text with its links, JSON as its value, or an RSS, Atom or JSON feed as its items."""

    url: str = Field(description="With https:// or http://.")
    start: int = Field(default=0, ge=0, description="Where to go on from, as given by a result that was cut.")


def fetch_tool(web: Web, hosts: Collection[str]) -> Tool:
    async def fetch(arguments: Fetch) -> JsonValue:
        fetched = await web.get(arguments.url, hosts)
        if not 200 <= fetched.status < 300:
            status = f"{fetched.status} {responses.get(fetched.status, '')}".strip()
            raise ToolError(f"{urlsplit(fetched.url).hostname} answered {status}.", fetched.may_pass)
        return await asyncio.get_running_loop().run_in_executor(READERS, _result, fetched, arguments.start)

    allowed = "any public host" if "*" in hosts else ", ".join(hosts) or "none"
    return Tool.of("fetch", Fetch, fetch, more=f"Hosts that may be fetched: {allowed}.")


def _result(fetched: Fetched, start: int) -> JsonValue:
    from whenbot.tools.contents import contents
    from whenbot.tools.feeds import Feed

    found = contents(fetched)
    if isinstance(found, Feed):
        return _items(found, start)
    if isinstance(found, str):
        return _part(found, start)
    written = _written(found)
    return found if len(written) <= CHARACTERS else _part(written, start)


def _part(text: str, start: int) -> str:
    if start and start >= len(text):
        raise ToolError(f"start is past the end: there are {len(text)} characters.")
    end = start + CHARACTERS
    if end >= len(text):
        return text[start:]
    return f"{text[start:end]}\n\n[Cut at character {end} of {len(text)}. For more, fetch again with start={end}.]"


def _items(feed: "Feed", start: int) -> Values:
    if start and start >= len(feed.items):
        raise ToolError(f"start is past the end: there are {len(feed.items)} items.")
    items: list[JsonValue] = []
    room = CHARACTERS
    for end, item in enumerate(feed.items[start:], start):
        shown: Values = {name: value for name, value in vars(item).items() if name != "id"}
        room -= len(_written(shown))
        if room < 0 and items:
            cut = f"Cut at item {end} of {len(feed.items)}. For more, fetch again with start={end}."
            return {"title": feed.title, "items": items, "cut": cut}
        items.append(shown)
    return {"title": feed.title, "items": items}


def _written(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
