"""Turns the ways that people write a place into a `Place`, without asking a platform."""

import re

from whenbot.config.errors import BadInput
from whenbot.config.settings import TERMINAL, TERMINAL_USER
from whenbot.platforms.mentions import CODE, Mention, Mentioned, mentions_in, pieces
from whenbot.schedules import limits
from whenbot.schedules.actors import Actor
from whenbot.store.records import EACH_PERSON, Place

_BY_NAME = r"(?P<name>#[^\s\x00-\x1f\ud800-\udfff#,;<>/@]{1,100})"
_IDS = {
    # After a #, only a digit tells the id C0123 from the name DEV.
    "slack": re.compile(
        r"@?(?P<person>[UW][A-Z0-9]+)|(?P<group>S[A-Z0-9]+)"
        rf"|(?:#(?=[A-Z]+\d))?(?P<channel>[CGD][A-Z0-9]+)(?:/(?P<thread>\d+\.\d+))?|{_BY_NAME}"
    ),
    "discord": re.compile(rf"@(?P<person>\d+)|@&(?P<group>\d+)|#?(?P<channel>\d+)|{_BY_NAME}"),
    TERMINAL: re.compile(rf"@?(?P<person>{TERMINAL_USER})|(?P<channel>#[\w-]+)"),
}
# A name starts with a letter, so that "#1" and "ticket #4512" are not channels. Nor is a colour or a word in code.
_NAMED = re.compile(
    rf"{CODE}|(?<![\w/&#])(?P<name>#(?![0-9a-fA-F]{{6}}\b)[^\W\d_][\w-]*)|\b(?P<here>[Tt]his channel)\b"
)

# To name a person is not yet to ask for their DM.
_OF_A_DM = re.compile(
    r"\b(dms?|direct messages?|conversations?|chats?|(to|told|sent|asked) (you|the bot|whenbot))\b", re.IGNORECASE
)
_OUR_DM = re.compile(
    r"\b(our|this|your|their|my)( \w+)? (dms?|direct messages?|conversations?|chats?)\b(?! (with|in|on|about)\b)"
    r"|\b(with|from) (them|me|each|the (person|student))\b|\b(to|told|sent|asked) you\b",
    re.IGNORECASE,
)


def place_by_id(written: str) -> Place:
    """A `#name` stands in for the id until the platform has been asked."""
    platform, _, id = written.partition(":")
    platform = platform.lower()
    if not (match := platform in _IDS and _IDS[platform].fullmatch(id.strip())):
        raise BadInput(
            f"“{written[:80]}” is not a place that I can find. Write a channel as slack:#eng, slack:C0123 or "
            "discord:4567, and a person as slack:U0123 or discord:@4567."
        )
    if name := match.groupdict().get("name"):
        return Place(platform=platform, id=name.lower())
    if group := match.groupdict().get("group"):
        return Place(platform=platform, id=group, is_group=True)
    thread = match.groupdict().get("thread") or ""
    return Place(
        platform=platform, id=match["person"] or match["channel"], is_person=bool(match["person"]), thread=thread
    )


def person_by_id(written: str) -> Place:
    place = place_by_id(re.sub(r"(?i)^(discord:)(?=\d)", r"\1@", written))
    if not place.is_person:
        raise BadInput(f"“{written[:80]}” is not a person. Write one as slack:U0123 or discord:4567.")
    return place


def write_place(place: Place) -> str:
    """The reverse of `place_by_id`."""
    sign = ("@" if place.is_person else "@&" if place.is_group else "") if place.id.isdigit() else ""
    return f"{place.platform}:{sign}{place.id}" + (f"/{place.thread}" if place.thread else "")


def target_of(actor: Actor, written: str, groups: bool = False) -> Place:
    place = _place(actor, written)
    if place.is_group and not groups:
        raise BadInput("I can't post to a role or user group. Name a channel, or run a prompt `for each` of them.")
    if place.platform != actor.platform and not actor.is_owner:
        raise BadInput(f"From here I can only post on {actor.platform.title()}. Choose a channel here.")
    return place


def _place(actor: Actor, written: str) -> Place:
    if ":" in written and not written.startswith(("<", "https://", "http://")):
        return place_by_id(written)
    if actor.is_operator:
        return place_by_id(f"{TERMINAL}:{TERMINAL_USER if written in ('me', 'here') else written}")
    if written == "me":
        return Place(platform=actor.platform, id=actor.id, is_person=True)
    if written == "here":
        return Place(platform=actor.platform, id=actor.channel, thread=actor.thread)
    match next(pieces(written)):
        case Mention(kind=Mentioned.GROUP, id=id, label=label):
            return Place(platform=actor.platform, id=id, is_group=True, name=label.lstrip("@"))
        case Mention(kind=Mentioned.PERSON | Mentioned.CHANNEL as kind, id=id):
            return Place(platform=actor.platform, id=id, is_person=kind is Mentioned.PERSON)
        case str() if not written.startswith("@"):
            return Place(platform=actor.platform, id=written)
    raise BadInput(
        f"I can't tell who {written} is. Pick one person from the list that opens when you type @, or name a channel."
    )


def channels_in(text: str, platform: str, here: str) -> tuple[Place, ...]:
    ids = []
    for piece in pieces(text):
        if isinstance(piece, str):
            ids += [match["name"] or here for match in _NAMED.finditer(piece) if match["name"] or match["here"]]
        elif piece.kind is Mentioned.CHANNEL:
            ids.append(piece.id)
    return tuple(Place(platform=platform, id=id) for id in dict.fromkeys(ids) if id)


def sources_of(instruction: str, platform: str, here: str, partner: str) -> tuple[Place, ...]:
    """The channels that an instruction names, and the DMs. `partner` is the one person that it writes to, if any."""
    sources = channels_in(instruction, platform, here)
    if _OF_A_DM.search(instruction):
        people = [one.id for one in mentions_in(instruction) if one.kind is Mentioned.PERSON and partner != EACH_PERSON]
        people += [partner] if partner and _OUR_DM.search(instruction) else []
        sources += tuple(Place(platform=platform, id=id, is_person=True) for id in dict.fromkeys(people))
    if len(sources) > limits.SOURCES:
        raise BadInput(f"The instruction names {len(sources)} channels and DMs, and I can read {limits.SOURCES}.")
    return sources
