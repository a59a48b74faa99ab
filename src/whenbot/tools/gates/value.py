"""Wakes when a JSON value comes to meet a condition; or with none, when it changes."""

from dataclasses import replace

from pydantic import JsonValue
from pydantic_core import from_json

from whenbot.store.options import Condition
from whenbot.store.states import GateAnswer
from whenbot.tools.gates import paths, sites
from whenbot.tools.gates.conditions import kind, meets, written
from whenbot.tools.gates.findings import literal
from whenbot.tools.gates.snapshots import compared, remembered, text_of
from whenbot.tools.gates.verdicts import GateBroken, Sighting
from whenbot.tools.gates.watching import Look, in_thread
from whenbot.tools.http import Fetched

_SHOWN = 200  # characters of a value
_WORDS = {  # for when it is met, and when it is not
    "=": ("equal to", "not"),
    "!=": ("not", "equal to"),
    "<": ("below", "not below"),
    "<=": ("at most", "above"),
    ">": ("above", "not above"),
    ">=": ("at least", "below"),
    "contains": ("contains", "does not contain"),
}


async def watch(look: Look) -> Sighting:
    return await in_thread(_sighting, look, await sites.download(look, look.subject))


def _sighting(look: Look, fetched: Fetched) -> Sighting:
    value = look.watching.secrets.hidden_in(_value(look, fetched))
    name = literal(look.gate.part) or "The value"
    located = f"{name} at {sites.named(look)}"
    stands = f"{located if len(look.gate.subjects) > 1 else name} is {_shown(value)}"
    if look.gate.condition:
        return _condition(look, look.gate.condition, value, located, stands)
    text = text_of(value)
    sighting = compared(look, text, located, f"No change at {sites.named(look)}.")
    if not _is_short(text):
        return sighting
    if sighting.answer is GateAnswer.SKIP:
        return Sighting(sighting.state, f"{stands}.")
    if (old := remembered(look.before)) is not None and _is_short(old):
        return Sighting(sighting.state, f"{located} changed from {_shown(old)} to {_shown(text)}.", GateAnswer.WAKE)
    return sighting


def _condition(look: Look, condition: Condition, value: JsonValue, located: str, stands: str) -> Sighting:
    if (met := meets(value, condition)) is None:
        raise GateBroken(
            f"{look.gate.part or 'The value'} at {look.subject} is {kind(value)}, "
            f"so I cannot test it for “{condition.operator} {written(condition.value)[:_SHOWN]}”."
        )
    test = f"{_WORDS[condition.operator][not met]} {_shown(condition.value)}"
    sighting = Sighting({"met": met}, f"{stands}, and {'already ' * (met and not look.before)}{test}.")
    if not met or look.before.get("met", True):
        return sighting
    why = "" if condition.operator == "=" else f", which {'is ' * (condition.operator != 'contains')}{test}"
    return replace(sighting, summary=f"{located} is now {_shown(value)}{why}.", answer=GateAnswer.WAKE)


def _value(look: Look, fetched: Fetched) -> JsonValue:
    from whenbot.tools.contents import decoded

    try:
        return paths.follow(paths.read(look.gate.part), from_json(decoded(fetched), allow_inf_nan=False))
    except ValueError:
        raise GateBroken(f"{look.subject} did not answer with JSON.") from None
    except LookupError:
        raise GateBroken(f"The JSON at {look.subject} has nothing at “{look.gate.part}”.") from None


def _is_short(text: str) -> bool:
    return len(text) <= _SHOWN and "\n" not in text


def _shown(value: JsonValue) -> str:
    return literal(written(value), _SHOWN) or "empty"
