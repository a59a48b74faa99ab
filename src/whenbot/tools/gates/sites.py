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
        raise GateBroken(str(error), error.transient) from None
    if not 200 <= fetched.status < 300:
        raise GateBroken(f"{url} answered {fetched.status}.", fetched.may_pass)
    return fetched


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
