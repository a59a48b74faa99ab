"""The fields that one person may use, and what there is to choose from."""

from dataclasses import dataclass

from whenbot.config.definitions import Definitions
from whenbot.schedules.actors import Actor
from whenbot.schedules.sheets.sheet import Key, Sheet
from whenbot.store.states import Kind

_OF_MODELS = frozenset((Key.SAVED, Key.BUDGET, Key.CONTEXT))
OF_AGENTS = _OF_MODELS | {Key.KIND, Key.GATE, Key.AGENT, Key.ROUTES, Key.HOLD, Key.ABOVE}


@dataclass(frozen=True)
class Offer:
    keys: tuple[Key, ...]  # in the order of `Key`
    definitions: Definitions  # for the names of its agents
    prompts: dict[str, str]  # the saved ones, by name


def offer_for(actor: Actor, sheet: Sheet, definitions: Definitions, prompts: dict[str, str]) -> Offer:
    withheld = set() if actor.uses_agents else set(OF_AGENTS)
    if sheet.schedule_id:
        withheld |= {Key.KIND} | (set() if Kind(sheet.opened[Key.KIND]).uses_a_model else _OF_MODELS)
    if not (prompts or sheet.values[Key.SAVED]):
        withheld.add(Key.SAVED)
    return Offer(tuple(key for key in Key if key not in withheld), definitions, prompts)
