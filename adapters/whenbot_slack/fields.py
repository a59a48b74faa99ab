"""A form's fields as input blocks, and what was entered in them."""

from dataclasses import dataclass

from whenbot.platforms.forms import Entry, Field
from whenbot.platforms.mentions import Mention, Mentioned, pieces
from whenbot.platforms.splitting import units
from whenbot_slack.api import Json
from whenbot_slack.directory import is_dm

CHARACTERS = 3000
TEXT = "plain_text_input"

_SELECT, _CHANNELS, _PEOPLE = "static_select", "multi_conversations_select", "multi_users_select"
_ACTION = "entry"
_PICKED = 10


@dataclass(frozen=True, slots=True)
class Entered:
    """A field of an open form."""

    block: str
    element: str
    label: str
    value: str


def entered_in(view: Json) -> dict[str, Entered]:
    """By the fields' keys."""
    state, entered = view.get("state", {}).get("values", {}), {}
    for block in view["blocks"]:
        if block["type"] == "input":
            id, element = block["block_id"], block["element"]
            # Slack has been seen to leave out of the state a field that nobody touched after an update.
            value = _value(state.get(id, {}).get(_ACTION, element))
            entered[id.partition(":")[0]] = Entered(id, element["type"], block["label"]["text"], value)
    return entered


def is_unchanged(field: Field, entered: Entered) -> bool:
    element = _element(field)
    return (element["type"], _value(element)) == (entered.element, entered.value)


def input_block(field: Field, entered: Entered | None, edition: str) -> Json:
    """Under an id that it already shows, Slack keeps what is in the field, and ignores the initial value."""
    return {
        "type": "input",
        "block_id": entered.block if entered and is_unchanged(field, entered) else f"{field.key}:{edition}",
        "label": plain(field.label, 2000),
        "optional": not field.required,
        "element": {
            **_element(field),
            "action_id": _ACTION,
            **({"placeholder": plain(field.example, 150)} if field.example else {}),
        },
        **({"hint": plain(field.hint, 2000)} if field.hint else {}),
    }


def plain(text: str, limit: int) -> Json:
    return {"type": "plain_text", "text": clip(text, limit), "emoji": False}


def clip(text: str, limit: int) -> str:
    if units(text) <= limit:
        return text
    return text.encode("utf-16-le", "surrogatepass")[: (limit - 1) * 2].decode("utf-16-le", "ignore") + "…"


def _element(field: Field) -> Json:
    if field.entry is Entry.CHOICE and field.choices:
        options = [{"text": plain(choice.label, 75), "value": choice.value} for choice in field.choices]
        chosen = next((option for option in options if option["value"] == field.value), None)
        return {"type": _SELECT, "options": options, **({"initial_option": chosen} if chosen else {})}
    if field.entry is Entry.CHANNELS and (ids := _picked(field.value, Mentioned.CHANNEL)) is not None:
        picker = {"type": _CHANNELS, "max_selected_items": _PICKED, "filter": {"include": ["public", "private"]}}
        return picker | ({"initial_conversations": ids} if ids else {})
    if field.entry is Entry.PEOPLE and (ids := _picked(field.value, Mentioned.PERSON)) is not None:
        return {"type": _PEOPLE, "max_selected_items": _PICKED, **({"initial_users": ids} if ids else {})}
    box = {"type": TEXT, "multiline": field.entry is Entry.LINES or "\n" in field.value, "max_length": CHARACTERS}
    return box | ({"initial_value": field.value} if field.value else {})


def _picked(value: str, kind: Mentioned) -> list[str] | None:
    """None if a picker would drop some of it, such as a user group. It is then shown as text."""
    parts = [piece for piece in pieces(value) if isinstance(piece, Mention) or piece.strip()]
    ids = [part.id for part in parts if isinstance(part, Mention) and part.kind is kind and not is_dm(part.id)]
    return list(dict.fromkeys(ids)) if len(ids) == len(parts) <= _PICKED else None


def _value(element: Json) -> str:
    """Of an element's state, or of an element as it begins."""

    def held(name: str) -> list[str]:
        return element.get(f"selected_{name}") or element.get(f"initial_{name}") or []

    if element["type"] == _CHANNELS:
        return " ".join(f"<#{id}>" for id in held("conversations"))
    if element["type"] == _PEOPLE:
        return " ".join(f"<@{id}>" for id in held("users"))
    if element["type"] == _SELECT:
        return str((element.get("selected_option") or element.get("initial_option") or {}).get("value", ""))
    return element.get("value") or element.get("initial_value") or ""
