"""Wakes when the words of a page, or of a part of it, change."""

from whenbot.config.errors import BadInput
from whenbot.tools.gates import sites
from whenbot.tools.gates.snapshots import compared, text_of
from whenbot.tools.gates.verdicts import GateBroken, Sighting
from whenbot.tools.gates.watching import Look, in_thread
from whenbot.tools.http import Fetched


async def watch(look: Look) -> Sighting:
    fetched, name = await sites.download(look, look.subject), sites.named(look)
    unchanged = f"No change at {name}."

    def read() -> Sighting:
        return compared(look, _text(look, fetched), name, unchanged)

    return await in_thread(sites.unless_known, look, fetched, unchanged, read)


def check_selector(selector: str) -> None:
    from whenbot.tools.pages import is_selector

    if not is_selector(selector):
        raise BadInput(f"“{selector[:100]}” is not a CSS selector. Write it like #price, .status or main h2.")


def _text(look: Look, fetched: Fetched) -> str:
    from whenbot.tools.contents import contents, decoded
    from whenbot.tools.feeds import Feed
    from whenbot.tools.pages import page_words

    if selector := look.gate.part:
        check_selector(selector)
        if (part := page_words(decoded(fetched), selector)) is None:
            raise GateBroken(f"Nothing at {look.subject} matches “{selector}”. The page may have been redesigned.")
    found = part if selector else contents(fetched, lambda html, _: page_words(html) or "")
    if isinstance(found, Feed):
        items = (f"{item.title} {item.link}\n{item.summary}" for item in found.items)
        found = "\n".join([found.title or "Feed", *items])
    if not (text := text_of(look.watching.secrets.hidden_in(found))):
        what = f"“{selector}” at {look.subject}" if selector else look.subject
        raise GateBroken(f"{what} has no text. It may need JavaScript, which is not run.")
    return text
