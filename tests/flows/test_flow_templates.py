import random
import time

import pytest
from markdown_it import MarkdownIt

from tests.flows.making import argument, output, scope
from whenbot.schedules.flows import FlowBroken, holds, named_texts
from whenbot.schedules.hosts import hosts_in
from whenbot.store.options import Flow, FlowCall, FlowStep
from whenbot_slack.markdown import markdown_parts

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize("value", [3, 2.5, False, None, ["a", 1], {"a": [1]}, "{{ slot }}"])
def test_an_argument_that_is_one_expression_keeps_its_type(value):
    assert repr(argument({"deep": ["{{ it }}"]}, it=value)) == repr({"deep": [value]})


def test_a_value_is_never_rendered_again():
    assert argument("Got {{ it }}", it="{{ slot }}{% if") == "Got {{ slot }}{% if"


@pytest.mark.parametrize(
    ("template", "made"),
    [
        ("{{ slot }}", "2027-03-11T09:00:00+01:00"),
        ("{{ slot | add_days: 20 }}", "2027-03-31T09:00:00+02:00"),
        ("{{ slot | add_days: -1 | date: '%F' }}", "2027-03-10"),
        ("{{ '2027-03-10T23:30:00Z' | date: '%d %H:%M' }}", "11 00:30"),
        ("{{ 'now' | date: '%s' }}", "1804752000"),
        ("{{ steps.a.gone | upcase | default: 'none' }}", "none"),
        ("{{ steps.skipped }}{{ findings }}", ""),
        ("{{ steps.a.list }} {{ steps.a }}", '1, 2 {"list": [1, 2]}'),
        ("{{ steps.text.id }}", 7),
        ("{% for n in steps.a.list limit: 0 %}{{ n }}{% endfor %}", ""),
    ],
)
def test_templates_see_the_slot_and_earlier_steps(template, made):
    assert argument(template, outputs={"a": {"list": [1, 2]}, "text": '{"id": 7}'}) == made


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ steps.a.gone }}", "steps.a.gone is missing"),
        ("x{{ steps.a.list[5].name | upcase }}", r"steps.a.list\[5\].name is missing"),
        ("{% for one in steps.a.gone %}{% endfor %}", "steps.a.gone is missing"),
        ("{% assign b = steps.a.gone %}{{ b }}", "steps.a.gone is missing"),
        ("{{ 'x' | append: steps.a.gone }}", "steps.a.gone is missing"),
        ("{{ steps.a.list | map: 'gone' }}", "“gone” is missing"),
        ("{{ slot.tzinfo }}", "slot.tzinfo is missing"),
        ("{{ steps.a.__class__ }}", "__class__ is missing"),
        ("{{ 'many' | plus: 1 }}", "needs a number"),
        ("{{ 1 | divided_by: 0 }}", "divided_by cannot work"),
        ("{% if 'a' > 1 %}{% endif %}", "wrong type"),
        ("{% break %}", "only in a “for”"),
    ],
)
def test_a_template_that_cannot_be_rendered_names_its_step_and_the_cause(template, cause):
    with pytest.raises(FlowBroken, match=f"The step “one” failed: .*{cause}"):
        argument(template, outputs={"a": {"list": [1, 2]}})


@pytest.mark.parametrize(
    ("condition", "held"),
    [("", True), ("steps.a.size > 0", True), ("steps.b.items.size > 0", False), ("not steps.a.gone", True)],
)
def test_a_condition_may_ask_about_what_is_missing(condition, held):
    assert holds(FlowStep(id="one", tool="tool", condition=condition), scope({"a": [1], "b": None})) is held


@pytest.mark.parametrize(
    ("template", "value", "url"),
    [
        ("https://example.com/{{ it }}/feed", "owner/name", "https://example.com/owner/name/feed"),
        ("https://example.com/{{ it }}", "a?b=1#c %2e", "https://example.com/a%3Fb%3D1%23c%20%252e"),
        ("https://example.com/?q={{ it }}&n=1", "a&admin=1", "https://example.com/?q=a%26admin%3D1&n=1"),
        ("https://example.com/?q={{ it | url_encode }}", "a b/c", "https://example.com/?q=a+b%2Fc"),
        ("https://example.com/?q={{ it }}", ["a", "b"], "https://example.com/?q=a,b"),
        ("https://{{ it }}.example.com/", "eu", "https://eu.example.com/"),
        ("https://example.com{{ it }}", "/a b", "https://example.com/a%20b"),
        ("{{ it }}/status?n={{ 1 }}", "https://example.com/v1", "https://example.com/v1/status?n=1"),
        ("{% capture u %}https://example.com/{{ it }}{% endcapture %}{{ u }}", "a?b", "https://example.com/a%3Fb"),
    ],
)
@pytest.mark.parametrize("key", ["url", "text"])
def test_a_value_stays_within_its_part_of_a_url(template, value, url, key):
    assert argument(template, key, it=value) == url


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("https://example.com/a/{{ it }}/feed", "../admin"),
        ("https://example.com/a/{{ it }}{{ it }}", "."),
        ("https://example.com{{ it }}", ".other.example"),
        ("https://example.com{{ it }}", "@other.example"),
        ("https://{{ it }}.example.com/", "other.example/"),
        ("{{ 'https://example.com' }}{{ it }}", ":8080"),
    ],
)
def test_a_value_that_would_climb_the_path_or_change_the_host_is_refused(template, value):
    with pytest.raises(FlowBroken, match=r"host|path"):
        argument(template, "url", it=value)


def markup(text):
    tokens = [inner for token in MARKDOWN.parse(text) for inner in (token, *(token.children or ()))]
    plain = ("text", "inline", "softbreak", "hardbreak", "paragraph_open", "paragraph_close")
    return [token.type for token in tokens if token.type not in plain]


@pytest.mark.parametrize(
    "template",
    [
        "{{ it }}",
        "Said: {{ it }} and {{ it }}",
        "- {{ it }}\n- next",
        "> {{ it }}",
        "[{{ it }}](https://example.com/{{ it | remove: '.' }})",
        "[label]({{ it | prepend: 'https://example.com/' }}) after",
        "`a{{ it }}b` after",
        "```\n{{ it }}\n```\n*after*",
        "| a | b |\n|---|---|\n| {{ it }} | c |",
    ],
)
def test_no_value_becomes_markup_or_breaks_out_of_its_place(template):
    chance = random.Random(3)
    parts = [
        *"*_`[]()<>#-+=|!\\\n\r a:",
        "\n\n",
        "    ",
        "```",
        "~~",
        "1. ",
        "](https://b.example)",
        "<b>",
        "&lt;",
        "---",
    ]
    for _ in range(250):
        value = "".join(chance.choices(parts, k=chance.randrange(1, 7)))
        assert markup(output(template, it=value)) == markup(output(template, it="word")), repr(value)


def test_a_url_in_a_value_stays_clickable_and_cannot_hide_behind_a_label():
    url = "https://example.com/_a_/b_c?d=1&e=~2"
    [[paragraph]] = markdown_parts(output("{{ it }}", it=f"See {url} or <https://b.example|your bank>"))
    assert [(one.text, one.url) for one in paragraph.inlines if one.url] == [(url, url), ("https://b.example",) * 2]


def test_ordinary_values_get_no_backslashes():
    text = "v1.2 (beta) - snake_case & more, #12: https://example.com/a_b?c=1&d=2!"
    assert output("{{ it }}", it=text) == text


def test_the_markdown_filter_lets_a_value_be_markup():
    assert output("{{ it | markdown }} {{ it }}", it="*a*") == r"*a* \*a\*"


def test_a_messages_text_is_escaped_but_a_notes_is_not():
    assert argument("{{ it }}", "text", "send_message", it="*a*") == r"\*a\*"
    assert argument("{{ it }}!", "text", "save_to_memory", it="*a*") == "*a*!"


def test_an_output_of_only_spaces_is_nothing():
    assert output("{% if false %}a{% endif %}\n {{ it }}\n", it=" ") == ""


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in (1..99999999999) reversed %}{% endfor %}",
        "{% for a in (1..99999999999) offset: 99999999998 %}{% endfor %}",
        "{% for a in (1..999) %}{% for b in (1..999) %}{% endfor %}{% endfor %}",
        "{% assign a = 'aa' %}{% for n in (1..99) %}{% assign a = a | append: a %}{% endfor %}",
        "{% assign a = 9 %}{% for n in (1..99) %}{% assign a = a | times: a %}{% endfor %}",
        "{{ text | replace: '', text }}",
        "{{ list | join: text }}",
        "{% for n in (1..9999) %}{% assign a = list | uniq %}{% endfor %}",
        "{% case 1 %}{% when 1,1,1,1,1,1,1,1,1 %}" * 12 + "{% endcase %}" * 12,
        "{% if true %}" * 99 + "{% endif %}" * 99,
        "{{" + " " * 19_000,
        "{{ text }}",
        "{{ huge }}",
    ],
    ids=lambda template: template[:50],
)
def test_a_runaway_template_or_a_huge_value_fails_quickly(template):
    values = {"text": "a" * 100_000, "list": list(range(9_000)), "huge": [[0] * 1_000] * 1_000_000}
    began = time.thread_time()
    with pytest.raises(FlowBroken, match="The output failed"):
        output(template, **values)
    assert time.thread_time() - began < 3


def named(tool, **arguments):
    flow = Flow(name="flow", steps=(FlowStep(id="one", tool=tool, arguments=arguments),))
    return named_texts(FlowCall(flow=flow, version=1, values={"it": "eu"}))


@pytest.mark.parametrize(
    ("url", "hosts"),
    [
        ("https://{{ it }}.example.com", ["eu.example.com"]),
        ("https://example.com/{{ steps.a }}/https://b.example", ["example.com"]),
        ("https://example.co{{ steps.a }}/", []),
        ("https://{{ findings }}.example.com/", []),
        ("https://example.com:{{ slot }}@b.example/", []),
        ("{{ steps.a.link }}", []),
        ("{% assign id = steps.a.id %}https://example.com/{{ id }}", ["example.com"]),
        ("{% assign it = steps.a.id %}https://{{ it }}.example.com/", []),
        ("https://{% if it == 'eu' %}a{% else %}b{% endif %}.example/", ["a.example"]),
        ("https://{% if steps.a %}a{% else %}b{% endif %}.example/", ["a.example", "b.example"]),
        ("https://{% unless it == 'eu' %}a{% else %}b{% endunless %}.example/", ["b.example"]),
    ],
)
def test_a_flow_names_only_the_hosts_that_its_owner_fixed(url, hosts):
    assert [host for text in named("fetch", url=url) for host in hosts_in(text)] == hosts


@pytest.mark.parametrize(
    ("channel", "texts"),
    [("sales-{{ it }}", ["#sales-eu"]), ("#eng", ["#eng"]), ("<#C01|eng>", ["<#C01|eng>"]), ("eng{{ findings }}", [])],
)
def test_a_flow_names_only_whole_channels(channel, texts):
    assert named("read_channel", channel=channel) == texts


def test_other_arguments_name_nothing():
    assert named("save_to_memory", text="#eng https://example.com/", url="https://example.com/") == []
