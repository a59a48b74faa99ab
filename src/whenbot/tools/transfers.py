"""The calls into aiohttp, behind `http.Web`, which imports this on first need."""

import asyncio
import socket
from collections.abc import Collection
from importlib.metadata import version
from ipaddress import ip_address

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from whenbot.schedules.hosts import covers
from whenbot.tools.addresses import Guard, literal
from whenbot.tools.fetched import Fetched
from whenbot.tools.tool import NoAnswer, ToolError

MEGABYTES = 5
REDIRECTS = 5
AT_ONCE = 100
_MOVED = (301, 302, 303, 307, 308)
_HEADERS = {"User-Agent": f"Whenbot/{version('whenbot')}"}
# The most specific first. Our own words, since aiohttp's can quote the whole URL, and a key in its query.
_CAUSES: dict[type[Exception], str] = {
    aiohttp.ClientConnectorDNSError: "There is no host called {host}, or its address cannot be looked up just now.",
    aiohttp.ClientConnectorCertificateError: (
        "The certificate of {host} is expired, for another host or not trusted. "
        "If it is your own, set SSL_CERT_FILE to a file that includes its authority."
    ),
    aiohttp.ClientSSLError: "A secure connection to {host} could not be set up.",
    aiohttp.ClientConnectorError: "{host} did not accept the connection.",
    Exception: "The answer from {host} was broken or cut short.",
}


class Transfers:
    def __init__(self, guard: Guard, seconds: float) -> None:
        self._guard = guard
        self._seconds = seconds
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=_GuardedResolver(guard), limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=_HEADERS,
            timeout=aiohttp.ClientTimeout(),
            trust_env=False,  # no proxy and no .netrc
            max_field_size=65_536,  # some sites' Content-Security-Policy is longer than the default of 8 kB
        )

    async def get(self, written: str, hosts: Collection[str]) -> Fetched:
        url = self._vetted(written, hosts)
        try:
            # The wait for a turn is not the server's slowness, so it is not timed.
            async with self._turns, asyncio.timeout(self._seconds):
                for _ in range(REDIRECTS + 1):
                    async with self._session.get(url, allow_redirects=False) as response:
                        if response.status not in _MOVED or "Location" not in response.headers:
                            return await _fetched(url, response)
                        try:
                            url = self._vetted(response.headers["Location"], hosts, url)
                        except ToolError as refusal:
                            raise ToolError(f"{url.raw_host} redirects elsewhere. {refusal}") from None
        except TimeoutError:
            raise NoAnswer(f"{url.raw_host} did not finish answering within {self._seconds:g} seconds.") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            cause = next(words for kind, words in _CAUSES.items() if isinstance(error, kind))
            raise NoAnswer(cause.format(host=url.raw_host)) from None
        raise ToolError(f"{url.raw_host} redirects more than {REDIRECTS} times. It may need a login or cookies.")

    async def close(self) -> None:
        await self._session.close()

    def _vetted(self, written: str, hosts: Collection[str], base: URL | None = None) -> URL:
        """The object that is checked is the one that is requested, so two parsers cannot disagree on its host."""
        try:
            url = base.join(URL(written)) if base else URL(written.strip())
            host = url.raw_host or ""
            host.encode("idna")  # as the resolver will: it takes no empty or overlong label
        except ValueError:
            raise ToolError("That is not a valid URL. Write it like https://example.com/page.") from None
        if url.scheme not in ("http", "https") or not host:
            raise ToolError("Only a URL that starts with https:// or http:// and a host can be fetched.")
        if "@" in url.raw_authority:
            raise ToolError("A URL with a user name or password in it cannot be fetched.")
        try:
            address = literal(host)
        except ValueError:
            raise ToolError(f"{host} is not a usual way to write an address. Write it like 203.0.113.5.") from None
        if not covers(hosts, host):
            raise ToolError(
                f"{host} is not among the hosts that may be fetched. An owner can write https://{url.host_subcomponent}"
                " in the instruction, or add it to the agent's hosts in whenbot.toml."
            )
        # aiohttp asks no resolver about an address.
        if address and not self._guard.permits(host, address):
            raise _not_public(host)
        return url.with_fragment(None)


class _GuardedResolver(aiohttp.ThreadedResolver):
    """aiohttp connects to the very addresses that this returns, so a second DNS answer cannot get round it."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if permitted := [one for one in found if self._guard.permits(host, ip_address(one["host"]))]:
            return permitted
        raise _not_public(host)


async def _fetched(url: URL, response: aiohttp.ClientResponse) -> Fetched:
    too_large = ToolError(f"The answer from {url.raw_host} is larger than the limit of {MEGABYTES} MB.")
    limit = MEGABYTES * 1_000_000
    if (response.content_length or 0) > limit:
        raise too_large
    body = bytearray()
    async for chunk in response.content.iter_any():  # decompressed a piece at a time
        body += chunk
        if len(body) > limit:
            raise too_large
    content_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Fetched(str(url), response.status, content_type, response.charset, bytes(body))


def _not_public(host: str) -> ToolError:
    return ToolError(
        f"{host} is not on the public internet. To allow it, list it under [http] private in whenbot.toml, "
        "and restart the bot."
    )
