"""Fetches the files that people attach. Each request bears the bot's token, so it may go only to Slack."""

import asyncio

import aiohttp
from yarl import URL

from whenbot.platforms.events import Upload
from whenbot.platforms.posts import Fault, PlatformError
from whenbot_slack.api import Api, deadline_in
from whenbot_slack.faults import missing_scopes, sort

_FILE_HOSTS = {"files.slack.com", "files-origin.slack.com", "files.slack-gov.com"}
_REDIRECTS = 3


async def download(api: Api, upload: Upload, limit: int) -> bytes:
    if upload.size > limit:
        raise _too_large(upload, limit)
    try:
        async with asyncio.timeout_at(deadline_in()):
            return await _fetch(api, upload, limit)
    except (aiohttp.ClientError, OSError) as error:
        raise sort(error, posting=False) from None
    except ValueError:
        raise _not_in_slack(upload) from None


def is_slacks(url: URL, api_url: URL) -> bool:
    if not url.absolute or url.user or url.password:
        return False
    place = url.scheme, url.host, url.port
    return place in {(api_url.scheme, api_url.host, api_url.port), *(("https", host, 443) for host in _FILE_HOSTS)}


async def _fetch(api: Api, upload: Upload, limit: int) -> bytes:
    url, headers = URL(upload.url), {"Authorization": f"Bearer {api.client.token}"}
    for _ in range(_REDIRECTS + 1):
        if not is_slacks(url, URL(api.client.base_url)):
            break
        async with api.session().get(url, headers=headers, allow_redirects=False, proxy=api.client.proxy) as response:
            if not 300 <= response.status < 400:
                return await _content(response, upload, limit)
            url = url.join(URL(response.headers.get("Location", "")))
        if "redir" in url.query:  # the sign-in page, with where to go after it
            raise _no_scope()
    raise _not_in_slack(upload)


async def _content(response: aiohttp.ClientResponse, upload: Upload, limit: int) -> bytes:
    if response.status == 429 or response.status >= 500:
        raise PlatformError(Fault.RETRY, f"Slack couldn't give me “{upload.name}” just now. Try again in a minute.")
    if response.status in (401, 403):
        raise _no_scope()
    if response.status != 200:
        raise PlatformError(Fault.PAYLOAD, f"Slack no longer has “{upload.name}”. Attach it again.")
    # The sign-in page comes with a 200. An HTML file that someone attached comes as a download.
    if response.content_type == "text/html" and "Content-Disposition" not in response.headers:
        raise _no_scope()
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        if len(content) > limit:
            raise _too_large(upload, limit)
    return bytes(content)


def _no_scope() -> PlatformError:
    return PlatformError(Fault.PAYLOAD, missing_scopes("files:read"))


def _not_in_slack(upload: Upload) -> PlatformError:
    return PlatformError(Fault.PAYLOAD, f"I can't fetch “{upload.name}” from Slack. Upload the file itself.")


def _too_large(upload: Upload, limit: int) -> PlatformError:
    return PlatformError(Fault.PAYLOAD, f"“{upload.name}” is too large: there is room for {limit:,} bytes.")
