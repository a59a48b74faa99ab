import json

import pytest

from tests.timing.test_requests import request_of
from tests.timing.test_when_command import AT, run
from tests.timing.viewpoints import VIEW, rule_of
from whenbot.config.errors import BadInput
from whenbot.timing import Change, read_change, read_request


@pytest.mark.parametrize(
    ("typed", "targets"),
    [
        ("remind #a and #b tomorrow to go", "#a #b"),
        ("remind me and <@U1> to go at 5pm", "me <@U1>"),
        ("remind <@U1> & Myself at 5pm go", "<@U1> me"),
        ("prompt daily at 9am in #a and #b: go", "#a #b"),
        ("prompt daily at 9am in #a and in #b go", "#a #b"),
        ("prompt in #a, #b and discord:4567 daily at 9am: go", "#a #b discord:4567"),
        ("prompt daily at 9am to me, <#C1|x, y>, and here: go", "me <#C1|x, y> here"),
        ("prompt daily at 9am #a and #b: go", "#a #b"),
        ("remind #a,#b at 5pm to go", "#a #b"),
        ('send "go" to #a and #b at 5pm', "#a #b"),
        ("at 5pm tell #a, #b that go", "#a #b"),
        ("remind #a and #b and #a at 5pm to go", "#a #b"),
    ],
)
def test_a_list_gives_several_targets(typed: str, targets: str) -> None:
    request = request_of(typed)
    assert (" ".join((request.target or "", *request.also)), request.text) == (targets, "go")


@pytest.mark.parametrize(
    "typed",
    [
        "remind #a tomorrow in #b to go",
        "remind #a #b tomorrow to go",
        "remind me, in #eng, at 5pm to go",
        'remind #a and #b "go" in #c at 5pm',
        "prompt daily at 9am in #leads, #bugs summary",
        "prompt daily at 9am in #leads, #bugs and #support summary",
        "prompt #bugs and #support summary daily at 9am",
        "at 9am remind #eng, @sam to bring cake",
    ],
)
def test_places_that_are_not_plainly_a_list_are_refused(typed: str) -> None:
    with pytest.raises(BadInput, match="two places"):
        read_request(typed, VIEW)


@pytest.mark.parametrize(
    ("head", "target"),
    [("prompt daily at 9am", None), ("prompt in #c daily at 9am", "#c"), ("prompt daily in #c:", "#c")],
)
def test_channels_that_begin_the_text_stay_in_it(head: str, target: str | None) -> None:
    request = request_of(f"{head} #a and #b summary")
    assert (request.target, request.also, request.text) == (target, (), "#a and #b summary")


@pytest.mark.parametrize("typed", ["#a and #b", "to #a, #b instead", '"Hi" in #a and in #b', "10am in #a and #b: Hi"])
def test_an_edit_may_give_several_targets(typed: str) -> None:
    change = read_change(typed, VIEW, rule_of("daily at 9am"))
    assert isinstance(change, Change)
    assert (change.target, change.also) == ("#a", ("#b",))


def test_a_batch_lists_the_further_targets() -> None:
    answer = json.loads(run("--batch", "--request", *AT, lines=b'{"text": "remind #a and #b at 5pm to go"}').output)
    assert (answer["target"], answer["also"]) == ("#a", ["#b"])
