"""A modal's form as a person sees it and fills it in."""

import re

from tests.stages.slack import text
from tests.stages.stage import SeenForm

_SIGNS = {"multi_conversations_select": "#", "multi_users_select": "@"}


def seen_form(modal):
    form = SeenForm(modal.view["title"]["text"], {}, buttons=text.buttons(modal.view), native=modal)
    label = None
    for block in modal.view["blocks"]:
        if block["type"] == "input":
            label, element = block["label"]["text"], block["element"]
            assert label not in form.values, f"two fields are labelled {label}"
            form.values[label] = _shown(element, modal.value(block))
            notes = block.get("hint", {}).get("text"), modal.errors.get(block["block_id"])
            form.notes[label] = "\n".join(filter(None, notes))
            if "options" in element:
                form.choices[label] = [option["text"]["text"] for option in element["options"]]
        elif label and block["type"] != "actions":
            form.notes[label] = f"{form.notes[label]}\n{text.shown({'blocks': [block]})}".lstrip("\n")
    return form


def fill(modal, values):
    """Only as Slack's client would let a person. Typed text is sent raw."""
    blocks = {block["label"]["text"]: block for block in modal.inputs}
    for label, value in values.items():
        assert label in blocks, f"the form has no {label}, only {list(blocks)}"
        element = blocks[label]["element"]
        if "options" in element:
            options = {option["text"]["text"]: option for option in element["options"]}
            assert not value or value in options, f"{label} offers only {list(options)}"
            value = options.get(value)
        elif sign := _SIGNS.get(element["type"]):
            tags, value = value.split(), re.findall(rf"<{sign}(\w+)>", value)
            assert len(tags) == len(value) <= element.get("max_selected_items", 100), f"{label} cannot hold {tags}"
        else:
            assert len(value) <= element.get("max_length", 3000), f"{label} is not that long"
            assert element.get("multiline") or "\n" not in value, f"{label} has one line"
        modal.enter(blocks[label], value)


def unfilled(modal):
    """The errors that Slack's client shows by itself, in place of sending the form."""
    required = [block for block in modal.inputs if not block.get("optional")]
    return {block["block_id"]: "Please complete this required field." for block in required if not modal.value(block)}


def _shown(element, value):
    if sign := _SIGNS.get(element["type"]):
        return " ".join(f"<{sign}{id}>" for id in value)
    return value["text"]["text"] if isinstance(value, dict) else value or ""
