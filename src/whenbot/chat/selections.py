"""The words by which people pick several schedules: "@sam's paused prompts in #eng"."""

import re
from dataclasses import dataclass, field, replace

from whenbot.chat.visit import Unread
from whenbot.config.errors import BadInput
from whenbot.platforms.mentions import mentions_in
from whenbot.schedules.actors import Actor
from whenbot.schedules.finding import Finder
from whenbot.store.finding import Filter
from whenbot.store.states import Kind, Status

TAG = r"<@!?\w+(?:\|[^<>\n]*)?>"
SOMEONE = rf"{TAG}|@[\w.-]+"
CHANNEL = r"(?:<#\w+(?:\|[^<>\n]*)?>|#[\w-]+|here|this\s+channel)"
OWNING = r"(?:['’]s?)"
END = r"(?:,?\s+please)?\s*[.!?]*"
PLEASE = r"(?:(?:(?:can|could)\s+you|please|and|now),?\s+){0,2}"

_KINDS = {f"{kind}s": kind for kind in Kind} | {"reminders": Kind.MESSAGE}
_STATUSES = {str(one): (one,) for one in Status} | {"ended": (Status.FINISHED, Status.CANCELLED)}
_STATUSES["canceled"] = _STATUSES["cancelled"]
_PERSON = rf"(?:{SOMEONE}){OWNING}?|[\w.-]+['’]s"
_TELLING = rf"(?:{CHANNEL}|{_PERSON}|{'|'.join([*_KINDS, *_STATUSES])}|mine|my|me|schedules|posts|everything)"
_FILLER = r"(?:all|the|in|by|from|of|that|are|and|scheduled|(?:to|for)(?=\s+<?#))"
# At least one word says what is meant, so `list all` and `pause the standup` are not these.
TERMS = rf"(?:{_FILLER}\s+){{0,4}}{_TELLING}(?:\s+(?:{_TELLING}|{_FILLER})){{0,10}}"
_TERM = re.compile(rf"(?P<channel>{CHANNEL})(?!\S)|(?P<person>{_PERSON})(?!\S)|\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Shown:
    """What "them" means."""

    filter: Filter = field(default_factory=Filter)
    only: tuple[str, ...] | None = None  # the ids that were then paused or resumed


async def filter_of(finder: Finder, actor: Actor, words: str, base: Filter) -> Filter:
    """Words that narrow nothing are passed over."""
    places, authors, plain = [], [], []
    for term in _TERM.finditer(words):
        if term["channel"]:
            reference = channel_reference(actor, term[0])
            places.append((await finder.channel(actor, reference)).id if reference.startswith("#") else reference)
        elif term["person"] or term[0].lower() in ("mine", "my", "me"):
            authors.append(await person_of(finder, actor, term[0]))
        else:
            plain.append(term[0].lower())
    if len(set(places)) > 1 or len(set(authors)) > 1:
        raise BadInput("I can take one channel and one person at a time.")
    if authors[:1] == [actor.id] and not places and _KINDS.keys() & plain == {"reminders"}:
        places.append(actor.id)
    statuses = tuple(dict.fromkeys(one for word in plain for one in _STATUSES.get(word, ())))
    return replace(
        base,
        place=places[0] if places else base.place,
        author=authors[0] if authors else base.author,
        kinds=tuple(dict.fromkeys(_KINDS[word] for word in plain if word in _KINDS)) or base.kinds,
        statuses=statuses or base.statuses,
    )


def channel_reference(actor: Actor, written: str) -> str:
    """An id, or a #name."""
    if written.startswith("#"):
        return written
    return next((one.id for one in mentions_in(written)), actor.channel)


def name_in(written: str) -> str:
    return re.sub(rf"{OWNING}$", "", written.strip('`"“” ')).removeprefix("@")


async def person_of(finder: Finder, actor: Actor, written: str) -> str:
    """Someone who has left cannot be mentioned, so the name that their schedules carry will do."""
    if written.lower() in ("me", "my", "mine", "myself"):
        return actor.id
    if mentions := mentions_in(written):
        return mentions[0].id
    name = name_in(written)[:80]
    match await finder.called(actor, name):
        case [only]:
            return only.id
        case []:
            raise Unread(f"I know of no schedules by “{name}”. Pick the person from the list that opens at @.")
        case several:
            which = ", ".join(f"`@{one.id}` for {one.name[:40]}" for one in several[:5])
            raise BadInput(f"More than one author is called {name}. Write {which}.")
