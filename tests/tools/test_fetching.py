import json
import re

import pytest

from tests.tools.website import Site
from whenbot.tools.fetching import fetch_tool
from whenbot.tools.http import Web
from whenbot.tools.pages import page_text
from whenbot.tools.tool import ToolError

PAGE = """<!doctype html><title> Café
news </title><base href="https://example.com/blog/"><style>p {}</style>
<link rel="alternate" type="application/rss+xml" href="/feed.xml"><link rel="alternate" hreflang="de" href="/de">
<nav><a href="/">Home</a></nav><script>track()</script><p hidden>Unseen</p><!-- a comment -->
<main><h1><span>Release</span> 2</h1><p>It is <b>out</b>:
  read<a href="notes"> the notes</a> &amp; <a href="javascript:go()">enjoy</a>.<a href="/icon"><svg></svg></a></p>
<ul><li><p>One</p></li><li></li><li>Two<br>lines</li></ul>
<a href="/card"><h2>Card</h2><p>Its text</p></a>
<table><tr><th>Plan</th><th>Price</th></tr><tr><td>Pro</td><td><del>$9</del> $5</td></tr></table>
<pre>if a:
    b()</pre><footer>By Ann</footer></main><footer>Imprint</footer>"""
TEXT = """Title: Café news
Feed: https://example.com/feed.xml

# Release 2

It is out: read [the notes](https://example.com/blog/notes) & enjoy.

- One

- Two
lines

[Card Its text](https://example.com/card)

Plan | Price
Pro | ~~$9~~ $5

if a:
    b()

By Ann"""
RSS = """
<?xml version="1.0"?><!-- made by a blog --><rss version="2.0"><channel><title>Café</title><item><title>A & B</title>
<link>https://example.com/1</link><pubDate>Thu, 11 Mar 2027 15:00:00 +0100</pubDate>
<description><![CDATA[<p>It is <a href="/x">out</a>.</p><script>no()</script>]]></description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Café</title><entry><title>A &amp; B</title>
<link href="https://example.com/1"/><updated>2027-03-11T14:00:00Z</updated>
<content type="html">&lt;p>It is out.&lt;/p></content></entry></feed>"""
JSON_FEED = """{"version": "https://jsonfeed.org/version/1.1", "title": "Café", "items": [7, {"title": "A & B",
"url": "https://example.com/1", "date_published": "2027-03-11T09:00:00-05:00", "content_html": "<p>It is out.</p>"}]}"""
ITEM = {"title": "A & B", "link": "https://example.com/1", "published": "2027-03-11T14:00:00Z", "summary": "It is out."}


@pytest.fixture
async def fetch():
    """Serves a body, and fetches it with the tool."""
    web = Web(["127.0.0.1"])
    async with Site() as site:

        async def fetch(body, content_type="text/plain", status=200, **arguments):
            url = site.serve("/", body, content_type, status)
            return await fetch_tool(web, ["127.0.0.1"]).call({"url": url, **arguments})

        yield fetch
        await web.close()


def test_the_description_lists_the_hosts():
    assert fetch_tool(Web([]), ["a.org", "*.b.org"]).description.endswith("may be fetched: a.org, *.b.org.")


@pytest.mark.parametrize("content_type", ["text/html", "application/octet-stream"])
async def test_a_page_is_its_text_links_and_feed_without_the_noise(fetch, content_type):
    assert await fetch(PAGE, content_type) == TEXT


async def test_an_empty_page_says_that_it_may_need_javascript(fetch):
    assert "may need JavaScript" in await fetch("<div id=app></div><script>draw()</script>", "text/html")


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<p>“café”".encode(), "text/html"),
        ("<p>“café”".encode(), "text/html; charset=nonsense"),
        ("<p>“café”".encode("cp1252"), "text/html; charset=iso-8859-1"),
        ("<meta charset=windows-1252><p>“café”".encode("cp1252"), "text/html"),
        ("“café”".encode("utf-16"), "text/plain"),
        ("“café”".encode(), "text/plain"),
    ],
)
async def test_text_is_decoded_as_a_browser_would(fetch, body, content_type):
    assert await fetch(body, content_type) == "“café”"


def test_a_page_may_nest_deeper_than_python_does():
    assert page_text("<div>" * 3_000 + "deep", "https://example.com") == "deep"


def test_a_page_of_too_many_tags_is_cut_and_says_so():
    assert page_text("first" + "<br>" * 100_001 + "last", "https://example.com").startswith("first\n\n[Cut: only")


@pytest.mark.timeout(10)
def test_formatting_that_is_left_open_does_not_multiply():
    html = "<p>" + "".join(f"<b id={number}>" for number in range(2_000)) + "<p>x" * 2_000
    assert page_text(html, "https://example.com").count("x") == 2_000


@pytest.mark.parametrize("content_type", ["application/json", "application/ld+json", "text/plain", "text/html"])
async def test_json_is_its_value(fetch, content_type):
    assert await fetch('\ufeff {"price": 1.5, "tags": ["é", null]}', content_type) == {
        "price": 1.5,
        "tags": ["é", None],
    }


@pytest.mark.parametrize("body", ['{"a": ', "[NaN]", "[" * 500 + "]" * 500, "<data><a>1</a></data>"], ids=range(4))
async def test_what_is_not_sound_json_comes_back_as_text(fetch, body):
    assert await fetch(body, "application/json") == body


@pytest.mark.parametrize("content_type", ["application/xml", "text/html", "application/octet-stream"])
@pytest.mark.parametrize("body", [RSS, ATOM, JSON_FEED], ids=["rss", "atom", "json"])
async def test_every_feed_has_one_shape_whatever_its_type(fetch, body, content_type):
    assert await fetch(body, content_type) == {"title": "Café", "items": [ITEM]}


async def test_a_feed_is_read_in_the_encoding_that_it_declares(fetch):
    body = RSS.strip().replace('"1.0"', '"1.0" encoding="koi8-r"').replace("Café", "Новости").encode("koi8-r")
    assert (await fetch(body, "application/rss+xml"))["title"] == "Новости"


async def test_a_feed_cannot_read_a_local_file_or_expand_entities(fetch, tmp_path):
    file = tmp_path / "feed.xml"
    file.write_text(RSS)
    assert await fetch(str(file), "application/rss+xml") == str(file)
    doctype = f'<!DOCTYPE rss [\n<!ENTITY a SYSTEM "{file.as_uri()}">\n<!ENTITY b "long">\n]>'
    feed = await fetch(f'{doctype}<rss version="2.0"><channel><title>&a; &b;</title></channel></rss>')
    assert not re.search("Café|long", feed["title"])


async def test_a_long_text_is_read_in_parts(fetch):
    body = "a" * 30_000 + "the rest"
    assert (await fetch(body)).endswith(
        "a\n\n[Cut at character 30000 of 30008. For more, fetch again with start=30000.]"
    )
    assert await fetch(body, start=30_000) == "the rest"
    with pytest.raises(ToolError, match="past the end"):
        await fetch(body, start=30_008)


async def test_long_json_is_cut_as_text(fetch):
    assert re.fullmatch(r"\[0,1,2,[\d,]+\s+\[Cut .* start=30000\.\]", await fetch(json.dumps([*range(10_000)])))


async def test_a_long_feed_is_cut_between_items(fetch):
    items = "".join(f"<item><title>{n}</title><description>{'word ' * 200}</description></item>" for n in range(120))
    body = f'<rss version="2.0"><channel>{items}</channel></rss>'
    first = await fetch(body)
    rest = await fetch(body, start=int(re.search(r"start=(\d+)", first["cut"])[1]))
    assert len(json.dumps(first)) < 32_000
    assert [item["title"] for item in first["items"] + rest["items"]] == [str(n) for n in range(120)]
    assert "cut" not in rest


async def test_a_failing_status_is_an_error(fetch):
    with pytest.raises(ToolError, match=r"127\.0\.0\.1 answered 404 Not Found"):
        await fetch("<p>Sorry", "text/html", 404)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [(b"GIF89a", "image/gif"), (b"%PDF-1.7\n", "application/octet-stream"), (b"PK\x03\x04\x00", "text/html")],
)
async def test_a_binary_file_is_an_error(fetch, body, content_type):
    with pytest.raises(ToolError, match=f"not text \\({content_type}\\)"):
        await fetch(body, content_type)
