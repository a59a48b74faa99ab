"""The three fields that say where: two pickers, and words for what they cannot say."""

import re
from collections.abc import Sequence

from whenbot.config.settings import TERMINAL
from whenbot.platforms.mentions import Mention, Mentioned, mentions_in
from whenbot.schedules.actors import Actor
from whenbot.schedules.references import target_of, write_place
from whenbot.schedules.sheets.sheet import TARGETS, Errors, Key, Values, noting
from whenbot.store.records import Place

_ONE = re.compile(r"<[^<>]*>|[^\s,;]+")


def write_targets(targets: Sequence[Place], platform: str) -> Values:
    """For someone whose pickers are that platform's."""
    written = [_written(one, platform) for one in targets]
    return {key: " ".join(words for field, words in written if field is key) for key in TARGETS}


def places_in(value: str) -> list[str]:
    return [one for one in _ONE.findall(value) if one != "and"]


def read_targets(actor: Actor, values: Values, errors: Errors) -> list[str]:
    written = {key: places_in(values[key]) for key in TARGETS}
    for key, some in written.items():
        with noting(errors, key):
            for one in some:
                target_of(actor, one)
    if not any(written.values()):
        errors[Key.TO] = "Choose where it goes: a channel, or a person."
    return [one for some in written.values() for one in some]


def _written(place: Place, platform: str) -> tuple[Key, str]:
    if place.platform != platform or place.thread:
        return Key.PLACES, write_place(place)
    key, kind = (Key.PEOPLE, Mentioned.PERSON) if place.is_person else (Key.TO, Mentioned.CHANNEL)
    if platform == TERMINAL:
        return key, place.id
    token = Mention(kind, place.id).token
    # An import that is still to be checked may have a name or a link in place of an id.
    return (key, token) if mentions_in(token) else (Key.PLACES, place.id)
