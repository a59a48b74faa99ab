"""RSS, Atom and JSON feeds in one shape. Slow to import and to run: for a thread."""

import io
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import feedparser
from pydantic import JsonValue

from whenbot.tools.pages import absolute, one_line

_LONGEST = 300  # characters of a title or a summary
_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?(?:rss|feed|RDF)\b", re.S)
# feedparser expands a feed's own entities, and a long one that is used often would fill the memory.
_ENTITY = re.compile(r"<!ENTITY[^<>]*>?")


@dataclass(frozen=True)
class Item:
    title: str
    link: str
    published: str | None  # UTC, like 2027-03-11T14:00:00Z
    summary: str
    id: str  # empty if the feed gives none


@dataclass(frozen=True)
class Feed:
    title: str
    items: list[Item]  # in the feed's own order


def xml_feed(text: str, url: str) -> Feed | None:
    if not _ROOT.match(text):
        return None
    # Given a string or bytes that name a file or a URL, feedparser would read that instead.
    stream = io.BytesIO(_ENTITY.sub("", text).lstrip().encode())
    headers = {"content-type": "application/xml; charset=utf-8"}
    parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    # Any XML whose root is called <feed> passes for "atom"; with its namespace it is "atom10".
    if not parsed.get("version") or (parsed.version == "atom" and not parsed.entries):
        return None
    return Feed(_words(parsed.feed.get("title_detail")), [_xml_item(entry, url) for entry in parsed.entries])


def json_feed(value: JsonValue, url: str) -> Feed | None:
    if not isinstance(value, dict) or "jsonfeed.org/version/" not in str(value.get("version")):
        return None
    if not isinstance(items := value.get("items"), list):
        return None
    return Feed(_short(value.get("title")), [_json_item(item, url) for item in items if isinstance(item, dict)])


def _xml_item(entry: Any, url: str) -> Item:
    time = entry.get("published_parsed") or dict.get(entry, "updated_parsed")  # its own `get` warns about this key
    summary = entry.get("summary_detail") or next(iter(entry.get("content", ())), None)
    link = entry.get("link") or next((one.get("href") for one in entry.get("enclosures", ())), "")
    published = _instant("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*time)) if time else None
    return Item(_words(entry.get("title_detail")), _link(link, url), published, _words(summary), entry.get("id") or "")


def _json_item(item: dict[str, JsonValue], url: str) -> Item:
    summary = item.get("summary") or item.get("content_text") or one_line(str(item.get("content_html") or ""))
    published = _instant(item.get("date_published") or item.get("date_modified"))
    link = _link(item.get("url") or item.get("external_url"), url)
    return Item(_short(item.get("title")), link, published, _short(summary), str(item.get("id") or ""))


def _words(detail: Any) -> str:
    if not detail:
        return ""
    return _short(one_line(detail["value"]) if "html" in detail["type"] else detail["value"])


def _short(value: JsonValue) -> str:
    text = " ".join(str(value or "").split())
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1].rstrip()}…"


def _link(href: JsonValue, base: str) -> str:
    return absolute(href, base) if isinstance(href, str) else ""


def _instant(written: JsonValue) -> str | None:
    try:
        at = datetime.fromisoformat(str(written))
        return f"{at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    except (ValueError, OverflowError):
        return None
