"""What Discord accepts as a modal, what a person sees of it, and what its apps let them send."""

import re

from tests.stages.discord.messages import length
from tests.stages.discord.world import DM, MEDIA, demand
from tests.stages.stage import SeenForm

STRING_SELECT, TEXT_INPUT, USER_SELECT, CHANNEL_SELECT, LABEL = 3, 4, 5, 8, 18
_SHORT, _PARAGRAPH = 1, 2
_SIGNS = {USER_SELECT: "@", CHANNEL_SELECT: "#"}
_KINDS = {USER_SELECT: "user", CHANNEL_SELECT: "channel"}


def check(world, channel, modal):
    labels = modal["components"]
    demand(1 <= len(modal["custom_id"]) <= 100, "custom_id")
    demand(1 <= length(modal["title"]) <= 45, "title")
    demand(1 <= len(labels) <= 5, "components")
    for label in labels:
        demand(label["type"] == LABEL, "rows in modals are deprecated")
        demand(1 <= length(label["label"]) <= 45, "label")
        demand("description" not in label or 1 <= length(label["description"]) <= 100, "description")
        field = label["component"]
        demand(1 <= len(field["custom_id"]) <= 100 and not field.get("disabled"), "component")
        if field["type"] == TEXT_INPUT:
            _check_text(field)
        else:
            _check_select(world, channel, field)
    demand(len({label["component"]["custom_id"] for label in labels}) == len(labels), "repeated custom_id")


def see(modal, opened_by):
    form = SeenForm(modal["title"], {}, native=(modal, opened_by))
    for label in modal["components"]:
        name, field = label["label"], label["component"]
        form.notes[name] = label.get("description", "")
        if field["type"] == TEXT_INPUT:
            form.values[name] = field.get("value") or ""
        elif field["type"] == STRING_SELECT:
            form.choices[name] = [option["label"] for option in field["options"]]
            form.values[name] = next((option["label"] for option in field["options"] if option.get("default")), "")
        else:
            sign = _SIGNS[field["type"]]
            form.values[name] = " ".join(f"<{sign}{each['id']}>" for each in field.get("default_values", ()))
    return form


def filled(world, form, changes):
    """The data of the submission."""
    modal, _ = form.native
    assert changes.keys() <= form.values.keys(), f"the form has only {list(form.values)}"
    values, components = form.values | changes, []
    for label in modal["components"]:
        field, value = label["component"], values[label["label"]]
        assert value or not field.get("required", True), f"{label['label']} is required"
        sent = {"type": field["type"], "id": 2 * len(components) + 2, "custom_id": field["custom_id"]}
        components.append({"type": LABEL, "id": sent["id"] - 1, "component": sent | _entered(world, field, value)})
    return {"custom_id": modal["custom_id"], "components": components}


def _check_text(field):
    value = field.get("value") or ""
    demand(not field.get("label"), "an input inside a label has no label of its own")
    demand(len(value) <= field.get("max_length", 4000) <= 4000, "value")
    demand(length(field.get("placeholder")) <= 100, "placeholder")
    demand(field["style"] == _PARAGRAPH or (field["style"] == _SHORT and "\n" not in value), "style")


def _check_select(world, channel, field):
    least, most = field.get("min_values", 1), field.get("max_values", 1)
    demand(length(field.get("placeholder")) <= 150, "placeholder")
    demand(int(field.get("required", True)) <= least <= most <= 25, "min_values")
    if field["type"] == STRING_SELECT:
        options = field["options"]
        demand(most <= len({option["value"] for option in options}) == len(options) <= 25, "options")
        demand(all(1 <= length(option[key]) <= 100 for option in options for key in ("label", "value")), "option")
        demand(sum(option.get("default", False) for option in options) <= most, "default")
        return
    demand(MEDIA not in field.get("channel_types", ()), "channel_types")
    # Discord may take these last two, but then the picker is of no use or silently loses a value.
    demand(field["type"] in _KINDS and channel["type"] != DM, "a DM has nothing to pick")
    defaults = field.get("default_values", ())
    demand(all(_offers(world, field, str(each["id"])) for each in defaults), "a default that is not on offer")
    demand(len(defaults) <= most and all(each["type"] == _KINDS[field["type"]] for each in defaults), "default_values")


def _offers(world, field, id):
    if field["type"] == USER_SELECT:
        return id in world.users
    return id in world.channels and world.channels[id]["type"] in field["channel_types"]


def _entered(world, field, value):
    if field["type"] == TEXT_INPUT:
        assert len(value) <= field.get("max_length", 4000), "that is too long for the field"
        assert field["style"] == _PARAGRAPH or "\n" not in value, "the field has one line"
        return {"value": value}
    if field["type"] == STRING_SELECT:
        options = {option["label"]: option["value"] for option in field["options"]}
        return {"values": [options[value]] if value else []}
    ids = re.findall(rf"<{_SIGNS[field['type']]}(\d+)>", value)
    assert len(ids) == len(value.split()) <= field["max_values"], f"{value} cannot be picked there"
    assert all(_offers(world, field, id) for id in ids), f"{value} is not on offer"
    return {"values": ids}
