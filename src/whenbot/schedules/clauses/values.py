"""Reads what follows a keyword: a name, a list, a length of time or a choice."""

import ipaddress
import re
from urllib.parse import urlsplit

from whenbot.config.errors import BadInput
from whenbot.schedules import limits
from whenbot.schedules.clauses.quoting import is_quoted, masked, shown, unquoted
from whenbot.schedules.late import read_length, write_length
from whenbot.store.options import Replies
from whenbot.timing import CARDINALS

PERSON = r"(?:<@[^<>\n]+>|@[\w.-]*\w|(?:me|myself)\b|(?:slack|discord|terminal):(?:@&?)?\w+)"
NOTHING = frozenset(("none", "off", "no", "nothing", "nobody", "no one", "default"))
EVERYTHING = frozenset(("all", "any", "anything", "anyone", "everything", "everyone"))
CONJUNCTIONS = frozenset(("and", "&", "+"))
WORD = re.compile(r"\w[\w.-]*")
_PLACE = re.compile(r"<[@#][^<>\n]+>|[#@][^\s<>]+|here|me|myself|[a-z]{3,20}:\S+", re.IGNORECASE)
_PERSON = re.compile(PERSON, re.IGNORECASE)
_HOST = re.compile(r"\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*")
_REPLIES = {
    r"ignored?|off|none": Replies.IGNORED,
    r"(?:pass(?:ed)?|forward(?:ed)?)(?: on)?(?: to (?:me|the owner))?|to me": Replies.PASSED,
    r"answer(?:ed)?": Replies.ANSWERED,
    r"default": None,
}


def plain(written: str) -> str:
    return " ".join(written.lower().split())


def read_word(written: str, what: str) -> str:
    if not written:
        raise BadInput(f"It names no {what}.")
    if not is_quoted(written) and not WORD.fullmatch(written):
        raise BadInput(f"{shown(written)} is not the name of one {what}.")
    return unquoted(written)


def read_defined(written: str, what: str) -> str:
    """A name from whenbot.toml. Those are in lower case, and phones capitalise."""
    return read_word(written if is_quoted(written) else written.lower(), what)


def read_name(written: str) -> str:
    if not written:
        raise BadInput("It gives no name.")
    name = "" if plain(written) in NOTHING else unquoted(written).strip()
    limits.check_name(name)
    return name


def read_tools(written: str) -> tuple[str, ...]:
    return tuple(read_word(item, "tool") for item in _items(written, "tools"))


def read_hosts(written: str) -> tuple[str, ...]:
    return tuple(_host(unquoted(item)) for item in _items(written, "hosts"))


def read_places(written: str) -> tuple[str, ...]:
    return _matching(_items(written, "people or channels"), _PLACE, "a person or a channel")


def read_people(written: str) -> tuple[str, ...]:
    return _matching(_items(written, "people"), _PERSON, "a person or a group")


def read_seconds(written: str, shortest: int, longest: int) -> int:
    seconds = read_length(written)
    if seconds is None or not shortest <= seconds <= longest:
        raise BadInput(f"It takes a length of time from {write_length(shortest)} to {write_length(longest)}.")
    return seconds


def read_count(written: str, most: int) -> int:
    count = int(written) if re.fullmatch("[0-9]{1,9}", written) else CARDINALS.get(written.lower(), 0)
    if not 1 <= count <= most:
        raise BadInput(f"It takes a number from 1 to {most}.")
    return count


def read_switch(written: str, default: bool) -> bool:
    words = plain(written)
    if words not in ("", "on", "yes", "true", "false", *NOTHING):
        raise BadInput("It can only be on or off.")
    return default if words == "default" else words in ("", "on", "yes", "true")


def read_replies(written: str) -> Replies | None:
    for words, replies in _REPLIES.items():
        if re.fullmatch(words, plain(written).replace(" replies", "")):
            return replies
    raise BadInput("Replies can be ignored, passed, answered or default.")


def _items(written: str, what: str) -> list[str]:
    if plain(written) in NOTHING:
        return []
    items = [written[item.start() : item.end()] for item in re.finditer(r"[^\s,]+", masked(written))]
    items = [item for item in items if item.lower() not in CONJUNCTIONS]
    if not items or any(item.lower() in NOTHING | EVERYTHING for item in items):
        raise BadInput(f"Name the {what} one by one, or write none.")
    return items


def _matching(items: list[str], pattern: re.Pattern[str], what: str) -> tuple[str, ...]:
    for item in items:
        if not pattern.fullmatch(item):
            raise BadInput(f"{shown(item)} is not {what}. Pick from the list that opens when you type @.")
    return tuple({"me": "me", "myself": "me", "here": "here"}.get(item.lower(), item) for item in items)


def _host(written: str) -> str:
    if _is_address(written):
        return written.lower()
    try:
        host = (urlsplit(written if "://" in written else f"//{written}").hostname or "").rstrip(".")
    except ValueError:
        host = ""
    if len(host) > 253 or not (_HOST.fullmatch(host) or _is_address(host)):
        raise BadInput(f"{shown(written)} is not a host.")
    return host


def _is_address(written: str) -> bool:
    try:
        ipaddress.ip_address(written)
    except ValueError:
        return False
    return True
