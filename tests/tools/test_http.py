"""Every URL here leads to the test's own loopback server, so that a hole in the guard would reach nothing else."""

import asyncio
import gzip
import socket
import subprocess
import sys

import pytest
from aiohttp.web import Response, StreamResponse

from tests.tools.website import Site
from whenbot.tools.aside import aside
from whenbot.tools.http import Fetched, Web
from whenbot.tools.tool import ToolError

HERE = ["127.0.0.1"]


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """Stands in for DNS: each name is the loopback address, but for missing.test."""
    asked, real = [], socket.getaddrinfo

    def look_up(host, *rest, **options):
        asked.append(host)
        if host == "missing.test":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return asked


async def get(url, hosts=("*",), private=HERE):
    web = Web(private)
    try:
        return await web.get(url, hosts)
    finally:
        await web.close()


async def test_an_answer_has_its_final_url_status_type_and_body(site):
    final = site.serve("/new", gzip.compress(b"gone"), "Text/HTML; charset=latin-1", 410, Content_Encoding="gzip")
    fetched = await get(site.serve("/old", status=301, Location="new#part"), HERE)
    assert fetched == Fetched(final, 410, "text/html", "latin-1", b"gone")
    assert site.requests[0].headers["User-Agent"].startswith("Whenbot/")


@pytest.mark.parametrize("host", ["127.0.0.1", "wiki.test", "[::ffff:127.0.0.1]", "１２７.０.０.１"])
async def test_a_private_address_is_not_reached_unless_listed(site, host):
    with pytest.raises(ToolError, match=r"not on the public internet.*\[http\] private"):
        await get(f"http://{host}:{site.port}/", private=[])
    assert not site.requests


@pytest.mark.parametrize("listed", ["wiki.test", "127.0.0.1", "127.0.0.0/8"])
async def test_a_listed_host_is_reached_at_the_one_address_that_was_checked(site, lookups, listed):
    site.serve("/", "hello")
    assert (await get(f"http://wiki.test:{site.port}/", private=[listed])).body == b"hello"
    assert lookups.count("wiki.test") == 1


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://2130706433:{}/", "not a usual way"),
        ("http://0x7f.0.0.1:{}/", "not a usual way"),
        ("http://127.1:{}/", "not a usual way"),
        ("http://ann:hunter2@127.0.0.1:{}/", "user name or password"),
        ("ws://127.0.0.1:{}/", "starts with https://"),
        ("file:///nothing", "starts with https://"),
        ("http://[127.0.0.1:{}/", "not a valid URL"),
        ("http://a..test:{}/", "not a valid URL"),
        ("http://127.0.0.1:port/", "not a valid URL"),
    ],
)
async def test_a_url_that_is_refused_at_first_is_refused_in_a_redirect(site, url, cause):
    url = url.format(site.port)
    for first in (url, site.serve("/go", status=302, Location=url)):
        with pytest.raises(ToolError, match=cause):
            await get(first)
    assert [request.path for request in site.requests] == ["/go"]


async def test_a_host_that_was_not_named_is_not_even_looked_up(site, lookups):
    other = f"http://other.test:{site.port}/"
    for first in (other, site.serve("/go", status=302, Location=other)):
        with pytest.raises(ToolError, match=r"other\.test is not among the hosts.*write https://other\.test"):
            await get(first, HERE)
    assert "other.test" not in lookups


@pytest.mark.parametrize("host", ["127.0.0.1", "other.test"])
async def test_a_listed_host_cannot_redirect_to_a_private_one(site, host):
    site.serve("/go", status=307, Location=f"http://{host}:{site.port}/inside")
    with pytest.raises(ToolError, match=f"{host} is not on the public internet"):
        await get(f"http://wiki.test:{site.port}/go", private=["wiki.test"])
    assert len(site.requests) == 1


async def test_redirects_are_followed_five_times(site):
    with pytest.raises(ToolError, match="more than 5 times"):
        await get(site.serve("/", status=302, Location="/"))
    assert len(site.requests) == 6


async def test_no_proxy_cookie_or_netrc_is_used(site, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site.serve("/", status=302, Location="/next", Set_Cookie="seen=1")
    site.serve("/next")
    async with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        await get(f"http://wiki.test:{site.port}/")
    assert not proxy.requests
    assert not {"Cookie", "Authorization"} & set(site.requests[-1].headers)


@pytest.mark.parametrize(
    ("headers", "start"),
    [({"Content-Length": "5000001"}, b""), ({"Content-Encoding": "gzip"}, gzip.compress(bytes(20_000_000))[:-20])],
    ids=["declared", "compressed"],
)
async def test_too_large_an_answer_is_refused_before_it_ends(site, headers, start):
    async def endless(request):
        response = StreamResponse(headers=headers)
        await response.prepare(request)
        await response.write(start)
        await asyncio.Event().wait()

    with pytest.raises(ToolError, match="larger than the limit of 5 MB"):
        await get(site.handle("/", endless))


async def test_a_server_that_never_answers_is_given_up(site, monkeypatch):
    monkeypatch.setattr("whenbot.tools.http.SECONDS", 0.05)
    with pytest.raises(ToolError, match=r"within 0\.05 seconds"):
        await get(site.handle("/", lambda _: asyncio.Event().wait()))


async def test_a_failure_names_its_cause_and_not_the_query(site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for url, cause in {
            f"http://missing.test:{site.port}/": "no host called missing.test",
            f"http://127.0.0.1:{deaf.getsockname()[1]}/": "did not accept the connection",
            f"https://127.0.0.1:{site.port}/": "secure connection",
            site.serve("/", "not gzip", Content_Encoding="gzip"): "broken or cut short",
        }.items():
            with pytest.raises(ToolError, match=cause) as failure:
                await get(f"{url}?key=hunter2")
            assert "hunter2" not in str(failure.value)


async def test_one_client_serves_both_event_loops_at_once(site):
    both = asyncio.Barrier(2)

    async def together(_):
        await both.wait()
        return Response(text="hello")

    url, web = site.handle("/", together), Web(HERE)
    answers = await asyncio.gather(web.get(url, HERE), aside(web.get(url, HERE)))
    await web.close()
    assert [one.body for one in answers] == [b"hello", b"hello"]


def test_making_the_tools_loads_no_heavy_library():
    program = """
import sys
from whenbot.tools import fetching, http, push, skills
fetching.fetch_tool(http.Web(["10.0.0.0/8"]), ["example.com"]), push.push_tool({})
print({"aiohttp", "apprise", "feedparser", "selectolax", "w3lib", "yaml"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
