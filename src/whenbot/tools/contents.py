"""What a server's answer holds. Slow to import and to run: for a thread."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from pydantic import JsonValue
from pydantic_core import from_json
from w3lib.encoding import html_to_unicode

from whenbot.tools.feeds import Feed, json_feed, xml_feed
from whenbot.tools.fetched import Fetched
from whenbot.tools.pages import page_text
from whenbot.tools.tool import ToolError

_BINARY_TYPE = re.compile(r"image/(?!svg)|audio/|video/|font/|application/(pdf|zip|gzip)")
_BINARY = re.compile(r"\A%PDF-|[\x00-\x06]")
_HTML = re.compile(r"\s*<(!doctype html|html|head|body)\b", re.IGNORECASE)
_JSON = re.compile(r"\s*[\[{]")


def decoded(fetched: Fetched) -> str:
    declared = f"{fetched.content_type}; charset={fetched.charset}" if fetched.charset else None
    return html_to_unicode(declared, fetched.body)[1]


def contents(fetched: Fetched, read_page: Callable[[str, str], str] = page_text) -> Feed | JsonValue:
    """The whole of it, uncut. Feeds and JSON are told by their look, since servers often give them the wrong type."""
    try:
        return _contents(fetched, read_page)
    except ToolError:
        raise
    except Exception as error:  # feedparser raises many kinds on a broken feed
        raise ToolError(f"What {urlsplit(fetched.url).hostname} sent is too malformed to read.") from error


def _contents(fetched: Fetched, read_page: Callable[[str, str], str]) -> Feed | JsonValue:
    text, kind = decoded(fetched), fetched.content_type
    if feed := xml_feed(text, fetched.url):
        return feed
    if kind.endswith("json") or _JSON.match(text):
        try:
            # Unlike the json module, it refuses nesting too deep for what will walk the value.
            value: JsonValue = from_json(text, allow_inf_nan=False)
        except ValueError:
            pass
        else:
            return json_feed(value, fetched.url) or value
    if _BINARY_TYPE.match(kind) or _BINARY.search(text[:512]):
        raise ToolError(
            f"{urlsplit(fetched.url).hostname} sent a file that is not text ({kind[:60] or 'of no stated type'}). "
            "Only pages, text, JSON and feeds can be read."
        )
    is_page = "html" in kind or (kind != "text/plain" and _HTML.match(text))
    return read_page(text, fetched.url) if is_page else text
