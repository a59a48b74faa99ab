"""The stand-in refuses what Slack would, or the other tests would prove little."""

import pytest

from tests.stages.slack.limits import check_view
from tests.stages.slack.views import Views
from tests.stages.slack.workspace import Refused, Workspace


def plain(text):
    return {"type": "plain_text", "text": text}


def entry(kind="plain_text_input", id="a", **element):
    return {
        "type": "input",
        "block_id": id,
        "label": plain("A"),
        "element": {"type": kind, "action_id": "a", **element},
    }


def modal(*blocks, **fields):
    return {"type": "modal", "title": plain("T"), "submit": plain("OK"), "blocks": list(blocks or [entry()]), **fields}


def option(number):
    return {"text": plain("o"), "value": str(number)}


@pytest.mark.parametrize(
    "view",
    [
        modal(title=plain("t" * 25)),
        modal(private_metadata="m" * 3001),
        modal(entry(), entry()),
        modal(*(entry(id=str(number)) for number in range(101))),
        modal(*(entry(id=str(number), initial_value="v" * 3000) for number in range(90))),
        modal(entry(initial_value="v" * 3001)),
        modal(entry(placeholder=plain("p" * 151))),
        modal(entry("static_select", options=[option(number) for number in range(101)])),
        modal(entry("static_select", options=[option(1)], initial_option=option(2))),
        modal(entry("multi_users_select", initial_users=["S0TEAM"])),
        modal({"type": "markdown", "text": "a"}),
        {key: value for key, value in modal().items() if key != "submit"},
        {"type": "home", "blocks": [entry()]},
    ],
)
def test_a_view_beyond_a_limit_is_refused(view):
    with pytest.raises(Refused):
        check_view(view, view["type"])


def test_a_trigger_opens_one_modal_which_keeps_a_value_until_its_block_id_changes():
    views = Views(Workspace(), lambda modal: None, None)
    opening = {"trigger_id": views.trigger("U0MEMBER", "eng"), "view": modal(entry(initial_value="old"))}
    id = views.views_open(opening)["view"]["id"]
    with pytest.raises(Refused, match="exchanged_trigger_id"):
        views.views_open(opening)
    for block, value in (("a", "old"), ("b", "new")):
        answer = views.views_update({"view_id": id, "view": modal(entry(id=block, initial_value="new"))})
        assert answer["view"]["state"]["values"][block]["a"]["value"] == value
