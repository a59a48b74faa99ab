"""Wakes when a feed has items that it has not had before."""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from whenbot.cards.wording import plural
from whenbot.schedules.hosts import covers
from whenbot.store.states import GateAnswer
from whenbot.tools.gates import sites
from whenbot.tools.gates.digests import MARK, digest, mark, marks_in
from whenbot.tools.gates.findings import address, literal
from whenbot.tools.gates.verdicts import GateBroken, Sighting
from whenbot.tools.gates.watching import Look, in_thread
from whenbot.tools.http import Fetched
from whenbot.tools.tool import Values

if TYPE_CHECKING:
    from whenbot.tools.feeds import Item

GONE = 1_000  # items remembered after they have left the feed, since they often come back
_SUMMARIES = 10  # with more new items than this, the room goes to their titles


class _NoFeed(GateBroken):
    pass


async def watch(look: Look) -> Sighting:
    fetched = await sites.download(look, look.subject)
    try:
        return await in_thread(_sighting, look, fetched)
    except _NoFeed:
        url = await in_thread(_advertised, look, fetched)
    return await in_thread(_sighting, look, await sites.download(look, url))


def _advertised(look: Look, fetched: Fetched) -> str:
    from whenbot.tools.contents import decoded
    from whenbot.tools.pages import advertised_feeds

    feeds = [(url, host) for url in advertised_feeds(decoded(fetched), fetched.url) if (host := urlsplit(url).hostname)]
    if not feeds:
        raise GateBroken(f"{look.subject} is not a feed, and points to none. Watch it as a page, or name its feed.")
    for url, host in feeds:
        if covers(look.watching.hosts, host):
            return url
    raise GateBroken(f"The feed of {look.subject} is on another host, {feeds[0][1]}. Watch the feed's own URL.")


def _sighting(look: Look, fetched: Fetched) -> Sighting:
    unchanged = f"Nothing new at {sites.named(look)}."
    return sites.unless_known(look, fetched, unchanged, lambda: _news(look, fetched, unchanged))


def _news(look: Look, fetched: Fetched, unchanged: str) -> Sighting:
    from whenbot.tools.contents import contents
    from whenbot.tools.feeds import Feed

    if not isinstance(feed := contents(fetched, lambda html, _: html), Feed):
        raise _NoFeed(f"What {look.subject} gives as its feed is not one.")
    items = {mark(item.id or item.link or item.title or item.summary): item for item in feed.items}
    if len(items) > (most := look.room // MARK):
        raise GateBroken(f"{look.subject} has more items than the {most:,} that I can keep track of.")
    seen = dict.fromkeys(marks_in(str(look.before.get("seen", ""))))
    new = [item for key, item in items.items() if key not in seen]
    if look.before and not new:
        return Sighting(look.before, unchanged)
    kept = "".join(list(items | seen)[: min(len(items) + GONE, most)])
    state: Values = {"seen": kept, "digest": digest(kept)}
    if not look.before:
        return Sighting(state, f"{sites.named(look)} has {plural(len(items), 'item')}.")
    lines = [_line(look, item, with_summary=len(new) <= _SUMMARIES) for item in new]
    return Sighting(state, f"{plural(len(new), 'new item')} at {sites.named(look)}", GateAnswer.WAKE, lines, "item")


def _line(look: Look, item: "Item", with_summary: bool) -> str:
    hidden = look.watching.secrets.hidden
    title = literal(hidden(item.title))
    summary = literal(hidden(item.summary)) if with_summary or not title else ""
    link = address(hidden(item.link)) if item.link.startswith("http") else ""
    return f"- **{title or 'Untitled'}**{': ' * bool(summary)}{summary} {link}".rstrip()
