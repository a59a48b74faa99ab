import random
import subprocess
import sys

import pytest

from whenbot.config.errors import BadInput
from whenbot.schedules.flows import bind, read_flow, write_flow
from whenbot.store.options import Flow, FlowStep, Parameter

SOURCE = """\
name: releases
description: A project's newest releases
parameters:
  repo: {type: string, description: owner/name}
  count: {type: integer, default: 3}
steps:
  - id: feed
    tool: fetch
    with:
      url: https://github.com/{{ repo }}/releases.atom
  - id: note
    tool: save_to_memory
    if: steps.feed.items.size > 0
    with: {text: "Newest on {{ slot | date: '%F' }}: {{ steps.feed.items[0].title }}"}
output: |
  {% for item in steps.feed.items limit: count %}- [{{ item.title }}]({{ item.link }})
  {% endfor %}
"""
URL = "https://github.com/{{ repo }}/releases.atom"


def test_a_flow_is_read_with_the_line_of_each_step():
    document = read_flow(SOURCE)
    assert document.lines == {"feed": 7, "note": 11}
    assert document.flow.parameters["count"] == Parameter(type="integer", default=3)
    assert document.flow.steps[0] == FlowStep(id="feed", tool="fetch", arguments={"url": URL})
    assert document.flow.steps[1].condition == "steps.feed.items.size > 0"


@pytest.mark.parametrize(
    "pasted",
    [
        f"```yaml\n{SOURCE}```",
        f" ```{SOURCE.rstrip()}```\n",
        "\ufeff" + SOURCE.replace("\n", "\r\n"),
        SOURCE.replace("\n  ", "\n\xa0 "),
        SOURCE.replace("- id: ", "-\xa0id:\xa0"),
    ],
)
def test_a_flow_pasted_from_chat_or_saved_on_windows_is_the_same_flow(pasted):
    assert read_flow(pasted) == read_flow(SOURCE)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("description: A", "descripton: A", 2, "Did you mean “description”"),
        ("description: A", "name: A", 2, "also on line 1"),
        ("name: releases", "name: New Releases", 1, "small letters"),
        ("name: releases\n", "", 1, "needs “name”"),
        ("type: integer", "type: int", 5, "no type “int”"),
        ("default: 3", "default: many", 5, "must be a whole number"),
        ("  count:", "  limit:", 5, "own meaning"),
        ("id: note", "id: feed", 11, "also on line 7"),
        ("    tool: fetch", "\ttool: fetch", 8, "tab"),
        ("    tool: fetch", "     tool: fetch", 8, "indentation"),
        ('title }}"}', "title }}}", 14, "quote is not closed"),
        (URL, "{{ repo }}", 10, "in quotes"),
        (URL, "{{ repo }}/releases.atom", 10, "in quotes"),
        (URL, "{% if repo %}a{% endif %}", 10, "in quotes"),
        (URL, "#general", 10, "for a comment"),
        (URL, "see issue #12", 10, "for a comment"),
        (URL, "&a [*a, *a]", 10, "aliases"),
        (URL, "!!python/name:os.getcwd", 10, "tags"),
        (URL, "[" * 5_000, 10, "nested"),
        (URL, '"\\ud800"', 10, "whole character"),
        (URL, "a\x07", 10, "control character"),
        ("{{ repo }}", "{{ rpeo }}", 10, "Did you mean “repo”"),
        ("{{ repo }}", "{{ now }}", 10, "no variable “now”"),
        ("{{ repo }}", "{{ repo", 10, "not closed"),
        ("{{ repo }}", "{{ steps.note }}", 10, "has not run yet"),
        ("if: steps.feed", "if: steps.fed", 13, "Did you mean “feed”"),
        ("if: steps.feed", "if: feed", 13, "Did you mean “steps.feed”"),
        ("steps.feed.items.size > 0", '"{{ count }}"', 13, "without braces"),
        ("size > 0", "size >", 13, "not valid"),
        ("steps.feed.items.size > 0", "(1..99) contains repo", 13, "range"),
        ("| date: '%F'", "| date", 14, "too few"),
        ("item.link", "item.link | upcaes", 16, "Did you mean “upcase”"),
        ("{% endfor %}", "", 16, "“for” is not closed"),
        ("{% endfor %}", "{% endfor %}\n  {{ item }}", 18, "no variable “item”"),
        ("{% endfor %}", "{{ count | }}\n  {% endfor %}\n  {{ count }}", 17, "not valid"),
        ("{% endfor %}", "{% include 'x' %}{% endfor %}", 17, "no tag “include”"),
        ("output: |", "---\noutput: |", 16, "one flow at a time"),
        ("A project's", "x" * 20_000, 2, "20,000"),
        ("steps:\n", "steps:\n" + "".join(f"  - {{id: s{n}, tool: t}}\n" for n in range(29)), 40, "30 steps"),
        ("parameters:\n", "parameters:\n" + "".join(f"  p{n}:\n" for n in range(19)), 24, "20 parameters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_refused_with_its_line_and_cause(old, new, line, cause):
    with pytest.raises(BadInput, match=f"^Line {line}: .*{cause}"):
        read_flow(SOURCE.replace(old, new, 1))


def test_a_damaged_flow_is_read_or_refused_with_a_line_but_never_crashes():
    chance, refused = random.Random(1), []
    for _ in range(400):
        at = chance.randrange(len(SOURCE))
        noise = chance.choice([*"{}[]:-'\"|%#&*?\n\t .(", "", "{{", "%}", "\n- "])
        try:
            read_flow(SOURCE[:at] + noise + SOURCE[at + chance.choice([0, 1, 9]) :])
        except BadInput as error:
            refused.append(str(error))
    assert len(refused) > 100
    assert all(message.startswith("Line ") for message in refused)


def test_plain_values_stay_what_a_person_meant():
    source = SOURCE.replace(URL, "[no, on, 1:30, 2027-03-11, 010, 3.10, 1e3, 0x1F, 7, 2.5, true, null, '7']")
    meant = ["no", "on", "1:30", "2027-03-11", "010", "3.10", "1e3", "0x1F", 7, 2.5, True, None, "7"]
    assert read_flow(source).flow.steps[0].arguments["url"] == meant


@pytest.mark.parametrize(
    ("written", "type", "default"),
    [
        ("type: string, default: 3.10", "string", "3.10"),
        ("type: string, default: True", "string", "True"),
        ("type: integer, default: 010", "integer", 10),
        ("type: boolean, default: no", "boolean", False),
        ("default: 3", "integer", 3),
    ],
)
def test_a_default_is_read_as_its_type(written, type, default):
    flow = read_flow(SOURCE.replace("type: integer, default: 3", written)).flow
    assert flow.parameters["count"] == Parameter(type=type, default=default)


def test_any_flow_that_is_written_reads_back_equal():
    chance = random.Random(2)
    parts = [
        *" \n\t\r'\"#:-*&!|>[,\\\xa0\x85\u2028\ufeffé😀",
        "no",
        "null",
        "010",
        "1.5",
        "7",
        "```",
        "---",
        "{{ slot }}",
    ]

    def text():
        return "".join(chance.choices(parts, k=chance.randrange(5)))

    def value(depth=0):
        plain = [text(), text(), chance.randint(-9, 10**12), chance.random(), 1e-7, 1e22, True, None]
        nested = [] if depth > 1 else [[value(depth + 1)], {text(): value(depth + 1)}, [], {}]
        return chance.choice(plain + nested)

    for _ in range(200):
        defaults = {"string": text(), "integer": 0, "number": chance.random(), "boolean": False, "list": [value()]}
        parameters = {
            type: Parameter(type=type, default=chance.choice([default, None]), description=text())
            for type, default in defaults.items()
        }
        steps = [
            FlowStep(
                id=id,
                tool="fetch",
                condition=chance.choice(["", "true", "'a: b' == string"]),
                arguments={text(): value()},
            )
            for id in ("no", "010", "null")
        ]
        flow = Flow(name="1", description=text(), parameters=parameters, steps=steps, output=text())
        assert read_flow(write_flow(flow)).flow.model_dump_json() == flow.model_dump_json()


def test_a_written_flow_keeps_its_output_as_a_block():
    assert write_flow(read_flow(SOURCE).flow).endswith(SOURCE[SOURCE.index("output:") :])


def taking(type):
    return Flow(name="flow", parameters={"it": Parameter(type=type)}, steps=())


@pytest.mark.parametrize(
    ("type", "given", "bound"),
    [
        ("string", 42, "42"),
        ("integer", " 12", 12),
        ("integer", 3.0, 3),
        ("number", "2.5", 2.5),
        ("boolean", "No", False),
        ("list", "a, b", ["a", "b"]),
        ("list", '["a,b", 1]', ["a,b", 1]),
    ],
)
def test_a_given_value_takes_its_parameters_type(type, given, bound):
    assert repr(bind(taking(type), {"it": given})) == repr({"it": bound})


@pytest.mark.parametrize(
    ("type", "given"),
    [("integer", "2.5"), ("integer", True), ("number", "nan"), ("number", "1,5"), ("boolean", "maybe"), ("string", [])],
)
def test_a_value_of_another_type_is_refused(type, given):
    with pytest.raises(BadInput, match="it must be"):
        bind(taking(type), {"it": given})


def test_unknown_and_missing_values_are_refused_with_the_list_of_parameters():
    with pytest.raises(BadInput, match=r"no parameter “rep”.*value for repo.*count \(integer, default “3”\)"):
        bind(read_flow(SOURCE).flow, {"rep": "a/b"})


def test_yaml_and_liquid_are_not_imported_until_they_are_needed():
    code = "import sys, whenbot.schedules.flows; print({'yaml', 'liquid'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
