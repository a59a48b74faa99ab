"""Fetching, for the gates that watch a URL."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from whenbot.store.options import Step
from whenbot.tools.gates.digests import digest
from whenbot.tools.gates.findings import address
from whenbot.tools.gates.verdicts import GateBroken, Sighting
from whenbot.tools.gates.watching import Look
from whenbot.tools.http import Fetched
from whenbot.tools.tool import ToolError

_LONGEST_NAME = 200
# `Web` raises one class for its own refusals and for a server's silence, so its words must tell them apart.
_SILENCES = {
    "There is no host called": "its address cannot be looked up",
    "The certificate of": "its certificate is expired, for another host or not trusted",
    "A secure connection to": "a secure connection could not be set up",
    "did not accept the connection": "it did not accept the connection",
    "was broken or cut short": "its answer was broken or cut short",
    "did not finish answering": "it did not answer in time",
}
# Bodies that differed from the stored one in nothing that counts. Storing each would be a write at every check.
_ALIKE: deque[str] = deque(maxlen=4_000)


async def get(look: Look, url: str) -> Fetched:
    step = Step(tool="fetch", arguments={"url": look.watching.secrets.hidden(url)})
    return await look.probe(step, lambda: look.watching.web.get(url, look.watching.hosts))


async def download(look: Look, url: str) -> Fetched:
    """Anything but a success breaks the gate."""
    try:
        fetched = await get(look, url)
    except ToolError as error:
        raise GateBroken(str(error), transient=silence(error) is not None) from None
    if not 200 <= fetched.status < 300:
        transient = fetched.status >= 500 or fetched.status in (408, 429)
        raise GateBroken(f"{url} answered {fetched.status}.", transient)
    return fetched


def silence(error: Exception) -> str | None:
    """Why no answer came. None if the refusal was our own."""
    return next((reason for words, reason in _SILENCES.items() if words in str(error)), None)


def named(look: Look) -> str:
    url = look.watching.secrets.hidden(look.subject)
    return address(url if len(url) <= _LONGEST_NAME else f"{url[:_LONGEST_NAME]}…")


def unless_known(look: Look, fetched: Fetched, unchanged: str, read: Callable[[], Sighting]) -> Sighting:
    """Spares the reading of a body that has been read before. For a thread."""
    body = digest(fetched.body)
    pair = digest(f"{look.gate.part} {body} {look.before.get('digest')}")
    if body == look.before.get("body") or pair in _ALIKE:
        return Sighting(look.before, unchanged)
    sighting = read()
    if sighting.state == look.before:
        _ALIKE.append(pair)
        return sighting
    return replace(sighting, state=sighting.state | {"body": body})
