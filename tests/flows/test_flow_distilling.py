import json
import random
from datetime import timedelta

import pytest

from tests.flows.making import SLOT, feed, run
from whenbot.config.errors import BadInput
from whenbot.schedules.flows import distill, read_flow

RELEASES = "https://github.com/astral-sh/uv/releases.atom"


def call(tool, result="Done.", state="done", key=None, **arguments):
    return {"key": key, "tool": tool, "arguments": arguments, "state": state, "result": result}


def distilled(*calls, instruction="Tell me the news", reply="Here it is."):
    trace = [one | {"key": one["key"] or f"{turn}.0"} for turn, one in enumerate(calls)]
    return distill(trace, "news", instruction, reply, SLOT)


def defaults(made):
    return {name: one.default for name, one in made.flow.parameters.items()}


def test_a_feed_becomes_a_list_of_links_for_any_repository():
    made = distilled(call("fetch", feed("v2", "v1"), url=RELEASES))
    assert made.preview == "**Releases**\n- [v2](https://example.com/tag/v2)\n- [v1](https://example.com/tag/v1)"
    assert run(made.flow, [feed()], repo="a/b")[0] == [("fetch", {"url": "https://github.com/a/b/releases.atom"})]
    assert read_flow(made.source).flow == made.flow
    assert made.caveats == ("The model wrote the reply in its own words. The flow shows the results as they are.",)


def test_each_call_that_is_left_out_is_accounted_for():
    made = distilled(
        call("fetch", state="failed", url="https://example.com/gone"),
        call("fetch", feed("v1"), url=RELEASES),
        call("fetch", feed("v1"), url=RELEASES),
        call("web_search", query="uv"),
        call("list_scheduled_jobs"),
        call("push", state="begun", to="phone", text="Hi"),
    )
    assert [step.id for step in made.flow.steps] == ["feed"]
    assert made.caveats[1:] == (
        "A call of fetch is left out: it failed.",
        "A call of fetch is left out: it repeats an earlier one.",
        "A call of web_search is left out: it needs a model.",
        "A call of list_scheduled_jobs is left out: a flow cannot touch schedules.",
        "A call of push is left out: it did not finish.",
    )


def test_a_repeated_action_and_a_read_of_what_it_changed_are_kept():
    made = distilled(call("jobs_list", "none"), call("jobs_start"), call("jobs_start"), call("jobs_list", "two"))
    assert [step.id for step in made.flow.steps] == ["jobs_list", "jobs_start", "jobs_start_2", "jobs_list_2"]


def test_a_run_with_nothing_to_replay_is_refused():
    with pytest.raises(BadInput, match=r"no tool call.*delegate_tasks"):
        distilled(call("delegate_tasks", tasks=["a"]))


def test_a_value_used_twice_is_one_typed_parameter():
    made = distilled(
        call("git_log", repo_path="/srv/app", limit=5, all=True, paths=["a", "b"]),
        call("git_diff", path="/srv/app", context=5),
    )
    assert defaults(made) == {"repo_path": "/srv/app", "count": 5, "all": True, "paths": ["a", "b"], "context": 5}
    assert [one.type for one in made.flow.parameters.values()] == ["string", "integer", "boolean", "list", "integer"]


def test_a_look_up_is_wired_to_the_call_that_used_it():
    def places(name, latitude):
        return {"results": [{"name": name, "latitude": latitude, "rank": 1}, {"name": "Other", "latitude": 3.25}]}

    made = distilled(
        call("fetch", places("Berlin", 52.52), url="https://geo.example/search?name=Berlin"),
        call("fetch", {"now": {"wind": 3, "heat": 17.5}}, url="https://sky.example/forecast?lat=52.52&days=1"),
        instruction="How warm is Berlin?",
        reply="It is 17.5 degrees.",
    )
    assert defaults(made) == {"name": "Berlin", "days": 1}
    assert made.preview == "- now heat: 17.5\n- now wind: 3"
    assert "chose item 1 of 2 from “search”" in made.caveats[1]
    calls, _ = run(made.flow, [places("Oslo", 59.9), {"now": {"wind": 1, "heat": 2}}], name="Oslo")
    assert calls[1] == ("fetch", {"url": "https://sky.example/forecast?lat=59.9&days=1"})


@pytest.mark.parametrize("value", [1, True, "en", "open", 100, "Berlin"])
def test_a_trivial_value_or_one_from_the_instruction_is_not_wired(value):
    made = distilled(call("one_get", {"it": value}), call("two_get", it=value), instruction="About berlin")
    assert defaults(made) == {"it": value}


def test_calls_made_in_one_turn_are_not_wired_to_each_other():
    made = distilled(call("one_get", {"id": "AB-123"}, key="1.0"), call("two_get", key="1.1", id="AB-123"))
    assert defaults(made) == {"id": "AB-123"}


def test_an_id_in_a_text_is_found_again_by_its_label():
    made = distilled(call("git_log", "History:\nCommit: 9f3c2ab\nBy Ann"), call("git_show", revision="9f3c2ab"))
    assert run(made.flow, ["Commit: 77aa001\nBy Bo", "Diff"])[0][1] == ("git_show", {"revision": "77aa001"})


def test_a_result_that_was_cut_is_still_read_as_the_value_that_it_began():
    whole = feed(*(f"v1.{n}" for n in range(60)))
    made = distilled(
        call("fetch", json.dumps(whole)[:2_000], url=RELEASES),
        call("fetch", "Notes", url="https://example.com/tag/v1.0"),
    )
    assert run(made.flow, [feed("v2.0"), "Notes"])[0][1] == ("fetch", {"url": "https://example.com/tag/v2.0"})
    assert any("hosts example.com" in caveat for caveat in made.caveats)


def test_the_runs_date_follows_the_slot_unless_the_owner_wrote_it():
    url = "https://example.com/log?from=2027-03-10&to=2027-03-11"
    later = SLOT + timedelta(days=5)
    moving = distilled(call("fetch", url=url))
    fixed = distilled(call("fetch", url=url), instruction="From 2027-03-10 on")
    assert run(moving.flow, ["Log"], later)[0][0][1]["url"].endswith("from=2027-03-15&to=2027-03-16")
    assert run(fixed.flow, ["Log"], later)[0][0][1]["url"].endswith("from=2027-03-10&to=2027-03-16")


def test_what_the_model_composed_is_fixed_around_the_values_in_it():
    made = distilled(call("fetch", feed("v1.4"), url=RELEASES), call("save_to_memory", text="astral-sh/uv is at v1.4"))
    assert run(made.flow, [feed("v9.0"), "Saved."], repo="a/b")[0][1][1] == {"text": "a/b is at v9.0"}
    assert "The model wrote the text of “note”. Its wording is now fixed." in made.caveats


def test_a_list_of_records_is_shown_by_their_titles():
    rows = [{"id": 7, "title": "It *crashes*", "html_url": "https://example.com/7", "user": {"login": "ann"}}]
    made = distilled(call("fetch", {"total": 1, "issues": rows}, url="https://example.com/issues"))
    assert made.preview == "- total: 1\n\nIssues:\n- [It \\*crashes\\*](https://example.com/7) · id: 7"


def test_with_its_defaults_any_distilled_flow_makes_the_calls_of_its_trace():
    chance, wired = random.Random(4), 0
    words = [
        *(
            "{{ x }}",
            "{%",
            "{",
            "}}",
            "{% endraw %}",
            "*bold*",
            "a_b",
            "it's",
            '"',
            "\n",
            " ",
            "#12",
            "no",
            "é😀",
            "..",
        ),
        *("2027-03-11", "2027-03-10", "AB-1234", "Berlin", "New York", "a/b", "a%2Fb", "a+b", "010", "48.85", "4711"),
        *("https://example.com/a?b=c", "Commit: 9f3c2ab", "9f3c2ab"),
    ]
    keys = ["id", "name", "limit", "text", "url", "steps", "a b", "it's", "size", "1", "Ü", "to"]

    def text():
        return chance.choice(["", " "]).join(chance.choices(words, k=chance.randrange(1, 4)))

    def value(depth=0):
        plain = [text(), text(), text(), 4711, 48.85, 1, 1.0, 0, True, False, None, ""]
        if depth > 1 or chance.random() < 0.6:
            return chance.choice(plain)
        return chance.choice([[value(depth + 1) for _ in range(chance.randrange(3))], fields(depth + 1)])

    def fields(depth=0):
        return {key: value(depth) for key in chance.sample(keys, 3)}

    for _ in range(150):
        calls = []
        for n in range(chance.randrange(1, 6)):
            url = f"https://example.com/{n}/{chance.choice(words)}?q={chance.choice(words)}"
            tool, arguments = chance.choice(
                [("fetch", {"url": url}), ("send_message", {"to": "#eng", "text": text()}), ("crm_do", fields())]
            )
            calls.append(
                call(tool, chance.choice([fields(), [fields(), fields()], value(), feed(text())]), **arguments)
            )
        made = distilled(*calls, instruction=text(), reply=text())
        replayed, shown = run(read_flow(made.source).flow, [one["result"] for one in calls])
        assert json.dumps(replayed) == json.dumps([(one["tool"], one["arguments"]) for one in calls]), made.source
        assert shown == made.preview
        wired += any("steps." in str(step.arguments) for step in made.flow.steps)
    assert wired > 10
