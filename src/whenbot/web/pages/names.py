"""A browser has no picker, so a form shows places by name, and reads those names back into the places they were."""

import re
from collections import Counter

from whenbot.platforms.mentions import CODE
from whenbot.schedules.actors import Actor
from whenbot.schedules.sheets import TARGETS, Key, Values, write_targets
from whenbot.store.records import Place, Schedule

Names = dict[str, str]  # by how a sheet writes the place

_CHANNEL = re.compile(rf"{CODE}|<#(?P<id>[A-Z0-9]+)(?:\|[^<>\n]*)?>")


def of_targets(actor: Actor, schedule: Schedule | None) -> Names:
    """Two places with one name go without."""
    own = () if actor.is_operator else (Place(platform=actor.platform, id=actor.id, is_person=True),)
    places = (*own, *(schedule.targets if schedule else ()))
    return _distinct({"".join(write_targets([one], actor.platform).values()): _name(actor, one) for one in places})


def of_mentions(schedule: Schedule | None, text: str) -> Names:
    """For the channels that a text mentions."""
    known = {one.id: one.name for one in schedule.places if one.name} if schedule else {}
    return _distinct({match[0]: f"#{known[match['id']]}" for match in _CHANNEL.finditer(text) if match["id"] in known})


def show_targets(values: Values, names: Names) -> str:
    return ", ".join(names.get(one, one) for key in TARGETS for one in values[key].split())


def read_targets(typed: str, names: Names, opened: Values) -> Values:
    """A place that was there stays in its field of the sheet, and the rest go among the other places."""
    written = _replaced(typed, names, r"(?<![^\s,;])(?:{})(?![^\s,;])").replace(",", " ").replace(";", " ").split()
    field_of = {one: key for key in TARGETS for one in opened[key].split()}
    return {key: " ".join(one for one in written if field_of.get(one, Key.PLACES) is key) for key in TARGETS}


def show_mentions(text: str, names: Names) -> str:
    return _CHANNEL.sub(lambda match: names.get(match[0], match[0]), text)


def read_mentions(typed: str, names: Names) -> str:
    return _replaced(typed, names, rf"{CODE}|(?<![\w/&#<|])(?:{{}})(?![\w-])")


def _name(actor: Actor, place: Place) -> str:
    if place.is_person and (place.platform, place.id) == (actor.platform, actor.id):
        return "me"
    if not place.name:
        return ""
    platform = "" if place.platform == actor.platform else f"{place.platform}:"
    thread = " (thread)" if place.thread else ""
    return f"{platform}{'@' if place.is_person else '#'}{' '.join(place.name.lstrip('#').split())}{thread}"


def _distinct(names: Names) -> Names:
    uses = Counter(names.values())
    return {written: name for written, name in names.items() if name and uses[name] == 1}


def _replaced(typed: str, names: Names, pattern: str) -> str:
    meant = {name: written for written, name in names.items()}
    longest_first = "|".join(map(re.escape, sorted(meant, key=len, reverse=True)))
    return re.sub(pattern.format(longest_first), lambda it: meant.get(it[0], it[0]), typed) if meant else typed
